"""What the card rests on, where it may fail, and how that will be watched."""

from collections.abc import Iterator

from scorecard.card.card import Card
from scorecard.documents.columns import with_sign, words
from scorecard.documents.elements import Element, Heading, Items, Paragraph, Table, column
from scorecard.review.dossier import Dossier
from scorecard.review.quality import Quality
from scorecard.review.sensitivity import Sensitivity
from scorecard.text import percent, percent_tick, signed


def limitations(dossier: Dossier) -> Iterator[Element]:
    yield Heading("Assumptions")
    yield Items(dossier.assumptions)
    yield Heading("Limitations")
    yield Items(dossier.limitations)


def monitoring_plan(dossier: Dossier) -> Iterator[Element]:
    yield Paragraph(
        "A trigger counts only beyond chance: each kind of check raises a false alarm in at most "
        f"{percent_tick(dossier.thresholds.significance)} of runs, however many periods and variables "
        "it covers."
    )
    yield Table([words(str(name).capitalize(), texts) for name, texts in dossier.plan.items()])


def data_quality(card: Card, quality: Quality) -> Iterator[Element]:
    table = quality.table.sort_values("in_card", ascending=False, kind="stable")
    yield Paragraph(" ".join(quality.sentences))
    columns = [
        words("Variable", map(card.label, table["variable"])),
        column("In the card", table["in_card"], lambda is_kept: "yes" if is_kept else "no"),
        column("Missing", table["missing"], percent),
        words("Values", table["values"]),
    ]
    if table["coded"].any():
        coded = [
            f"{codes} ({percent(share)})" if share else ""
            for codes, share in zip(table["codes"], table["coded"])
        ]
        columns.append(words("Special codes", coded))
    yield Table(columns)


def sensitivity(card: Card, result: Sensitivity) -> Iterator[Element]:
    if result.table.empty:
        return
    table = result.table
    illustration = ", which is an illustration," if result.cutoff_assumed else ""
    yield Paragraph(
        "What happens if one variable goes missing or shifts for every applicant, with all else as it is. "
        f"Today the cut-off of {result.cutoff}{illustration} approves {percent(result.approval_rate)} "
        "of the rows given."
    )
    scenarios = (f"{card.label(name)}: {change}" for name, change in zip(table["variable"], table["change"]))
    yield Table(
        [
            words("Scenario", scenarios),
            column("Change in mean score", table["score_change"], with_sign(1)),
            column(
                "Change in approval rate",
                table["approval_change"],
                lambda share: f"{signed(100 * share, 1)} pp",
            ),
            column("Decisions that change", table["decisions_changed"], percent),
        ],
        caption="A change in the approval rate is in percentage points (pp).",
    )
