"""The fits that a cross-check sets side by side, in the card's own terms."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from scorecard.blocks.arrays import Flags, Floats
from scorecard.blocks.passes import Blocks
from scorecard.data.outcome import KNOWN, State
from scorecard.logistic.algebra import inverse
from scorecard.logistic.descent import Solution, descend
from scorecard.logistic.factors import FactorBatch
from scorecard.logistic.loss import Objective
from scorecard.population.sample import Sample
from scorecard.review.crosscheck import refit
from scorecard.review.crosscheck.design import CardDesign

_NO_ESTIMATE = 1e4
"""A variance, in log-odds, that only a separated term reaches."""

Estimated = tuple[Floats, Floats]
"""Coefficients and their covariance."""


class Refitted(NamedTuple):
    """statsmodels on the card's own objective. `known_coef` leaves inferred rejects out."""

    estimated: Estimated
    known_coef: Floats
    in_one_call: bool


class Plain(NamedTuple):
    """Maximum likelihood on the known outcomes, twice. `notes` say why a term has no such estimate."""

    ours: Estimated
    theirs: Estimated
    notes: list[str]
    in_one_call: bool
    from_zero: bool


def _without_separation(solution: Solution, free: Flags) -> Flags:
    """One term is held for each direction that runs off to infinity, so the others keep their true errors."""
    free = free.copy()
    while (variances := np.diag(inverse(solution.hessian, free)) * solution.separated).max() > _NO_ESTIMATE:
        free[variances.argmax()] = False
    return free


def _fresh(block: refit.Block) -> FactorBatch:
    """A copy, so that the dense matrix that a batch may cache is dropped after each pass."""
    return replace(block.batch)


@dataclass(frozen=True, eq=False)
class SecondFits:
    """`sample` is the fitting sample, read as the fit read it."""

    sample: Sample

    @cached_property
    def design(self) -> CardDesign:
        return CardDesign(self.sample.card)

    def _blocks(self, *among: State) -> Blocks[refit.Block]:
        return self.design.blocks(self.sample.table, self.sample.reader.target, among).keep(refit.Block.of)

    @cached_property
    def _known(self) -> Blocks[refit.Block]:
        return self._blocks(*KNOWN)

    @cached_property
    def _pinned(self) -> Flags:
        """The terms of the bins whose points were set."""
        pinned = np.zeros(len(self.sample.card.terms), dtype=bool)
        for feature, span in self.sample.card.term_spans():
            pinned[span.stop - len(feature.fixed) : span.stop] = True
        return pinned

    def _problem(self, start: Floats, free: Flags) -> refit.Problem:
        """Without any penalty."""
        target = self.sample.reader.target
        return refit.Problem(
            blocks=self._known,
            known=self._known,
            rows=float(self.sample.totals.rows[0]),
            start=start,
            free=free,
            penalty=np.zeros((len(start), len(start))),
            prior_mean=np.zeros(len(start)),
            firth=False,
            weighted=bool(target.weight_columns),
            robust=bool(target.weights or target.customer),
        )

    def _in_card_terms(self, params: Floats, covariance: Floats) -> Estimated:
        change = self.design.to_card
        return change @ params, change @ covariance @ change.T

    def as_it_is(self) -> Refitted:
        """From zero effects. Collinear terms that the card could not estimate are held at its values."""
        card, estimates = self.sample.card, self.sample.card.estimates
        is_held = np.isin(card.terms, estimates.collinear) & (np.diag(estimates.covariance_matrix) == 0)
        penalty, prior_mean = self.design.prior
        start = np.where(is_held, self.design.from_card(estimates.coef), prior_mean * self._pinned)
        goods, bads = self.sample.totals.weight_pairs[:, 0]
        start[0] = np.log(bads / goods)
        problem = self._problem(start, ~is_held)
        problem = replace(problem, penalty=penalty, prior_mean=prior_mean, firth=card.recipe.firth)
        odds = card.recipe.reject_odds if self.sample.rejected_rows else None
        known, covariance = refit.solve(problem, with_errors=not odds)
        params = known
        if odds and np.isfinite(known).all():
            rejects = self._blocks(State.REJECTED).keep(partial(refit.inferred, known, odds))
            problem = replace(problem, blocks=Blocks.chained(self._known, rejects))
            params, covariance = refit.solve(problem)
        return Refitted(
            self._in_card_terms(params, covariance), self.design.to_card @ known, problem.is_one_call
        )

    def plain(self) -> Plain:
        """Points that were set stay so. A large fit starts statsmodels from our estimates, to save passes."""
        card, pinned = self.sample.card, self._pinned
        penalty, prior_mean = self.design.prior
        batches = self._known.view(_fresh)
        objective = Objective(batches, penalty * np.outer(pinned, pinned), prior_mean=prior_mean)
        solution = descend(objective, self.design.from_card(card.estimates.known_coef or card.estimates.coef))
        # A descent that starts far out stops before it has seen a variance grow.
        separated = solution.separated | (np.diag(solution.covariance) > _NO_ESTIMATE)
        solution = replace(solution, separated=separated)
        free = _without_separation(solution, solution.estimable & ~pinned)
        problem = self._problem(solution.coef, free)
        from_zero = problem.is_one_call and not solution.separated.any()
        if from_zero:
            problem = replace(problem, start=np.where(free, 0, solution.coef))
        covariance = inverse(solution.hessian, free)
        if problem.robust:
            customers = card.development.customers
            factor = refit.small_sample_factor(customers, problem.rows, len(free)) if customers else 1.0
            covariance = objective.sandwich(solution.coef, covariance, factor)
        causes = {"set": pinned, "separated": solution.separated, "collinear": solution.collinear}
        otherwise = "" if solution.converged else "not converged"
        notes = np.select(list(causes.values()), list(causes), otherwise).tolist()
        ours = self._in_card_terms(solution.coef, covariance)
        return Plain(ours, self._in_card_terms(*refit.solve(problem)), notes, problem.is_one_call, from_zero)
