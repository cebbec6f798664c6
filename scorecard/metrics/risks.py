"""What blocks of scored rows are reduced to. All of it adds up over blocks."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.passes import add
from scorecard.blocks.tally import KeyedTally, Tally
from scorecard.data.outcome import Outcome
from scorecard.metrics.customers import CustomerRows

MOST_DISTINCT = 3_000_000
MOST_DISTINCT_IN_PART = 200_000
"""Lower for a grade, segment or period, since many are held at once."""
_STEPS_PER_UNIT = 1 << 16


def _on_grid(log_odds: Floats) -> Floats:
    return (np.floor(log_odds * _STEPS_PER_UNIT) + 0.5) / _STEPS_PER_UNIT


@dataclass(frozen=True, eq=False)
class Risks:
    """Goods and bads at each distinct log-odds, ascending, and the `customers` behind them if any are named.

    Past a limit of distinct values they move to a fixed grid, which is the same however the rows were split.
    """

    log_odds: Floats
    tally: Tally
    is_part: bool = False
    coarse: bool = False
    customers: CustomerRows | None = None

    @classmethod
    def of(cls, log_odds: Floats, outcome: Outcome, is_part: bool = False) -> "Risks":
        keyed = outcome.tally_by(log_odds)
        return cls(keyed.keys, keyed.tally, is_part, customers=CustomerRows.of(log_odds, outcome))._bounded()

    def __add__(self, other: "Risks") -> "Risks":
        both = KeyedTally(self.log_odds, self.tally) + KeyedTally(other.log_odds, other.tally)
        customers = add(self.customers, other.customers)
        return Risks(both.keys, both.tally, self.is_part, self.coarse or other.coarse, customers)._bounded()

    def _bounded(self) -> "Risks":
        most = MOST_DISTINCT_IN_PART if self.is_part else MOST_DISTINCT
        if not self.coarse and len(self.log_odds) <= most:
            return self
        keys, position = np.unique(_on_grid(self.log_odds), return_inverse=True)
        return replace(self, log_odds=keys, tally=self.tally.grouped(position, len(keys)), coarse=True)

    def __getitem__(self, span: slice) -> "Risks":
        customers = self.customers
        if customers:
            position = self.position(customers.log_odds)
            customers = customers[(position >= span.start) & (position < span.stop)]
        return replace(self, log_odds=self.log_odds[span], tally=self.tally[span], customers=customers)

    def position(self, log_odds: Floats) -> Integers:
        """Where these rows were counted."""
        return np.searchsorted(self.log_odds, _on_grid(log_odds) if self.coarse else log_odds)


NO_RISKS = Risks(np.empty(0), Tally.unweighted([], []))


class ApplicantSums(NamedTuple):
    """Some applicants: their risks, their whole scores, and per variable its classes and summed points."""

    risks: Risks
    scores: KeyedTally
    classes: tuple[Tally, ...]
    points: Floats
    customers: CustomerRows | None = None

    @property
    def rows_per_customer(self) -> float:
        """Tests take a customer's rows to share a bin and a decision, which errs towards wide intervals."""
        rows = self.customers
        return rows.design_effect(np.ones(len(rows.outcome))) if rows else 1.0

    @property
    def mean_points(self) -> Floats:
        return ratio(self.points, self.scores.tally.count.sum())


def ratio(top: Any, bottom: Any) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom))


def mean_score(scores: KeyedTally) -> float:
    return float(ratio(scores.keys @ scores.tally.count, scores.tally.count.sum()))


def effective_rows(tally: Tally) -> Floats:
    """Per class, the number of unweighted rows that would be as informative (Kish)."""
    return np.nan_to_num(ratio(tally.count**2, tally.square_pairs.sum(axis=0)))


def equal_shares(count: Floats, parts: int) -> Integers:
    """Where each part but the first starts, for parts of about equal count that never split a class."""
    middle = np.round(ratio(np.cumsum(count) - count / 2, count.sum()) * parts, 9)
    return np.flatnonzero(np.diff(np.floor(middle).clip(max=parts - 1))) + 1


def banded(scores: KeyedTally, cuts: Any) -> Tally:
    """The tally in the ranges [low, high) between the cuts."""
    return scores.tally.grouped(np.searchsorted(cuts, scores.keys, side="right"), len(cuts) + 1)
