"""The command that opens the visual bin editor."""

import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scorecard as sc
from scorecard.cli.options import (
    REPORTS,
    FileOptions,
    HoldoutOptions,
    RecipeOptions,
    RecordOptions,
    ReviewOptions,
    card_path,
)
from scorecard.cli.outputs import HOLDOUT, require_apart
from scorecard.cli.terminal import show, working
from scorecard.errors import OptionError

_EDITED = "edited"


def edit(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="[CARD] FILE", help="A card and the file that it was fitted on, or a file with --target."
        ),
    ],
    *,
    out: Annotated[
        Path | None,
        Option(help="The folder for the edits and what is saved.  [default: edited, beside the card]"),
    ] = None,
    period: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Show the bins by its periods.  [default: a column of dates]"),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes a free one.")] = 0,
    options: RecipeOptions,
    holdout: HoldoutOptions,
    review: ReviewOptions,
    record: RecordOptions,
    file: FileOptions,
) -> None:
    """Edit bins by eye in a browser, and save the recipe, card and report."""
    from scorecard.cli.evidence import held_out_samples, report_options
    from scorecard.cli.holdout import holdout_saver, honest_split, split, without_period
    from scorecard.cli.inputs import rows_to_fit
    from scorecard.cli.recipes import without_incumbent
    from scorecard.workbench.editor.server import EditorServer
    from scorecard.workbench.editor.session import Delivery, Session

    *cards, data = paths
    if len(cards) > 1 or not (cards or options.get("target") or options.get("recipe")):
        raise OptionError("Give a card and the file that it was fitted on, or a file with --target.")
    card_file = card_path(cards[0]) if cards else None
    folder = out or (card_file.parent if card_file else REPORTS) / _EDITED
    require_apart(folder / HOLDOUT, [data])

    with working() as progress:
        opened = sc.load(card_file) if card_file else None
        rows, recipe = rows_to_fit(data, file, options, opened.recipe if opened else None)
        if card_file and opened:
            holdout, parts = honest_split({card_file: opened}, rows, holdout)
        else:
            parts = split(rows, holdout, recipe.customer)
        draft = sc.draft(
            parts.fitting, recipe=without_incumbent(without_period(recipe, parts), review.incumbent)
        )
        progress("Fitting")
        tests = held_out_samples(opened or draft.fit(), parts, review, file)
        delivery = Delivery(
            folder,
            tests or None,
            report_options(rows, review, record),
            lambda card: {HOLDOUT: holdout_saver(card, rows, holdout)} if holdout.holdout else {},
        )
        session = Session(draft, delivery, period or parts.column, opened)
    server = EditorServer(session, port)
    for line in filter(None, [parts.description, *session.notices]):
        show(line)
    show(f"The editor is at {server.address}")
    show(f"Every change is kept in {folder}. Stop with Ctrl-C.")
    if not no_browser:
        webbrowser.open(server.address)
    server.run()
