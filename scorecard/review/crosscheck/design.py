"""A card's design on its fitting rows, placed by the code that scores and held compactly.

Neighbouring variables share one joint code, so a row of sixty terms is about five small numbers.
"""

from collections.abc import Collection
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats, spans
from scorecard.blocks.passes import Blocks
from scorecard.card.card import Card
from scorecard.data.frames import is_dask, partitions, select
from scorecard.data.outcome import Outcome, State, Target
from scorecard.logistic.factors import Factor, FactorBatch

_MOST_JOINT_LEVELS = 256
_BLOCK_ROWS = 1 << 16


class Estimated(NamedTuple):
    """In the card's terms. `solver` says in words how statsmodels made them."""

    coef: Floats
    covariance: Floats
    solver: str = ""


def _runs(card: Card) -> list[slice]:
    """The runs of variables that share a code."""
    starts, levels = [], np.inf
    for position, feature in enumerate(card.features):
        levels *= len(feature.design)
        if levels > _MOST_JOINT_LEVELS:
            starts.append(position)
            levels = len(feature.design)
    return [slice(*ends) for ends in pairwise([*starts, len(card.features)])]


class CardDesign:
    """Slopes are standardised, for Newton's stopping rule is absolute. `to_card` and `from_card` convert.

    The `pinned` terms are those of the bins whose points were set.
    """

    def __init__(self, card: Card) -> None:
        terms = len(card.terms)
        self.card = card
        self.centre = np.zeros(terms)
        self.unit = np.ones(terms)
        self.pinned = np.zeros(terms, dtype=bool)
        self.penalty = np.zeros((terms, terms))
        self.prior_mean = np.zeros(terms)
        for feature, span in card.term_spans():
            self.pinned[span.stop - len(feature.fixed) : span.stop] = True
            self.penalty[span, span] = feature.penalty or 0
            self.prior_mean[span] = feature.prior_mean or 0
            if feature.slope:
                self.centre[span.start] = feature.slope.mean
                self.unit[span.start] = feature.slope.spread or 1
        self.penalty /= np.outer(self.unit, self.unit)
        self.prior_mean *= self.unit
        self.from_card = np.diag(self.unit)
        self.from_card[0] += self.centre
        self.to_card = np.diag(1 / self.unit)
        self.to_card[0] -= self.centre / self.unit
        self._groups = _runs(card)
        self._factors = list(map(self._factor, self._groups))

    def _factor(self, group: slice) -> Factor:
        features, own_spans = zip(*list(self.card.term_spans())[group])
        designs = [np.array(feature.design) for feature in features]
        bins = np.indices([len(design) for design in designs]).reshape(len(designs), -1)
        joint = np.hstack([design[each] for design, each in zip(designs, bins)])
        span = slice(own_spans[0].start, own_spans[-1].stop)
        return Factor((joint - self.centre[span]) / self.unit[span], span)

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
        codes = [placed.codes for placed in variables]
        sizes = [len(feature.design) for feature in self.card.features]
        levels = [np.ravel_multi_index(codes[group], sizes[group]).astype(np.int32) for group in self._groups]
        slope_terms = np.array([span.start for each, span in self.card.term_spans() if each.slope], np.intp)
        distances = [placed.distance for placed in variables if placed.distance is not None]
        slopes = np.reshape(distances, (len(distances), len(outcome))) / self.unit[slope_terms, None]
        return [
            FactorBatch(
                self._factors, [level[rows] for level in levels], slopes[:, rows], slope_terms, outcome[rows]
            )
            for rows in _row_blocks(outcome)
        ]


def _row_blocks(outcome: Outcome) -> list[Any]:
    if outcome.customer is None:
        return list(spans(len(outcome), _BLOCK_ROWS))
    blocks = -(-len(outcome) // _BLOCK_ROWS)
    block_of_row = outcome.customer % np.uint64(max(blocks, 1))
    return [rows for block in range(blocks) if len(rows := np.flatnonzero(block_of_row == block))]
