"""A card's design on its fitting rows, placed by the code that scores and held compactly.

Neighbouring variables share one joint code, so a row of sixty terms is about five small numbers.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats, Integers, spans
from scorecard.blocks.passes import Blocks
from scorecard.card.card import Card
from scorecard.card.placement import Placed
from scorecard.data.frames import is_dask, partitions, select
from scorecard.data.outcome import Outcome, State, Target
from scorecard.logistic.factors import Factor, FactorBatch

_MOST_JOINT_LEVELS = 256
_BLOCK_ROWS = 1 << 16


@dataclass(frozen=True, eq=False)
class CardDesign:
    """Slopes are standardised, for Newton's stopping rule is absolute. `to_card` undoes that."""

    card: Card

    @cached_property
    def _centre_and_unit(self) -> tuple[Floats, Floats]:
        centre, unit = np.zeros(len(self.card.terms)), np.ones(len(self.card.terms))
        for feature, span in self.card.term_spans():
            if feature.slope:
                centre[span.start] = feature.slope.mean
                unit[span.start] = feature.slope.spread or 1
        return centre, unit

    @property
    def unit(self) -> Floats:
        return self._centre_and_unit[1]

    @cached_property
    def to_card(self) -> Floats:
        """The matrix that takes coefficients of this design to those of the card's terms."""
        centre, unit = self._centre_and_unit
        change = np.diag(1 / unit)
        change[0] -= centre / unit
        return change

    def from_card(self, coef: Sequence[float] | Floats) -> Floats:
        centre, unit = self._centre_and_unit
        standardised = np.asarray(coef) * unit
        standardised[0] += centre @ coef
        return np.asarray(standardised)

    @cached_property
    def prior(self) -> tuple[Floats, Floats]:
        """The card's penalty and prior mean."""
        penalty, mean = np.zeros((len(self.unit),) * 2), np.zeros(len(self.unit))
        for feature, span in self.card.term_spans():
            penalty[span, span] = feature.penalty or 0
            mean[span] = feature.prior_mean or 0
        return penalty / np.outer(self.unit, self.unit), mean * self.unit

    @cached_property
    def _groups(self) -> list[slice]:
        """The runs of variables that share a code."""
        starts, levels = [], np.inf
        for position, feature in enumerate(self.card.features):
            levels *= len(feature.design)
            if levels > _MOST_JOINT_LEVELS:
                starts.append(position)
                levels = len(feature.design)
        return [slice(*ends) for ends in pairwise([*starts, len(self.card.features)])]

    @cached_property
    def _factors(self) -> list[Factor]:
        centre, unit = self._centre_and_unit
        with_spans, factors = list(self.card.term_spans()), []
        for group in self._groups:
            designs = [np.array(feature.design) for feature, _ in with_spans[group]]
            bins = np.indices([len(design) for design in designs]).reshape(len(designs), -1)
            joint = np.hstack([design[each] for design, each in zip(designs, bins)])
            span = slice(with_spans[group][0][1].start, with_spans[group][-1][1].stop)
            factors.append(Factor((joint - centre[span]) / unit[span], span))
        return factors

    def blocks(self, table: Any, target: Target, among: Collection[State]) -> Blocks[FactorBatch]:
        """The rows in those states. All of a customer's are in one block."""
        names = [*self.card.names, *target.columns]
        table = select(table, names)
        if target.customer and is_dask(table):
            table = table.shuffle(target.customer, shuffle_method="tasks")
        return partitions(table, names).keep(partial(self._divided, target, among))

    def _divided(self, target: Target, among: Collection[State], frame: pd.DataFrame) -> list[FactorBatch]:
        outcome, counted = target.read(frame, among)
        variables = self.card.place(frame if counted is None else frame[counted]).variables
        levels = [_joint_code(variables[group]) for group in self._groups]
        slope_terms = np.array([span.start for each, span in self.card.term_spans() if each.slope], np.intp)
        distances = [placed.distance for placed in variables if placed.distance is not None]
        slopes = np.reshape(distances, (len(distances), len(outcome))) / self.unit[slope_terms, None]
        return [
            FactorBatch(
                self._factors, [level[rows] for level in levels], slopes[:, rows], slope_terms, outcome[rows]
            )
            for rows in _row_blocks(outcome)
        ]


def _joint_code(variables: Sequence[Placed]) -> Integers:
    code = variables[0].codes.astype(np.int32)
    for placed in variables[1:]:
        code *= len(placed.feature.design)
        code += placed.codes
    return code


def _row_blocks(outcome: Outcome) -> list[Any]:
    if outcome.customer is None:
        return list(spans(len(outcome), _BLOCK_ROWS))
    blocks = -(-len(outcome) // _BLOCK_ROWS)
    block_of_row = outcome.customer % np.uint64(max(blocks, 1))
    return [rows for block in range(blocks) if len(rows := np.flatnonzero(block_of_row == block))]
