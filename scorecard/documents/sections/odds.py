"""Every bin's counts and odds ratio, as tables and as forest plots."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard.card.card import Card
from scorecard.documents.elements import Heading, Parts
from scorecard.documents.profiles import BinRow, Profiles, VariableProfile, estimates_of, profiles
from scorecard.documents.sections.points import points_words
from scorecard.documents.tables import Column, Ladder, Table, column, dots, ranged, words
from scorecard.errors import require_choice
from scorecard.text import NOTHING, between, percent, plain, quoted, ratio, signed, whole

_FOREST_ROWS_PER_PAGE = 40


def _forest(shown: Sequence[VariableProfile]) -> Ladder:
    rows: list[BinRow] = []
    headings = []
    for profile in shown:
        against = f", against {quoted(profile.against)}" if profile.compared else ""
        headings.append(len(rows))
        rows += [BinRow(words=profile.label + against), *profile.slopes, *profile.compared]
    figures = estimates_of(rows, "odds_ratio")
    cells = ["" if at in headings else ranged(*each, ratio) for at, each in enumerate(zip(*figures))]
    heading = "Odds ratio, with 95% interval (riskier →)"
    ratios = Column(heading, cells, marks=dots(*figures, zero=1), zero=1, log=True, tick=plain)
    names = words("Bin", (row.words for row in rows))
    return Ladder([names, ratios], title="Odds ratios against each variable’s reference", strong=headings)


def forest(card: Card, variables: Sequence[str] | None = None) -> Ladder:
    """Every bin's odds ratio against its variable's reference bin, with 95% intervals.

    `variables` names the variables to show; by default, all.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.forest(card, ["Income", "Records"])
    """
    known = profiles(card)
    names = [variables] if isinstance(variables, str) else variables or card.names
    for name in names:
        require_choice("variable", name, known)
    return _forest([known[name] for name in names])


def _bounds(row: BinRow, profile: VariableProfile) -> str:
    if row.reference:
        return "reference"
    if row.position in profile.feature.fixed:
        return "set by judgement"
    return between(row.odds_ratio_low, row.odds_ratio_high, ratio) if row.count else "not seen in fitting"


def _bin_notes(profile: VariableProfile, alike: pd.DataFrame) -> Iterator[str]:
    """`alike` has the pairs of neighbouring bins whose difference could be chance."""
    if len(alike) > 2:
        yield f"The data cannot tell {len(alike)} pairs of neighbours apart, so read the trend."
    elif len(alike):
        named = {row.bin: quoted(row.words) for row in profile.bins}
        pairs = map(" and ".join, zip(alike["bin"].map(named), alike["next_bin"].map(named)))
        yield f"Neighbours that the data cannot tell apart: {'; '.join(pairs)}."
    if any(row.smoothed for row in profile.bins):
        yield "† This bin has no good or no bad loans, so its WoE is smoothed."
    estimated = [row for row in profile.seen if row.count and row.position not in profile.feature.fixed]
    if any(math.isnan(row.log_odds_low) for row in estimated):
        yield (
            "Some intervals are missing: the fit gives no valid error for a bin that predicts its loans "
            "perfectly or repeats another, or where it did not converge."
        )


def _bin_table(card: Card, profile: VariableProfile, caption: str) -> Table:
    rows = profile.bins
    positions = [row.position for row in rows]
    later = {} if profile.feature.slope else profile.held_out
    columns = [
        words(profile.label, (f"{row.words} †" if row.smoothed else row.words for row in rows)),
        Column("Loans", [whole(row.count) for row in rows]),
        Column("Bad", [whole(row.bads) for row in rows]),
        Column("Bad rate", [percent(row.bad_rate) for row in rows]),
        *(column(heading, bins["bad_rate"].iloc[positions], percent) for heading, bins in later.items()),
        Column("WoE", [signed(row.woe, 2) if row.count and not row.sloped else NOTHING for row in rows]),
        Column("Odds ratio", [ratio(row.odds_ratio) if row.count else NOTHING for row in rows]),
        Column("95% interval", [_bounds(row, profile) for row in rows]),
        Column("Points", [points_words(card, profile, row) for row in rows]),
    ]
    return Table(columns, caption=caption, strong=[at for at, row in enumerate(rows) if row.reference])


def _by_sheet(shown: Profiles) -> list[list[VariableProfile]]:
    """Groups of variables whose forest plots each fit on a printed page."""
    pages: list[list[VariableProfile]] = []
    for profile in shown.values():
        if not pages or sum(len(each.seen) for each in (*pages[-1], profile)) > _FOREST_ROWS_PER_PAGE:
            pages.append([])
        pages[-1].append(profile)
    return pages


def bin_details(card: Card, shown: Profiles) -> Parts:
    neighbours = card.neighbours()
    alike = neighbours[~neighbours["distinct"].astype(bool) & neighbours["p_value"].notna()]
    for name, profile in shown.items():
        notes = _bin_notes(profile, alike[alike["variable"] == name])
        yield _bin_table(card, profile, " ".join(notes))
    yield Heading("The odds ratios side by side")
    yield "Right of 1 is riskier than the variable’s reference, and left is safer."
    yield "A line that crosses 1 may be chance."
    yield from map(_forest, _by_sheet(shown))
