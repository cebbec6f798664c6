"""The commands that judge a saved card: report, monitor, compare, sizes and rejects."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scorecard as sc
from scorecard.cli.notation import number_or_text, split_names
from scorecard.cli.options import (
    Amount,
    CardFile,
    DataFile,
    FileOptions,
    HoldoutOptions,
    Oversampled,
    PageFile,
    RecordOptions,
    ReviewOptions,
    card_path,
    stated,
)
from scorecard.cli.outputs import CARD, announce, page_path
from scorecard.cli.terminal import show, working
from scorecard.errors import OptionError, warn


def report(
    card: CardFile,
    data: DataFile,
    *,
    out: PageFile = None,
    holdout: HoldoutOptions,
    review: ReviewOptions,
    record: RecordOptions,
    file: FileOptions,
) -> None:
    """Write the review of a saved card."""
    from scorecard.cli.evidence import held_out_samples, report_options, serious_lines
    from scorecard.cli.holdout import opened

    path = page_path(out, "review.html", [card], [data, *(review.test or [])])
    with working() as progress:
        loaded, rows, parts = opened(card, data, file, holdout)
        tests = held_out_samples(loaded, parts, review, file)
        arguments = report_options(rows, review, record)
        page = sc.report(loaded, parts.fitting, tests or None, progress=progress, **arguments)
        page.save(path)
    for line in serious_lines(page):
        show(line)
    announce(path)


def monitor(
    card: CardFile,
    data: DataFile,
    *,
    period: Annotated[
        str | None, Option(metavar="COLUMN", help="Follow the figures over this column.")
    ] = None,
    oversampled: Oversampled = None,
    out: PageFile = None,
    holdout: HoldoutOptions,
    record: RecordOptions,
    file: FileOptions,
) -> None:
    """Look for drift and for a loss of ranking or calibration."""
    from scorecard.cli.holdout import recorded_split, rows_to_judge, spelled
    from scorecard.cli.inputs import rows_to_review

    path = page_path(out, "monitoring.html", [card], [data])
    with working() as progress:
        loaded = sc.load(card)
        rows = rows_to_judge(loaded, card, rows_to_review(data, file, loaded), holdout)
        if not holdout.holdout and (recorded := recorded_split(loaded, card, rows)):
            remedy = f"{spelled(recorded[0])} leaves it out."
            warn(f"{data} includes the fitting sample, which flatters the card. {remedy}")
        progress("Measuring")
        result = sc.monitor(loaded, rows, period, oversampled=oversampled)
        sc.report(result, progress=progress, **stated(record)).save(path)
    show(result)
    announce(path)


def compare(
    champion: Annotated[
        str,
        Argument(help="The card in use, or a column of scores or grades: -COLUMN if it rises with risk."),
    ],
    challenger: Annotated[str, Argument(help="The card or column that may replace it.")],
    data: DataFile,
    *,
    cutoff: Annotated[str | None, Option(help="The champion's lowest approved score or grade.")] = None,
    other_cutoff: Annotated[str | None, Option(help="The challenger's.  [default: approves as many]")] = None,
    order: Annotated[
        list[str] | None, Option(metavar="GRADES", help="A column's grades, from the safest to the riskiest.")
    ] = None,
    loss: Annotated[float, Option(help="The loss on an approved bad loan.")] = 1.0,
    amount: Amount = None,
    oversampled: Oversampled = None,
    out: PageFile = None,
    holdout: HoldoutOptions,
    record: RecordOptions,
    file: FileOptions,
) -> None:
    """Set a challenger beside the champion, on held-out loans."""
    from scorecard.cli.holdout import honest_split
    from scorecard.cli.inputs import rows_to_review

    files = {side: card_path(Path(side)) for side in (champion, challenger) if _names_a_card(side)}
    if not files:
        raise OptionError(f"Neither {champion!r} nor {challenger!r} is a card. Check the paths.")
    path = page_path(out, "comparison.html", list(files.values()), [data])
    with working() as progress:
        cards = {side: sc.load(card_file) for side, card_file in files.items()}
        rows = rows_to_review(data, file, *cards.values())
        _, parts = honest_split({files[side]: card for side, card in cards.items()}, rows, holdout)
        progress("Comparing")
        result = sc.compare(
            cards.get(champion, champion),
            cards.get(challenger, challenger),
            rows if parts.test is None else parts.test,
            cutoff and number_or_text(cutoff),
            other_cutoff and number_or_text(other_cutoff),
            loss=loss,
            amount=amount,
            order=order and split_names(order, []),
            oversampled=oversampled,
        )
        sc.report(result, progress=progress, **stated(record)).save(path)
    show(result)
    announce(path)


def _names_a_card(side: str) -> bool:
    return side.endswith(".json") or (Path(side).expanduser() / CARD).exists() or Path(side).is_file()


def sizes(card: CardFile, data: DataFile, *, holdout: HoldoutOptions, file: FileOptions) -> None:
    """Print the held-out Gini of ever smaller cards."""
    _study(sc.sizes, card, data, holdout, file)


def rejects(card: CardFile, data: DataFile, *, holdout: HoldoutOptions, file: FileOptions) -> None:
    """Print what depends on the odds assumed for rejects."""
    _study(sc.reject_sensitivity, card, data, holdout, file)


def _study(
    study: Callable[..., object], card: Path, data: Path, holdout: HoldoutOptions, file: FileOptions
) -> None:
    """Print a study that refits the card's recipe, and so must leave its test rows alone."""
    from scorecard.cli.holdout import opened

    with working() as progress:
        loaded, _, parts = opened(card, data, file, holdout)
        progress("Refitting")
        result = study(loaded, parts.fitting)
    show(result)
