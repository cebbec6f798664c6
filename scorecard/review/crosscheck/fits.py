"""The fits that a cross-check sets side by side, in the card's own terms."""

from dataclasses import replace
from functools import partial

import numpy as np

from scorecard.blocks.arrays import Flags, Floats
from scorecard.blocks.passes import Blocks
from scorecard.data.outcome import KNOWN, State
from scorecard.logistic.algebra import inverse
from scorecard.logistic.descent import descend
from scorecard.logistic.loss import Objective
from scorecard.population.sample import Sample
from scorecard.review.crosscheck import refit
from scorecard.review.crosscheck.design import CardDesign, Estimated

_NO_ESTIMATE = 1e4
"""A variance, in log-odds, that only a separated term reaches."""


def _solver_words(problem: refit.Problem) -> str:
    if problem.is_one_call:
        return "statsmodels' Logit.fit"
    return "statsmodels' Newton solver, with its Logit model's score summed over blocks,"


def _without_separation(hessian: Floats, separated: Flags, free: Flags) -> Flags:
    """One term is held for each direction that runs off to infinity, so the others keep their true errors."""
    free = free.copy()
    while (variances := np.diag(inverse(hessian, free)) * separated).max() > _NO_ESTIMATE:
        free[variances.argmax()] = False
    return free


class SecondFits:
    """`sample` is the fitting sample, read as the fit read it."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.design = CardDesign(sample.card)
        self._known = self._blocks(*KNOWN)

    def _blocks(self, *among: State) -> Blocks[refit.Block]:
        return self.design.blocks(self.sample.table, self.sample.reader.target, among).keep(refit.Block.of)

    def _problem(self, start: Floats, free: Flags) -> refit.Problem:
        """Without any penalty."""
        return refit.Problem(
            target=self.sample.reader.target,
            blocks=self._known,
            known=self._known,
            rows=float(self.sample.totals.rows[0]),
            start=start,
            free=free,
            penalty=np.zeros_like(self.design.penalty),
        )

    def _in_card_terms(self, params: Floats, covariance: Floats, solver: str = "") -> Estimated:
        change = self.design.to_card
        return Estimated(change @ params, change @ covariance @ change.T, solver)

    def as_it_is(self) -> tuple[Estimated, Floats]:
        """The card's own objective from zero effects, and the coefficients without any inferred rejects.

        Collinear terms that the card could not estimate are held at its values.
        """
        card, estimates, design = self.sample.card, self.sample.card.estimates, self.design
        is_held = np.isin(card.terms, estimates.collinear) & (np.diag(estimates.covariance_matrix) == 0)
        start = np.where(is_held, design.from_card @ estimates.coef, design.prior_mean * design.pinned)
        goods, bads = self.sample.totals.weight_pairs[:, 0]
        start[0] = np.log(bads / goods)
        problem = self._problem(start, ~is_held)
        problem = replace(
            problem, penalty=design.penalty, prior_mean=design.prior_mean, firth=card.recipe.firth
        )
        odds = card.recipe.reject_odds if self.sample.rejected_rows else None
        known, covariance = refit.solve(problem, with_errors=not odds)
        params = known
        if odds and np.isfinite(known).all():
            rejects = self._blocks(State.REJECTED).keep(partial(refit.inferred, known, odds))
            problem = replace(problem, blocks=Blocks.chained(self._known, rejects))
            params, covariance = refit.solve(problem)
        return self._in_card_terms(params, covariance, _solver_words(problem)), design.to_card @ known

    def plain(self) -> tuple[Estimated, Estimated, list[str]]:
        """Maximum likelihood on the known outcomes: ours, statsmodels', and why a term has no estimate.

        Points that were set stay so. A large fit starts statsmodels from our estimates, to save passes.
        """
        card, design, pinned = self.sample.card, self.design, self.design.pinned
        batches = self._known.view(lambda block: replace(block.batch))  # A copy's dense matrix is not kept.
        penalty = design.penalty * np.outer(pinned, pinned)
        objective = Objective(batches, penalty, prior_mean=design.prior_mean)
        solution = descend(objective, design.from_card @ (card.estimates.known_coef or card.estimates.coef))
        # A descent that starts far out stops before it has seen a variance grow.
        separated = solution.separated | (np.diag(solution.covariance) > _NO_ESTIMATE)
        free = _without_separation(solution.hessian, separated, solution.estimable & ~pinned)
        problem = self._problem(solution.coef, free)
        from_zero = problem.is_one_call and not separated.any()
        if from_zero:
            problem = replace(problem, start=np.where(free, 0, solution.coef))
        covariance = inverse(solution.hessian, free)
        if problem.robust:
            factor = refit.small_sample_factor(card.development.customers, problem.rows, len(free))
            covariance = objective.sandwich(solution.coef, covariance, factor)
        causes = {"set": pinned, "separated": separated, "collinear": solution.collinear}
        notes = np.select(list(causes.values()), list(causes), "" if solution.converged else "not converged")
        solver = f"{_solver_words(problem)} from {'zero' if from_zero else 'our estimates'}"
        theirs = self._in_card_terms(*refit.solve(problem), solver)
        return self._in_card_terms(solution.coef, covariance), theirs, notes.tolist()
