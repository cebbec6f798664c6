"""statsmodels' fit of a card's design. This is the only module that imports statsmodels.

A plain fit of few enough rows is one call of `Logit.fit`. Otherwise the same Newton solver is given the
Logit model's score summed over blocks, so that memory stays bounded and weights, penalties and Firth's term
can be added. Scores and covariances come from the design matrix itself, never from the fit's own counting,
which only points the way of each step.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from statsmodels.base.model import LikelihoodModel
from statsmodels.discrete.discrete_model import Logit
from statsmodels.tools.sm_exceptions import MissingDataError

from scorecard.blocks.arrays import Flags, Floats, Numbers, spans
from scorecard.blocks.passes import Blocks
from scorecard.data.outcome import Outcome, Target
from scorecard.logistic.factors import FactorBatch

_MOST_CELLS_AT_ONCE = 3_000_000
_CHUNK_CELLS = 1 << 18
_LONGEST_STEP = 3.0


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows, whose design matrix is `members @ table`: a sparse row of its levels, times their values."""

    batch: FactorBatch
    members: Any
    table: Floats

    @classmethod
    def of(cls, batch: FactorBatch) -> list["Block"]:
        parts = [np.eye(1, batch.terms)]
        for factor in batch.factors:
            parts.append(np.zeros((len(factor.design), batch.terms)))
            parts[-1][:, factor.span] = factor.design
        parts += [np.eye(1, batch.terms, term) for term in batch.slope_terms]
        offsets = np.cumsum([0, *map(len, parts)])
        columns = np.tile(offsets[:-1].astype(np.int32), (len(batch.outcome), 1))
        for position, level in enumerate(batch.levels, 1):
            columns[:, position] += level
        values = np.ones(columns.shape)
        values[:, 1 + len(batch.levels) :] = batch.slopes.T
        starts = np.arange(0, columns.size + 1, len(parts), dtype=np.int32)
        members = sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(columns), offsets[-1]))
        return [cls(batch, members, np.vstack(parts))]

    @property
    def outcome(self) -> Outcome:
        return self.batch.outcome

    def terms(self, params: Floats) -> tuple[Floats, Floats]:
        """Each row's residual and variance, by statsmodels' model with the log-odds as its only term."""
        log_odds = self.members @ (self.table @ params)
        model = Logit(self.outcome.bad.astype(np.float64), log_odds, check_rank=False, hasconst=False)
        with np.errstate(over="ignore", divide="ignore"):
            return model.score_factor(np.ones(1)), -model.hessian_factor(np.ones(1))

    def project(self, values: Floats) -> Floats:
        return np.asarray(values @ self.members @ self.table)

    def chunks(self) -> Iterator[tuple[slice, Floats]]:
        """The design matrix, a few rows at a time."""
        for span in spans(len(self.outcome), _CHUNK_CELLS // self.batch.terms + 1):
            yield span, self.members[span] @ self.table

    def gram(self, weights: Floats) -> Floats:
        gram, roots = np.zeros((self.batch.terms,) * 2), np.sqrt(weights)
        for span, x in self.chunks():
            x *= roots[span, None]
            gram += x.T @ x
        return gram


def inferred(params: Floats, odds: float, rows: Block) -> list[Block]:
    """Rejects, each with the fraction of bad that these coefficients give it at `odds` times the odds."""
    outcome = replace(rows.outcome, bad=expit(rows.members @ (rows.table @ params) + np.log(odds)))
    return [replace(rows, batch=replace(rows.batch, outcome=outcome))]


def _derivatives(params: Floats, rows: Block) -> tuple[Floats, Floats]:
    residual, variance = rows.terms(params)
    weight = rows.outcome.row_weights
    return rows.project(weight * residual), rows.batch.gram(weight * variance)


def _firth_terms(params: Floats, covariance: Floats, rows: Block) -> tuple[Floats, Floats]:
    """Firth's addition to the score, and a curvature for it that keeps Newton's steps from overshooting."""
    residual, variance = rows.terms(params)
    spread = np.concatenate([np.einsum("ij,ij->i", x @ covariance, x) for _, x in rows.chunks()])
    leverage = rows.outcome.row_weights * variance * spread
    probability = rows.outcome.bad - residual
    return rows.project(leverage * (0.5 - probability)), rows.batch.gram(leverage * variance)


def _error_sums(params: Floats, robust: bool, rows: Block) -> tuple[Floats, Floats | None, int]:
    """The information and, if `robust`, the scores' sum of squares by row or customer, and the customers."""
    residual, variance = rows.terms(params)
    outcome, weight = rows.outcome, rows.outcome.row_weights
    information = rows.gram(weight * variance)
    if not robust:
        return information, None, 0
    if outcome.customer is None:
        return information, rows.gram(weight * np.asarray(outcome.sampling) * residual**2), 0
    _, customer = np.unique(outcome.customer, return_inverse=True)
    summing = sparse.csr_array((weight * residual, (customer, np.arange(len(customer)))))
    scores = summing @ rows.members @ rows.table
    return information, scores.T @ scores, len(scores)


@dataclass(frozen=True, eq=False)
class Problem:
    """Terms that are not `free` stay at `start`. Of the `blocks`, only the `known` ones are evidence."""

    target: Target
    blocks: Blocks[Block]
    known: Blocks[Block]
    rows: float
    start: Floats
    free: Flags
    penalty: Floats
    prior_mean: Floats | float = 0.0
    firth: bool = False

    @property
    def robust(self) -> bool:
        return bool(self.target.weights or self.target.customer)

    @property
    def is_one_call(self) -> bool:
        """Whether `Logit.fit` can take it as it is."""
        is_plain = not (self.firth or self.target.weight_columns or self.penalty.any())
        return is_plain and self.blocks is self.known and self.rows * len(self.start) <= _MOST_CELLS_AT_ONCE

    def whole(self, free_params: Floats) -> Floats:
        params = self.start.copy()
        params[self.free] = free_params
        return params

    def among_free(self, matrix: Floats) -> Floats:
        return matrix[np.ix_(self.free, self.free)]

    def spread_out(self, matrix: Numbers) -> Floats:
        """With zeros for the terms that are held."""
        whole = np.zeros_like(self.penalty)
        whole[np.ix_(self.free, self.free)] = matrix
        return whole


class _SummedLogit(LikelihoodModel):  # type: ignore[misc]
    def __init__(self, problem: Problem) -> None:
        super().__init__(np.zeros(1))
        self.problem = problem
        # Newton's error is the square of its last step, but under Firth only a fraction of it.
        self.last_step, self.most_steps = (1e-11, 1000) if problem.firth else (1e-5, 100)
        self.latest: tuple[Floats, Floats, Floats] | None = None

    def _at(self, free_params: Floats) -> tuple[Floats, Floats]:
        """After its last step the solver asks again only to report, which is not worth a pass."""
        if self.latest is None or np.abs(free_params - self.latest[0]).max() > self.last_step:
            self.latest = free_params.copy(), *self._summed(self.problem.whole(free_params))
        return self.latest[1:]

    def _summed(self, params: Floats) -> tuple[Floats, Floats]:
        problem = self.problem
        score, information = problem.blocks.total(partial(_derivatives, params))
        if problem.firth:
            covariance = problem.spread_out(np.linalg.pinv(problem.among_free(information), 1e-12, True))
            added, bend = problem.blocks.total(partial(_firth_terms, params, covariance))
            score, information = score + added, information + bend
        score = (score - problem.penalty @ (params - problem.prior_mean))[problem.free]
        curvature = problem.among_free(information + problem.penalty)
        # The solver has no line search, so the curvature is overstated where a step would be wild.
        damping = max(1, np.abs(np.linalg.solve(curvature, score)).max() / _LONGEST_STEP)
        return score, -damping * curvature

    def score(self, params: Floats) -> Floats:
        return self._at(params)[0]

    def hessian(self, params: Floats) -> Floats:
        return self._at(params)[1]

    def loglike(self, params: Floats) -> float:
        """The solver only reports it, and nothing reads that."""
        return np.nan

    def solved(self) -> Floats:
        start = self.problem.start[self.problem.free]
        fitted = self.fit(start, "newton", self.most_steps, disp=False, ridge_factor=0, tol=self.last_step)
        return self.problem.whole(fitted.params)


def _summed_covariance(problem: Problem, params: Floats) -> Floats:
    information, meat, customers = problem.known.total(partial(_error_sums, params, problem.robust))
    bread = problem.spread_out(np.linalg.inv(problem.among_free(information + problem.penalty)))
    if meat is None:
        return bread
    meat *= small_sample_factor(customers, problem.rows, len(params))
    return np.asarray(bread @ (meat + problem.penalty) @ bread)


def small_sample_factor(customers: int | None, rows: float, terms: int) -> float:
    """What statsmodels multiplies a clustered covariance by."""
    return customers / max(customers - 1, 1) * (rows - 1) / max(rows - terms, 1) if customers else 1.0


def _one_call(problem: Problem) -> tuple[Floats, Floats]:
    designs, outcomes = zip(*problem.known.total(lambda rows: [(rows.members @ rows.table, rows.outcome)]))
    x, free = np.vstack(designs), problem.free
    bad = np.concatenate([outcome.bad for outcome in outcomes]).astype(np.float64)
    errors: dict[str, Any] = {}
    if problem.robust:
        _, groups = np.unique(np.concatenate([outcome.customer for outcome in outcomes]), return_inverse=True)
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    model = Logit(bad, x[:, free], offset=x[:, ~free] @ problem.start[~free], check_rank=False, hasconst=True)
    fitted = model.fit(problem.start[free], disp=False, **errors)
    # A term that is held still counts in the correction for small samples.
    scale = max(len(x) - free.sum(), 1) / max(len(x) - len(free), 1) if problem.robust else 1
    return problem.whole(fitted.params), problem.spread_out(scale * fitted.cov_params())


def solve(problem: Problem, with_errors: bool = True) -> tuple[Floats, Floats]:
    """The coefficients and their covariance. NaN where statsmodels finds no optimum."""
    unknown = np.full_like(problem.penalty, np.nan)
    if not problem.free.any():
        return problem.start, unknown
    try:
        with warnings.catch_warnings():  # Failing to converge shows as a disagreement.
            warnings.simplefilter("ignore")
            if problem.is_one_call:
                return _one_call(problem)
            params = _SummedLogit(problem).solved()
            return params, _summed_covariance(problem, params) if with_errors else unknown
    except (np.linalg.LinAlgError, MissingDataError):
        return unknown[0], unknown
