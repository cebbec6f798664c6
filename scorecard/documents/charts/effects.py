"""What each variable does to the log-odds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.card.tables import count_columns
from scorecard.documents.columns import barred, ranged, with_sign, words
from scorecard.documents.elements import Bars, Column, Dots, Ladder, Text, column
from scorecard.documents.profiles import BinRow, VariableProfile, figures_of, profiles
from scorecard.errors import OptionError, listed, require_choice
from scorecard.text import fixed, percent, plain, quoted, ratio, signed

_BIN_COLUMNS = ("variable", "bin", "kind", "share", "bad_rate", "woe")


def bins(table: pd.DataFrame) -> Ladder:
    """One variable's bins before any fit: their sizes, bad rates and weights of evidence.

    `table` holds that variable's rows of a table of bins, such as `card.table()`.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.bins(card.table().query("variable == 'Income'"))
    """
    if absent := [name for name in _BIN_COLUMNS if name not in table.columns]:
        raise OptionError(f"The table has no column {listed(absent)}. Pass a table of bins.")
    if len(names := table["variable"].unique()) != 1:
        raise OptionError(
            f"The table holds the bins of {listed(names) or 'nothing'}. Pass one variable's rows."
        )
    seen = table[table["kind"] != "unseen"]
    columns = [
        words(str(names[0]), seen.get("words", seen["bin"])),
        barred("Share of loans", seen["share"], percent, "neutral"),
        barred("Bad rate", seen["bad_rate"], percent, "muted"),
        barred("Weight of evidence (riskier →)", seen["woe"], with_sign(2), None, tick=plain),
    ]
    return Ladder(columns, title=f"{names[0]}: size, bad rate and weight of evidence of each bin")


def _dots(rows: list[BinRow], name: str) -> Dots:
    return Dots(figures_of(rows, name), figures_of(rows, f"{name}_low"), figures_of(rows, f"{name}_high"))


def _along_slope(profile: VariableProfile) -> list[BinRow]:
    """The classes that describe a number. A range has the line's shift at its lowest value."""
    slope, line = profile.feature.slope, profile.bins[0]
    assert slope
    classes = pd.DataFrame(count_columns(*profile.feature.distribution))
    classes = classes.assign(words=slope.classes.words(profile.unit), position=classes.index)
    off_slope = {row.words: row for row in profile.seen[1:]}
    rows = []
    for record in classes[classes["kind"] != "unseen"].to_dict("records"):
        row = BinRow(**{str(name): value for name, value in record.items()})
        if row.kind == "range":
            steps = (max(row.low, slope.lowest) - slope.centre) / profile.step
            row.log_odds = steps * line.log_odds
            ends = np.sort([steps * line.log_odds_low, steps * line.log_odds_high])
            row.log_odds_low, row.log_odds_high = ends
        elif row.words in off_slope:
            row = BinRow(**vars(off_slope[row.words]) | {"position": row.position})
        rows.append(row)
    return rows


def variable_ladder(profile: VariableProfile, held_out: Mapping[str, pd.DataFrame]) -> Ladder:
    """`held_out` has, by sample, the variable's rows of `Validation.bins`. The first is drawn as dots."""
    is_sloped = profile.feature.slope is not None
    rows = _along_slope(profile) if is_sloped else profile.seen
    later = {name: table.iloc[[row.position for row in rows]] for name, table in held_out.items()}
    fitted = figures_of(rows, "bad_rate")
    rates: list[Bars | Dots] = [Bars(fitted, tone="neutral")]
    for table in list(later.values())[:1]:
        rates.append(Dots(table["bad_rate"], table["bad_rate_low"], table["bad_rate_high"], "ink"))
    shifts = _dots(rows, "log_odds")
    shift_heading = "Shift at the start of the range" if is_sloped else "Shift in log-odds (riskier →)"
    columns = [
        words("Bin", (row.words for row in rows)),
        barred("Share of loans", figures_of(rows, "share"), percent, "neutral"),
        column("Bad rate in fitting" if later else "Bad rate", fitted, percent, marks=rates),
        *(column(name, table["bad_rate"], percent) for name, table in later.items()),
        column(shift_heading, figures_of(rows, "log_odds"), with_sign(2), marks=[shifts], tick=plain),
    ]
    if not is_sloped:
        columns.append(column("Points", figures_of(rows, "points"), signed))
    return Ladder(columns, title=f"{profile.label}: size, bad rate and effect of each bin")


def variable(card: Card, name: str) -> Ladder:
    """The variable `name`: each bin's size, bad rate, shift in log-odds with its 95% interval, and points.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.variable(card, "Income")
    """
    return variable_ladder(profiles(card)[card.feature(name).name], {})


def influence(card: Card, most: int = 20) -> Ladder:
    """The `most` variables that move the log-odds furthest, by the standard deviation of their shifts.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.influence(card)
    """
    features = sorted(card.features, key=lambda feature: -feature.influence)[:most]
    sizes = [feature.influence for feature in features]
    columns = [
        words("Variable", (card.label(feature.name) for feature in features)),
        barred("Typical shift in log-odds, up or down", sizes, fixed, "safe", tick=plain),
    ]
    return Ladder(columns, title="How far each variable moves the risk")


def forest_ladder(shown: Sequence[VariableProfile]) -> Ladder:
    rows: list[BinRow] = []
    cells: list[Text] = []
    headings = []
    for profile in shown:
        compared = [row for row in profile.seen if row.count and not row.reference and not row.sloped]
        against = f", against {quoted(profile.against)}" if compared else ""
        headings.append(len(rows))
        own = [row for row in profile.seen if row.sloped] + compared
        rows += [BinRow(words=profile.label + against), *own]
        cells += [
            "",
            *(ranged(row.odds_ratio, row.odds_ratio_low, row.odds_ratio_high, ratio) for row in own),
        ]
    dots = _dots(rows, "odds_ratio")
    columns = [
        words("Bin", (row.words for row in rows)),
        Column(
            "Odds ratio, with 95% interval (riskier →)", cells, marks=[dots], zero=1, log=True, tick=plain
        ),
    ]
    return Ladder(columns, title="Odds ratios against each variable’s reference", strong=headings)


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
    return forest_ladder([known[name] for name in names])
