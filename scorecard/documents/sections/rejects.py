"""What the applicants who were rejected mean for the card."""

from collections.abc import Iterator
from dataclasses import replace

from scorecard.card.card import Card
from scorecard.documents.charts.rejects import reject_assumptions, reject_coverage
from scorecard.documents.columns import words
from scorecard.documents.elements import Element, Heading, Paragraph, Span, Table, column
from scorecard.review.rejects import RejectSensitivity
from scorecard.text import percent, plain, signed, whole


def rejects(card: Card, result: RejectSensitivity) -> Iterator[Element]:
    table = result.table
    yield Paragraph(" ".join(result.notes))
    columns = [
        column("Rejects’ odds of bad", table["reject_odds"], lambda odds: f"× {plain(odds)}"),
        column("Rejects’ bad rate", table["reject_bad_rate"], percent),
        column("Bad rate of all", table["bad_rate"], percent),
        column("Best cut-off", table["best_cutoff"], whole),
        column("Approved", table["approval_rate"], percent),
        column("Bad rate of the approved", table["approved_bad_rate"], percent),
        column("Largest move of a bin, in points", table["points_change"], whole),
    ]
    caption = "Every figure here rests on the assumption in the first column, not on outcomes."
    assumed = [
        position for position, odds in enumerate(table["reject_odds"]) if odds == card.recipe.reject_odds
    ]
    yield Table(
        columns, strong=assumed, caption=caption + (" The card assumes the row in bold." if assumed else "")
    )
    yield Paragraph(
        [Span("The appendix", "plain", "#reject-points"), " has each bin’s points under these odds."]
    )
    yield Heading("Where the accepted loans give evidence")
    yield reject_coverage(result)


def reject_points(card: Card, result: RejectSensitivity) -> Iterator[Element]:
    yield replace(reject_assumptions(result), wide=True)
    table = result.points
    names = (f"{card.label(name)}: {bin}" for name, bin in zip(table["variable"], table["bin"]))
    assumed = [column(f"Odds × {plain(odds)}", table[odds], signed) for odds in result.table["reject_odds"]]
    yield Table([words("Bin", names), column("Known outcomes alone", table["known"], signed), *assumed])
