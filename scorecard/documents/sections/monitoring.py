"""The monitoring page. It leads with the latest period."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.documents.charts import drift
from scorecard.documents.columns import decimals, estimates, ranged, with_sign, words
from scorecard.documents.elements import (
    Axis,
    Column,
    Element,
    Heading,
    KeyFigure,
    KeyFigures,
    Line,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
    column,
    spans,
)
from scorecard.documents.profiles import bin_words
from scorecard.documents.sections.glossary import glossary
from scorecard.documents.sections.verdicts import (
    About,
    about_note,
    departures,
    listed_findings,
    variable_anchor,
    verdict,
)
from scorecard.review.findings.marks import DRIFT_SEVERITY, bad_rate_note, drift_note
from scorecard.review.findings.records import Finding
from scorecard.review.monitoring import Monitoring
from scorecard.text import between, counted, fixed, gini, p_value, percent, percent_tick, signed, whole

_PERIODS_PER_HEAT_MAP = 24
_MOST_LINES = 6
_MOST_VALUES = 20
_INFERRED = (
    ". The predictions include what was assumed of the rejects, so accepted loans may miss them as far as "
    "they did in fitting without a mark."
)
_SHADES = {"real but small": 0.12, "moderate": 0.45, "large": 1.0}


def _drift_cells(marks: Iterable[str]) -> list[Text]:
    return [Span(f"▲ {mark}", "warning") if mark in DRIFT_SEVERITY else mark for mark in marks]


def _key_figures(result: Monitoring, figures: dict[Any, Any]) -> Iterator[KeyFigure]:
    """`figures` are those of one period, or of all the rows."""
    yield KeyFigure(
        "PSI of the score",
        fixed(figures["psi"], 3),
        f"{figures['drift']}; {counted(figures['rows'], 'applicant')}",
    )
    mean = f"points; the mean is {fixed(figures['mean_score'], 1)}"
    yield KeyFigure("Change in mean score", signed(figures["score_change"], 1), mean)
    if figures["rows"] == figures["rows_without_target"]:
        return
    # One period of rows that include the fitting sample may still be fresh.
    if result.overlap == "same" or (result.in_sample and not figures["period"]):
        note = f"{gini(figures['gini'])} flatters, because these loans {result.overlap_words}"
        yield KeyFigure("Gini", "in-sample", note)
    else:
        bounds = between(figures["gini_low"], figures["gini_high"], gini)
        note = f"95% interval {bounds}; {gini(result.gini_expected)} expected"
        caution = "; too high if these loans were fitted" if result.in_sample else ""
        yield KeyFigure("Gini", gini(figures["gini"]), note + caution)
    bounds = between(figures["bad_rate_low"], figures["bad_rate_high"], percent)
    predicted = f"95% interval {bounds}; {percent(figures['probability'])} predicted"
    yield KeyFigure("Bad rate", percent(figures["bad_rate"]), predicted)


def _heat_maps(result: Monitoring) -> Iterator[Table]:
    """The latest periods first. A cell is shaded by its mark, so that chance in a small period stays pale."""
    cells = pd.concat([result.periods.assign(variable=""), result.period_variables])
    psi = result.heat_map
    marks = cells.pivot(index="variable", columns="period", values="drift").reindex_like(psi)
    names = words("PSI", (result.card.label(name) if name else "The score" for name in psi.index))
    key = "Dark is a large drift, mid a moderate one, and pale a real but small one."
    caption = f"{key} {drift_note(result.thresholds)}"
    for end in range(len(psi.columns), 0, -_PERIODS_PER_HEAT_MAP):
        periods = psi.columns[max(end - _PERIODS_PER_HEAT_MAP, 0) : end]
        columns = [
            column(str(period), psi[period], fixed, shades=[_SHADES.get(mark, 0) for mark in marks[period]])
            for period in periods
        ]
        yield Table([names, *columns], style="heat", caption=caption if end <= _PERIODS_PER_HEAT_MAP else "")


def _evidence(result: Monitoring, finding: Finding) -> str:
    if finding.section == "variables" and finding.variable in result.drifting:
        return variable_anchor(result.card, finding.variable)
    if finding.section in ("variables", "values", "rules"):
        return finding.section
    return "periods" if result.period else "figures"


def _summary(result: Monitoring, about: About) -> Iterator[Element]:
    span = f" in {counted(len(result.periods), 'period')}" if result.period else ""
    span += f" up to {result.latest}" if result.latest else ""
    baseline = f"those on which card {result.card.fingerprint} was built"
    yield Paragraph(f"{counted(result.rows, 'applicant')}{span}, set beside {baseline}.", "lead")
    yield from about_note(about)
    yield verdict(result.conclusion)
    leading = result.overall
    if result.latest:
        leading = result.periods[result.periods["period"] == result.latest]
        yield Heading(f"The latest period: {result.latest}")
    yield KeyFigures(list(_key_figures(result, leading.to_dict("records")[0])))
    yield from listed_findings(result.findings.condensed(), partial(_evidence, result))
    if result.period:
        yield Heading("Drift by variable and period")
        yield from _heat_maps(result)
    else:
        yield from _figure_tables(result, result.overall, "figures")


def _largest_move(result: Monitoring, period: str) -> str:
    moves = (
        result.period_variables[result.period_variables["period"] == period] if period else result.variables
    )
    if moves["points_change"].isna().all():
        return ""
    largest = moves.iloc[int(np.nanargmax(moves["points_change"].abs()))]
    return f"{result.card.label(largest['variable'])} {signed(largest['points_change'], 1)}"


def _figure_tables(
    result: Monitoring, table: pd.DataFrame, anchor: str = "", recent: bool = False
) -> Iterator[Element]:
    """With `recent`, the outcomes of the latest few periods are also given together."""
    names = [period or "All" for period in table["period"]]
    heading = result.period or "Rows"
    strong = [0] if result.period else []
    columns = [
        words(heading, names),
        column("Applicants", table["rows"], whole),
        column("PSI", table["psi"], decimals(3)),
        Column("Drift", _drift_cells(table["drift"])),
        column("Score change", table["score_change"], with_sign(1)),
        words("Largest part", (_largest_move(result, period) for period in table["period"])),
    ]
    yield Table(columns, strong=strong, anchor=anchor)
    if result.has_outcomes:
        if recent and len(result.recent):
            names += [f"The latest {count} together" for count in result.recent["periods"]]
            table = pd.concat([table, result.recent])
        columns = [
            words(heading, names),
            estimates("Gini (95% interval)", table, "gini", gini),
            column("Predicted", table["probability"], percent),
            estimates("Bad rate (95% interval)", table, "bad_rate", percent),
            Column("Off the prediction", departures(table["departure"])),
        ]
        yield Table(columns, strong=strong, caption=bad_rate_note(result.thresholds))
        slope = ranged(result.calibration_slope, result.calibration_slope_low, result.calibration_slope_high)
        expected = f"The Gini to be expected of this card is {gini(result.gini_expected)}."
        ideal = _INFERRED if result.card.recipe.reject_odds else "; 1 is right."
        yield Paragraph([f"{expected} Over all the rows, the calibration slope is ", *spans(slope), ideal])


def _periods(result: Monitoring) -> Iterator[Element]:
    yield drift.psi_by_period(result)
    if result.has_outcomes:
        flatters = "Gini is too high in any period whose loans were used in fitting."
        yield replace(drift.gini_by_period(result), caption=flatters)
        immature = "Recent loans have had less time to go bad, which can lower their bad rate."
        yield replace(drift.bad_rate_by_period(result), caption=immature)
    named = {result.latest, *(finding.period for finding in result.findings)}
    yield Heading(
        "The latest period, and those with a finding" if result.latest else "Periods with a finding"
    )
    notable = result.periods[result.periods["period"].isin(named)]
    yield from _figure_tables(result, pd.concat([notable[::-1], result.overall]), recent=True)


def drift_table(result: Monitoring) -> Table:
    variables = result.variables.sort_values("psi", ascending=False, kind="stable")
    columns = [
        words("Variable", ["The score", *map(result.card.label, variables["variable"])]),
        column("PSI", [result.psi, *variables["psi"]], decimals(3)),
        column("p-value", [result.p_value, *variables["p_value"]], p_value),
        Column("Drift", _drift_cells([result.drift, *variables["drift"]])),
        column("Change in mean points", [result.score_change, *variables["points_change"]], with_sign(1)),
    ]
    return Table(columns, strong=[0], caption=drift_note(result.thresholds))


def _drifting_variable(result: Monitoring, name: str) -> Iterator[Element]:
    card = result.card
    spoken = bin_words(card.feature(name).distribution[0], card.unit(name))
    bins = result.bins[result.bins["variable"] == name]
    bins = bins[(bins["rows"] > 0) | (bins["share_development"] > 0)].set_index("position")
    yield Heading(card.label(name), variable_anchor(card, name), listed=True)
    columns = [
        words("Bin", (spoken[position] for position in bins.index)),
        column("Share in fitting", bins["share_development"], percent),
        column("Share in all periods" if result.period else "Share now", bins["share"], percent),
    ]
    if result.period:
        own = result.period_bins[result.period_bins["variable"] == name]
        shares = own.pivot(index="position", columns="period", values="share")
        shares = shares.loc[bins.index, list(result.periods["period"])]
        moves = shares.sub(bins["share_development"], axis=0).abs()
        moved = sorted(moves.max(axis=1).nlargest(_MOST_LINES).index)
        lines = [Line(np.arange(shares.shape[1]), shares.loc[at], spoken[at], "marked") for at in moved]
        plot = drift.over_periods(
            result, Axis(f"Share of applicants in each bin of {card.label(name)}", percent_tick, low=0), lines
        )
        yield replace(plot, caption="The bins that moved most." if len(moved) < len(bins) else "")
        for period in dict.fromkeys(filter(None, [moves.sum().idxmax(), result.latest])):
            columns.append(column(f"In {period}", shares[period], percent))
    yield Table(columns)


def _variables(result: Monitoring) -> Iterator[Element]:
    yield Paragraph(
        "These figures take all the rows together. PSI gives the size of a change, and the p-value whether "
        "chance explains it. With many rows, even a change too small to matter is real."
    )
    yield drift_table(result)
    yield drift.score_drift(result)
    if result.card.features:
        yield Heading("What moved the mean score")
        yield drift.score_change(result)
    for name in result.drifting:
        yield from _drifting_variable(result, name)


def feed_table(result: Monitoring) -> Iterator[Table]:
    """Each variable that has new values or numbers out of range, and each period that a finding names."""
    table = result.values
    named = {(each.period, each.variable) for each in result.findings if each.section == "values"}
    is_named = np.array([key in named for key in zip(table["period"], table["variable"])], bool)
    is_odd = (table["period"] == "") & (table["new_rows"] + table["outside_rows"] > 0)
    table = table[is_named | is_odd]
    if table.empty:
        return
    names = [
        f"{result.card.label(name)}, {period}" if period else result.card.label(name)
        for name, period in zip(table["variable"], table["period"])
    ]
    yield Table(
        [
            words("Variable", names),
            column("Values never seen in fitting", table["new_share"], percent),
            column("Outside the fitted range", table["outside_share"], percent),
            column("Missing", table["gap_share"], percent),
            column("Missing in fitting", table["gap_share_development"], percent),
        ]
    )


def _values(result: Monitoring) -> Iterator[Element]:
    tables: list[Element] = list(feed_table(result))
    yield from tables or [Paragraph("Every value has a bin, and lies within the fitted range.")]
    common = result.unlisted[result.unlisted["period"] == ""]
    common = common.sort_values("rows", ascending=False, kind="stable")[:_MOST_VALUES]
    if len(common):
        yield Heading("The commonest values that the card does not list")
        named = (
            f"{result.card.label(name)}: {value}" for name, value in common[["variable", "value"]].values
        )
        columns = [words("Value", named), column("Rows", common["rows"], whole)]
        caption = "A value is named only if five rows or more hold it, so that none points to a person."
        yield Table(columns, caption=caption)


def _rules(result: Monitoring) -> Iterator[Element]:
    yield Paragraph(
        "The applicants who meet each rule, whatever their score. The card does not record how many did "
        "when the rule was set, so each period is judged by the others."
    )
    for name, own in result.rules.groupby("rule", sort=False):
        table = own[::-1]
        yield Heading(str(name))
        columns = [
            words(result.period or "Rows", (period or "All" for period in table["period"])),
            column("Applicants", table["applicants"], whole),
            column("Meet the rule", table["rows"], whole),
            column("Share", table["share"], percent),
        ]
        yield Table(columns)


def monitoring_sections(result: Monitoring, about: About) -> list[Section]:
    sections = [
        Section("summary", "Verdict", list(_summary(result, about))),
        Section("variables", "Which variables moved", list(_variables(result))),
        Section("values", "New values, gaps and ranges", list(_values(result))),
    ]
    if len(result.rules):
        sections.append(Section("rules", "Decline rules", list(_rules(result))))
    if result.period:
        sections.insert(1, Section("periods", "Over time", list(_periods(result))))
        tables = list(_figure_tables(result, result.periods[::-1]))
        sections.append(Section("figures", "Every period", tables, appendix=True))
    return [*sections, glossary("monitoring")]
