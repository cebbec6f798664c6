"""Fitting a set of terms with the logistic core."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorecard.blocks.arrays import Flags, Floats
from scorecard.fitting.models.terms import Terms, design_of, positions, prior_of
from scorecard.fitting.rows.sample import CodedSample
from scorecard.logistic.descent import Solution, descend
from scorecard.logistic.loss import Objective

SEPARATED_SPREAD = 2.5
"""The prior standard deviation, in log-odds over its range, that keeps a separated term finite."""
_ROUGH_GAP_PER_ROW = 1e-4
_ROWS_FROM_SCRATCH = 5_000


@dataclass(frozen=True, eq=False)
class Fit:
    model: list[Terms]
    objective: Objective
    solution: Solution
    separated: Flags

    @cached_property
    def spans(self) -> dict[str, slice]:
        return positions(self.model)

    def coef_of(self, terms: Terms) -> Floats:
        return self.solution.coef[self.spans[terms.name]]


@dataclass(frozen=True, eq=False)
class Estimator:
    sample: CodedSample
    firth: bool

    def objective(self, model: Sequence[Terms]) -> Objective:
        penalty, prior_mean = prior_of(model)
        batches = design_of(model, self.sample.rows).batches(self.sample.blocks)
        return Objective(batches, penalty, self.firth, prior_mean)

    def _scratch(self, model: Sequence[Terms]) -> Floats:
        """The portfolio's log-odds for everyone, but for the bins whose points are set."""
        parts = [terms.prior_mean * terms.is_pinned for terms in model]
        return np.concatenate([[self.sample.log_odds], *parts])

    def roughly(self, model: Sequence[Terms]) -> Floats:
        """Coefficients to expand the loss around. A weak prior keeps separated terms from hiding the rest."""
        restrained = [_restrained(terms, np.ones(len(terms.names), dtype=bool)) for terms in model]
        objective = replace(self.objective(restrained), firth=False)
        within = np.sqrt(_ROUGH_GAP_PER_ROW * self.sample.totals.count[0])
        return descend(objective, self._scratch(model), tolerance=within, rough=True).coef

    def exactly(self, model: Sequence[Terms], start: Floats | None = None) -> Fit:
        """The optimum. Separated terms have none, so they are refitted under a weak penalty.

        A small sample descends from scratch, which costs little and is what the report draws.
        """
        if start is None or self.sample.rows <= _ROWS_FROM_SCRATCH:
            start = self._scratch(model)
        objective = self.objective(model)
        solution = descend(objective, start)
        separated = solution.separated & (np.arange(len(start)) > 0)
        if separated.any():
            # A term that stands in for a separated one would run off in its place.
            loose = separated | solution.collinear
            spans = positions(model)
            model = [_restrained(terms, loose[spans[terms.name]]) for terms in model]
            objective = self.objective(model)
            solution = descend(objective, self._scratch(model))
        return Fit(list(model), objective, solution, separated)

    def covariance(self, fit: Fit) -> Floats:
        bread = fit.solution.covariance
        if not self.sample.is_robust:
            return bread
        correction = 1.0
        if customers := self.sample.customers:
            rows = self.sample.rows
            correction = customers / max(customers - 1, 1) * (rows - 1) / max(rows - len(bread), 1)
        return fit.objective.sandwich(fit.solution.coef, bread, correction)


def _restrained(terms: Terms, separated: Flags) -> Terms:
    reach = np.ptp(terms.design, axis=0)
    if slope := terms.variable.slope:
        reach[0] = (slope.highest - slope.lowest) / 4
    return replace(terms, penalty=terms.penalty + np.diag(separated * (reach / SEPARATED_SPREAD) ** 2))
