"""Row by row, the values for which the card has no evidence of their own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Integers
from scorecard.card.placement import Placed, Placement
from scorecard.data.columns import Column, levels_of
from scorecard.data.frames import select
from scorecard.errors import UnseenWarning, warn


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


def announce_unnamed(placement: Placement, frame: pd.DataFrame) -> None:
    """For one applicant alone, whose category no batch can show to be rare or new."""
    for placed in placement.variables:
        feature = placed.feature
        if placed.codes[0] == feature.binning.other_index:
            value = select(frame, [feature.name])[feature.name].iloc[0]
            if feature.is_unnamed(value):
                warn(
                    f"{feature.name!r} is {str(value)!r}, which was rare or never seen in fitting. "
                    'It gets the points of the "other" bin. Check its spelling.',
                    UnseenWarning,
                )
