"""The values for which the card has no evidence of their own, row by row and for a whole batch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Integers
from scorecard.card.content import CardContent
from scorecard.card.placement import Placed, Placement
from scorecard.card.ranges import OutOfRange, announce_far_out, check_units
from scorecard.card.unseen import announce_emptied, announce_unnamed, announce_unseen, is_emptied
from scorecard.data.columns import Column, levels_of
from scorecard.data.frames import select


def _unnamed_rows(placed: Placed, column: Column) -> Integers:
    feature = placed.feature
    if feature.binning.other_index in feature.unseen_bins:
        return np.empty(0, np.intp)
    levels = levels_of(column)
    is_unnamed = np.array([feature.is_unnamed(text) for text in levels.texts().to_pylist()], dtype=bool)
    return np.flatnonzero(is_unnamed[levels.codes])


def _cautions(placed: Placed, column: Column) -> Iterator[tuple[str, Integers]]:
    yield "never seen in fitting", np.flatnonzero(np.isin(placed.codes, placed.feature.unseen_bins))
    yield "rare or new category", _unnamed_rows(placed, column)
    if placed.far_out is not None:
        yield "far beyond the fitted values", placed.far_out.index.to_numpy()


def row_cautions(placement: Placement, frame: pd.DataFrame) -> tuple[list[str], Integers]:
    """The distinct texts, such as "home: rare or new category", and each row's position in them or -1."""
    texts = np.full(placement.rows, "", dtype=object)
    for placed in placement.variables:
        name = placed.feature.name
        for caution, rows in _cautions(placed, select(frame, [name])[name]):
            texts[rows] += f"; {name}: {caution}"
    positions, distinct = pd.factorize(np.where(texts == "", None, texts))  # type: ignore[call-overload]
    return [text.removeprefix("; ") for text in distinct], positions


class Doubts(NamedTuple):
    """By variable, the values of a batch that its caller must hear of. Those of several batches add up."""

    unseen: dict[str, dict[str, int]]
    unnamed: dict[str, dict[str, int]]
    far_out: dict[str, list[float]]
    emptied: dict[str, int]

    @classmethod
    def of(
        cls, card: CardContent, placement: Placement, frame: pd.DataFrame, out_of_range: OutOfRange
    ) -> "Doubts":
        """A batch in other units is refused."""
        far_out = placement.far_out() | check_units(card, frame, out_of_range)
        unknown = placement.unknown(frame).items()
        unseen = {name: values.unseen for name, values in unknown if values.unseen}
        unnamed = {name: values.unnamed for name, values in unknown if values.unnamed}
        emptied = {
            placed.feature.name: placement.rows
            for placed in placement.variables
            if is_emptied(placed.feature, placed.codes, frame)
        }
        return cls(unseen, unnamed, far_out, emptied)

    def announce(self, card: CardContent, out_of_range: OutOfRange) -> None:
        announce_unseen(self.unseen, card.recipe.unseen)
        announce_unnamed(self.unnamed)
        announce_emptied(self.emptied)
        if out_of_range != "allow":
            announce_far_out(card, self.far_out)
