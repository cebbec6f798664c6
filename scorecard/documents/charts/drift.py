"""How applicants and their outcomes have moved."""

from collections.abc import Sequence

import numpy as np

from scorecard.documents.columns import with_sign, words
from scorecard.documents.elements import Axis, Bars, Ladder, Line, Plot, Tone, column
from scorecard.errors import OptionError
from scorecard.review.findings.marks import DRIFT_SEVERITY
from scorecard.review.monitoring import Monitoring
from scorecard.text import fixed, percent_tick, plain, whole


def score_drift(result: Monitoring) -> Plot:
    """The share of applicants in each tenth of the fitting sample's scores, then and now.

    `result` comes from `sc.monitor`.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.score_drift(sc.monitor(card, loans[:1000]))
    """
    table = result.scores
    return Plot(
        Axis("Score band, by its lowest score", names=["lowest", *map(whole, table["score_low"][1:])]),
        Axis("Share of applicants", percent_tick, low=0),
        [
            Line(table.index, table["share"], "now", "marked"),
            Line(table.index, table["share_development"], "fitting sample", "marked"),
        ],
        description=f"Applicants by score band, now and in fitting. PSI is {fixed(result.psi, 3)}",
        wide=True,
    )


def score_change(result: Monitoring, most: int = 20) -> Ladder:
    """The points of the mean score's change that each of the `most` weighty variables explains.

    `result` comes from `sc.monitor`.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.score_change(sc.monitor(card, loans[:1000]))
    """
    table = result.variables.sort_values("points_change", key=abs, ascending=False, kind="stable")[:most]
    change = table["points_change"]
    tones: list[Tone] = ["risk" if points < 0 else "safe" for points in change]
    bars = [Bars(change, tone=tones)]
    columns = [
        words("Variable", map(result.card.label, table["variable"])),
        column("Change in mean points (safer →)", change, with_sign(1), marks=bars, tick=plain),
    ]
    return Ladder(columns, title="What moved the mean score")


def over_periods(result: Monitoring, up: Axis, lines: Sequence[Line]) -> Plot:
    if result.period is None:
        raise OptionError(
            "This result has no periods. Name their column: sc.monitor(card, rows, period=...)."
        )
    across = Axis(result.period, names=[str(period) for period in result.periods["period"]])
    return Plot(across, up, lines, description=f"{up.title}, by {result.period}", wide=True)


def psi_by_period(result: Monitoring) -> Plot:
    """The score's PSI in each period, against the level from which drift is a finding.

    `result` comes from `sc.monitor` with `period=`.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.psi_by_period(sc.monitor(card, loans.assign(year=loans.index % 3), "year"))
    """
    table = result.periods
    lines = [
        Line(table.index, table["psi"], "PSI", "marked"),
        Line(
            [-0.5, len(table) - 0.5],
            np.full(2, result.thresholds.psi),
            "moderate, if beyond chance",
        ),
    ]
    if (is_finding := table["drift"].isin(DRIFT_SEVERITY)).any():
        lines.append(Line(table.index, table["psi"].where(is_finding), "a finding", "dots", tone="risk"))
    return over_periods(result, Axis("PSI of the score", plain, low=0), lines)


def gini_by_period(result: Monitoring) -> Plot:
    """Gini in each period, with its 95% interval.

    `result` comes from `sc.monitor` with `period=`.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.gini_by_period(sc.monitor(card, loans.assign(year=loans.index % 3), "year"))
    """
    table = result.periods
    low, high = table["gini_low"], table["gini_high"]
    lines = [
        Line(table.index, table["gini"], "with 95% interval", "dots", low=low, high=high),
        Line([-0.5, len(table) - 0.5], np.full(2, result.gini_expected), "expected of this card"),
    ]
    return over_periods(result, Axis("Gini", plain), lines)


def bad_rate_by_period(result: Monitoring) -> Plot:
    """The observed and the predicted bad rate in each period.

    `result` comes from `sc.monitor` with `period=`.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.bad_rate_by_period(sc.monitor(card, loans.assign(year=loans.index % 3), "year"))
    """
    table = result.periods
    low, high = table["bad_rate_low"], table["bad_rate_high"]
    lines = [
        Line(table.index, table["bad_rate"], "observed, with 95% interval", "dots", low=low, high=high),
        Line(table.index, table["probability"], "predicted"),
    ]
    return over_periods(result, Axis("Bad rate", percent_tick, low=0), lines)
