"""Findings on later applicants. Each check shares its significance level among its periods and variables."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard.card.card import Card
from scorecard.card.ranges import fitted_words
from scorecard.data.categories import FEWEST_ROWS_TO_NAME
from scorecard.logistic.inference import Z_95
from scorecard.metrics.ranking import Difference
from scorecard.metrics.stability import binomial_tail
from scorecard.population.sample import oversampling_advice
from scorecard.review.findings.marks import DRIFT_SEVERITY, relative_miss
from scorecard.review.findings.records import Finding, Findings, Severity, Thresholds
from scorecard.review.rule_hits import odd_periods
from scorecard.text import between, fixed, gini, joined, percent, plain, quoted, whole

if TYPE_CHECKING:
    from scorecard.review.monitoring import Monitoring

_VALUES_NAMED = 3
_OUTSIDE_BY_CHANCE = 2
"""A fresh sample as large as the fitted one has on average a row beyond each end of the fitted range."""
_OFF_SCALE_IN_FITTING = 0.05
"""At most this share of the fitted values is off scale."""
_LEEWAY_OF_MAIN_TEST = 2.5
"""Times the usual significance, this is one end of a 95% interval."""
_IF_GAPS = "Check the data feed: gaps that arise in a new way do not carry the risk of the old ones."
_IF_RISKIER = "The card understates risk. If future applicants will be like these, recalibrate it."
_IF_SAFER = (
    "First check that these loans have had as long to go bad as the fitting sample: recent loans look safer "
    "than they are. Recalibrate the card only if they have, and future applicants will be like them."
)


def _records(*tables: pd.DataFrame) -> list[Any]:
    return [record for table in tables for record in table.itertuples(index=False)]


def level_finding(where: str, result: Any, card: Card, oversampled: bool, limits: Thresholds) -> Finding:
    """For a `result` whose bad rate is known to miss the predicted one."""
    bad_rate, probability = result.bad_rate, result.probability
    seen, predicted = (percent(rate, 2 if rate < 0.05 else 1) for rate in (bad_rate, probability))
    is_serious = relative_miss(bad_rate, probability) >= 3 * limits.bad_rate_error
    message = f"{where}, {seen} of loans went bad, where the card predicts {predicted}."
    action = _IF_SAFER if bad_rate < probability else _IF_RISKIER
    if not oversampled and (advice := oversampling_advice(card, bad_rate)):
        message += " They may be oversampled, and were not declared so."
        action = f"{advice} If not: {action[0].lower()}{action[1:]}"
    return Finding("high" if is_serious else "medium", "miscalibration", "", message, action, "calibration")


def weak_card_finding(severity: Severity, where: str, result: Any, section: str) -> Finding:
    """For a `result` whose Gini is too low to lend by, whether or not it ever was higher."""
    fault = "barely ranks loans" if severity == "high" else "may barely rank loans"
    message = (
        f"{where}, the card {'ranks loans backwards' if result.gini_high < 0 else fault}: Gini is "
        f"{gini(result.gini)} ({between(result.gini_low, result.gini_high, gini)}), and a coin toss gets 0."
    )
    action = "Do not decide by it. Check the outcomes, then rebuild it on more bad loans or better variables."
    return Finding(severity, "weak_card", "", message, action, section)


def fall_severity(fall: float, error: float, limits: Thresholds, is_main: bool = False) -> Severity | None:
    """The one rule for a fall in Gini, in a review and in monitoring.

    The main test is that of all the rows, for a card whose expected Gini is sure because it has little
    optimism. Such a fall is to be discussed before it is beyond doubt.
    """
    p_value = ndtr(-fall / error) if error else math.nan
    if fall >= 2 * limits.gini_fall and p_value < limits.significance:
        return "high"
    leeway = _LEEWAY_OF_MAIN_TEST if is_main else 1
    return "medium" if fall >= limits.gini_fall and p_value < leeway * limits.significance else None


def slope_findings(where: str, result: Any, fitted: Difference, limits: Thresholds) -> Iterator[Finding]:
    """`result` has a calibration slope with its interval. Any between 1 and the `fitted` one is in line."""
    slope = result.calibration_slope
    usual, own_error = fitted
    error = math.hypot((result.calibration_slope_high - slope) / Z_95, own_error)
    off = abs(slope - np.clip(slope, min(usual, 1), max(usual, 1)))
    if off >= limits.slope_error and 2 * ndtr(-off / error) < limits.significance:
        message = (
            f"{where}, the card {'under' if slope > 1 else 'over'}states differences in risk: the "
            f"calibration slope is {fixed(slope)}, where 1 is right."
        )
        action = (
            "Refit before relying on its probabilities: they are furthest off for the best and the worst."
        )
        severity: Severity = "high" if off >= 4 * limits.slope_error else "medium"
        yield Finding(severity, "miscalibration", "", message, action, "calibration")


class MonitoringChecks:
    """`whole` opens a sentence about all the rows."""

    def __init__(self, result: "Monitoring", whole: str) -> None:
        self.result = result
        self.whole = whole
        self._limits = result.thresholds

    def _where(self, period: str) -> str:
        return f"In {self.result.period_words(period)}" if period else self.whole

    def _finding(self, share: float, check: str, cell: Any, fact: str, action: str) -> Finding:
        """On a `share` of one variable's values."""
        severity: Severity = "high" if share >= self._limits.severe_share else "medium"
        message = f"{self._where(cell.period)}, {fact}."
        return Finding(severity, check, cell.variable, message, action, "values", period=cell.period)

    def drift(self) -> Iterator[Finding]:
        result = self.result
        scores = result.overall.assign(variable=""), result.periods.assign(variable="")
        action = "Find out whether the applicants or the data feed changed."
        if result.card.development.unknown and not result.rows_without_target:
            action = (
                "These loans all have an outcome, but the fitting sample also counts applicants without one, "
                "such as rejects. Monitor every applicant before you conclude that anything changed."
            )
        for cell in _records(result.variables.assign(period=""), result.period_variables, *scores):
            if severity := DRIFT_SEVERITY.get(cell.drift):
                subject = result.card.label(cell.variable) if cell.variable else "the score"
                fact = f"{subject} is distributed differently from the fitting sample (PSI {fixed(cell.psi)})"
                section = "variables" if cell.variable else "periods"
                message = f"{self._where(cell.period)}, {fact}."
                yield Finding(severity, "drift", cell.variable, message, action, section, period=cell.period)

    def values(self) -> Iterator[Finding]:
        """Gaps, new values and numbers out of range."""
        result = self.result
        per_customer = {row.period: row.rows_per_customer for row in _records(result.overall, result.periods)}
        unlisted: dict[tuple[str, str], list[Any]] = {}
        for entry in _records(result.unlisted):
            unlisted.setdefault((entry.period, entry.variable), []).append(entry)
        for cell in _records(result.values):
            cell = cell._replace(effective_rows=cell.effective_rows / per_customer[cell.period])
            yield from self._new_values(cell, unlisted.get((cell.period, cell.variable), []))
            yield from self._gaps(cell)
            yield from self._out_of_range(cell)

    def _is_real(self, cell: Any, share: float, rows_before: float, rises: bool = True) -> bool:
        """Whether a share has risen, or fallen, beyond chance: given their total, the rows are binomial."""
        rows_now = share * cell.effective_rows
        part_now = cell.effective_rows / (cell.effective_rows + self.result.baseline.applicants)
        p_value = binomial_tail(rows_now, rows_before, part_now, rises)
        return bool(p_value * 3 * len(self.result.values) < self._limits.significance)

    def _new_values(self, cell: Any, unlisted: list[Any]) -> Iterator[Finding]:
        binning = self.result.card.feature(cell.variable).binning
        has_other = binning.other_index != binning.unseen_index
        share = cell.new_share
        if has_other:  # Fitting may have met each of these values, in too few rows to name it.
            unlisted = [
                entry for entry in unlisted if self._is_real(cell, entry.share, FEWEST_ROWS_TO_NAME - 1)
            ]
            share += sum(entry.share for entry in unlisted)
        if share and share >= self._limits.unseen_share and self._is_real(cell, share, 0):
            named = joined([quoted(entry.value) for entry in unlisted[:_VALUES_NAMED]])
            how_often = "seldom or never" if has_other else "never"
            fact = (
                f"{percent(cell.new_share + cell.other_share)} of rows hold values of "
                f"{self.result.card.label(cell.variable)} that fitting {how_often} saw"
            )
            if named:
                fact += f", such as {named}"
            action = "Map them to known values, or refit with them."
            yield self._finding(share, "unseen", cell, fact, action)

    def _gaps(self, cell: Any) -> Iterator[Finding]:
        binning = self.result.card.feature(cell.variable).distribution[0]
        before = cell.gap_share_development
        change = cell.gap_share - before
        has_own_bin = binning.bins[binning.missing_index].kind in ("missing", "unseen")
        least = self._limits.gap_share if before else self._limits.unseen_share
        if not change or abs(change) < least or (change < 0 and not has_own_bin):
            return
        if self._is_real(cell, cell.gap_share, before * self.result.baseline.applicants, rises=change > 0):
            against = percent(before) if has_own_bin else f"at most {percent(before)}"
            fact = (
                f"{self.result.card.label(cell.variable)} is missing in {percent(cell.gap_share)} of rows, "
                f"against {against if before else 'none'} in fitting"
            )
            yield self._finding(abs(change), "gaps", cell, fact, _IF_GAPS)

    def _out_of_range(self, cell: Any) -> Iterator[Finding]:
        card, label = self.result.card, self.result.card.label(cell.variable)
        share = cell.outside_share
        action = "Check its units, such as thousands for units or percent for fractions, and its codes."
        if share and share >= self._limits.outside_share and self._is_real(cell, share, _OUTSIDE_BY_CHANCE):
            fitted = fitted_words(card, cell.variable)
            fact = f"{label} lies outside its fitted range, {fitted}, in {percent(share)} of rows"
            yield self._finding(share, "out_of_range", cell, fact, action)
        elif 2 * cell.off_scale_share > cell.nonzero_share and self._is_real(
            cell, cell.off_scale_share, _OFF_SCALE_IN_FITTING * self.result.baseline.applicants
        ):
            typical = plain(card.feature(cell.variable).binning.typical)
            fact = f"most values of {label} are far from its usual size in fitting, {typical}"
            yield self._finding(self._limits.severe_share, "out_of_range", cell, fact, action)

    def rules(self) -> Iterator[Finding]:
        """A customer may come back in the next period, so the rows per customer are those of all periods."""
        result = self.result
        table = result.rules[result.rules["period"].isin(result.dated)]
        limits = self._limits.shared_by(table["rule"].nunique())
        table = table.assign(effective_rows=table["effective_rows"] / result.rows_per_customer)
        for rule in result.card.rules:
            for periods, run in odd_periods(table[table["rule"] == rule.name], limits):
                first, last = periods["period"].iloc[[0, -1]]
                where = self._where(last) if first == last else f"From {result.period_words(first)} to {last}"
                message = (
                    f"{where}, {percent(run.share)} of applicants ({whole(periods['rows'].sum())} of "
                    f"{whole(periods['applicants'].sum())}) meet the decline rule {quoted(rule.name)}, "
                    f"against {percent(run.usual)} in the other periods."
                )
                action = (
                    f"The rule declines if {rule.words}. Check whether the feed changed that column’s codes "
                    "or units. If so, mend the feed or the rule, and decide those applicants again."
                )
                low, high = sorted([run.share, run.usual])
                severity: Severity = "high" if high >= 2 * limits.rule_factor * low else "medium"
                yield Finding(severity, "rule", rule.column, message, action, "rules", period=last)

    @cached_property
    def _outcome_cells(self) -> list[Any]:
        """All the rows, each period, and the latest few together.

        Each has the words for `where`, the periods that it `covers` by name, and its Gini's `error`.
        """
        result = self.result
        periods, counts = result.periods["period"], result.recent["periods"]
        tables = [result.overall, result.periods, result.recent]
        cells = pd.concat(table for table in tables if len(table))
        together = [f"In the latest {count} periods together" for count in counts]
        cells["where"] = [self.whole, *map(self._where, periods), *together]
        runs = [result.dated[-count:] for count in counts]
        cells["covers"] = [(), *((period,) for period in periods), *runs]
        goods = cells["rows"] - cells["rows_without_target"] - cells["bad_rows"]
        margins = cells["gini_high"] - cells["gini"]
        errors = map(result.baseline.gini_error_among, goods, cells["bad_rows"], margins)
        return _records(cells.assign(error=list(errors)))

    def _yardsticks(self, cell: Any) -> Iterator[tuple[float, float, str]]:
        """The Ginis that a cell may have fallen from, each with its error and its words.

        A small fitting sample leaves the expected Gini unsure, which the other periods can make up for. They
        do not count against a period that is still both as good as expected and useful.
        """
        baseline, limits = self.result.baseline, self._limits
        expected = baseline.expected_gini
        words = f"{gini(expected)} was to be expected from the fitting sample"
        yield expected, baseline.expected_gini_error, words
        if cell.period and cell.gini <= max(expected - limits.gini_fall, limits.useless_gini):
            others = [
                (other.gini, other.error**-2)
                for other in self._outcome_cells
                if len(other.covers) == 1 and other.period not in cell.covers and other.gini_high > other.gini
            ]
            if others:
                ginis, precisions = zip(*others)
                usual = float(np.average(ginis, weights=precisions))
                yield usual, sum(precisions) ** -0.5, f"the other periods have {gini(usual)}"

    def _fall(self, cell: Any) -> Finding | None:
        is_main = not cell.period and self.result.baseline.optimism < self._limits.gini_fall
        limits = self._limits.shared_by(1 if is_main else len(self._outcome_cells))
        for usual, error, words in self._yardsticks(cell):
            if severity := fall_severity(usual - cell.gini, math.hypot(error, cell.error), limits, is_main):
                message = f"{cell.where}, Gini is {gini(cell.gini)}, where {words}."
                action = (
                    "Check the outcomes and the data feed, and whether a cut-off now hides the worst "
                    "applicants’ outcomes. If not, rebuild the card."
                )
                return Finding(severity, "ranking", "", message, action, "ranking")
        return None

    def _missed_level(self, cell: Any) -> Finding | None:
        if not cell.departure:
            return None
        return level_finding(cell.where, cell, self.result.card, self.result.oversampled, self._limits)

    def _in_each_cell(self, check: Callable[[Any], Finding | None]) -> Iterator[Finding]:
        """Periods together are news only if none of them, and no shorter run, is a finding by itself."""
        told: set[str] = set()
        for cell in self._outcome_cells:
            if told.isdisjoint(cell.covers) and (finding := check(cell)):
                told.update(cell.covers)
                yield finding._replace(period=cell.period)

    def ranking(self) -> Iterator[Finding]:
        """A fall is a change. A card that barely ranks is a fault even if it never did better."""
        yield from self._in_each_cell(self._fall)
        overall, limits = self._outcome_cells[0], self._limits
        if overall.error and ndtr((overall.gini - limits.useless_gini) / overall.error) < limits.significance:
            yield weak_card_finding("high", self.whole, overall, "ranking")

    def calibration(self) -> Iterator[Finding]:
        yield from self._in_each_cell(self._missed_level)
        if self.result.has_outcomes:
            yield from slope_findings(
                self.whole, self.result, self.result.baseline.slope, self._limits.shared_by(2)
            )


def monitoring_findings(result: "Monitoring") -> Findings:
    checks = MonitoringChecks(result, "Over all periods" if result.period else "In these rows")
    every = [*checks.rules(), *checks.ranking(), *checks.values(), *checks.drift(), *checks.calibration()]
    # A finding on all the rows adds nothing to a like one on a period that is at least as severe.
    mildest_first = reversed(Findings.ranked(every))
    worst_dated = {each.subject: each.rank for each in mildest_first if each.period}
    found = [each for each in every if each.period or each.rank < worst_dated.get(each.subject, math.inf)]
    recency = {period: position for position, period in enumerate(result.periods["period"])}
    latest = recency.get(result.latest, 0)
    found.sort(key=lambda finding: abs(latest - recency.get(finding.period, latest)))
    if result.in_sample:
        message = f"{result.notes[0]} That hides drift too."
        action = "Monitor loans that played no part in fitting."
        found.insert(0, Finding("medium", "not_validated", "", message, action, "summary"))
    return Findings.ranked(found)
