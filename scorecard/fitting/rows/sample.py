"""The coded fitting sample, and how much evidence its rows are worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from scorecard.blocks.arrays import Floats
from scorecard.blocks.passes import Blocks
from scorecard.blocks.tally import Tally
from scorecard.data.outcome import Target
from scorecard.fitting.rows.coding import Coded, Key
from scorecard.fitting.rows.design import Design, Part
from scorecard.fitting.variables.classes import Classes
from scorecard.logistic.algebra import cluster_sums


def _customer_sums(rate: float, block: Coded) -> Floats:
    """The customers, and the sum of their squared excess bads."""
    outcome = block.outcome
    assert outcome.customer is not None
    per_customer = cluster_sums(outcome.customer, (outcome.bad - rate) * outcome.row_weights)
    return np.array([len(per_customer), per_customer @ per_customer])


@dataclass(frozen=True, eq=False)
class CodedSample:
    """Where the blocks hold only some of the rows, `thinned_design_effect` says what those are worth."""

    blocks: Blocks[Coded]
    totals: Tally
    target: Target
    thinned_design_effect: float | None = None

    @property
    def rows(self) -> float:
        return float(self.totals.rows[0])

    @property
    def bad_rate(self) -> float:
        return float(self.totals.bad_rate[0])

    @property
    def log_odds(self) -> float:
        return float(np.log(self.totals.bads[0] / self.totals.goods[0]))

    @property
    def is_robust(self) -> bool:
        """Whether errors come from the sandwich."""
        return bool(self.target.weights or self.target.customer)

    @cached_property
    def _by_customer(self) -> Floats:
        return self.blocks.total(partial(_customer_sums, self.bad_rate))

    @property
    def customers(self) -> int | None:
        return int(self._by_customer[0]) if self.target.customer else None

    @cached_property
    def design_effect(self) -> float:
        """How many rows it takes to give the evidence of one independent, unweighted loan."""
        if self.thinned_design_effect:
            return self.thinned_design_effect
        rate = self.bad_rate
        independent = self.totals.count[0] * rate * (1 - rate)
        good_squares, bad_squares = self.totals.square_pairs.sum(axis=1)
        weighted = float((good_squares * rate**2 + bad_squares * (1 - rate) ** 2) / independent)
        return max(weighted, float(self._by_customer[1] / independent)) if self.target.customer else weighted

    def indicators(self, candidates: Sequence[Classes], for_pairs: bool = False) -> Design:
        """The design with a term for every class."""
        parts = [Part(Key(classes.name), np.eye(len(classes))) for classes in candidates]
        return Design(parts, self.rows, for_pairs)
