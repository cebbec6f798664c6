"""Finding the values that fitting never saw, and telling the caller."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Integers
from scorecard.card.feature import Feature
from scorecard.card.options import Unseen
from scorecard.data.categories import FEWEST_ROWS_TO_NAME, category_text
from scorecard.data.columns import Column, levels_of, number_of
from scorecard.data.frames import select
from scorecard.errors import DataError, UnseenWarning, warn
from scorecard.text import counted

FEW_ROWS = FEWEST_ROWS_TO_NAME
"""Fewer rows than this cannot show that a category is new rather than rare, or seldom that a unit changed."""
_VALUES_SHOWN = 3
_MOST_ROWS_IF_RARE = FEWEST_ROWS_TO_NAME - 1
_CHANCE = 1e-6
_DEVIATIONS = 5


def value_text(feature: Feature, value: object) -> str:
    """An unseen value for a message. Whatever the variable reads as a gap is the empty text."""
    rule = feature.binning.rule
    return "" if rule and math.isnan(number_of(feature.name, value, rule)) else category_text(value)


class Unknown(NamedTuple):
    """The rows per value, the commonest first. A gap is the empty text."""

    unseen: dict[str, int]  # values that fitting never saw
    unnamed: dict[str, int]  # categories in the "other" bin that may be new, or only rare


def unknown_values(feature: Feature, codes: Integers, column: Column) -> Unknown:
    unseen: Counter[str] = Counter()
    unnamed: Counter[str] = Counter()
    is_unseen = np.isin(codes, feature.unseen_bins, kind="sort")
    if is_unseen.any():
        for text, rows in _rows_per_value(column[is_unseen]).items():
            unseen[value_text(feature, text)] += rows
    other, fitted = feature.binning.other_index, feature.counts.tally.rows
    if other not in feature.unseen_bins:
        for text, rows in _rows_per_value(column[codes == other]).items():
            if feature.is_unnamed(text):
                is_new = _is_too_common_to_be_rare(rows, len(codes), float(fitted.sum()))
                (unseen if is_new else unnamed)[text] += rows
        if not _is_worth_telling(unnamed.total(), len(codes), fitted[other] / fitted.sum()):
            unnamed.clear()
    return Unknown(dict(unseen.most_common()), dict(unnamed.most_common()))


def _is_worth_telling(unnamed_rows: int, batch_rows: int, fitted_share: float) -> bool:
    """Rare categories are to be expected among many rows, up to twice their fitted share and chance."""
    expected = batch_rows * fitted_share
    return batch_rows < FEW_ROWS or unnamed_rows > 2 * expected + _DEVIATIONS * math.sqrt(expected)


def is_emptied(feature: Feature, codes: Integers, frame: pd.DataFrame) -> bool:
    """Whether a variable has gaps only, in more rows than chance allows, as when a feed has died."""
    missing, fitted = feature.binning.missing_index, feature.counts.tally.rows
    if len(codes) < FEW_ROWS or missing in feature.unseen_bins or codes[0] != missing:
        return False
    if (codes != missing).any() or (fitted[missing] / fitted.sum()) ** len(codes) >= _CHANCE:
        return False
    # Gaps may share their bin with values.
    column = select(frame, [feature.name])[feature.name]
    return not any(value_text(feature, text) for text in _rows_per_value(column))


def _rows_per_value(column: Column) -> Counter[str]:
    levels = levels_of(column)
    rows: Counter[str] = Counter()
    for value, count in zip(levels.values.to_pylist(), np.bincount(levels.codes).tolist()):
        if count:
            rows[category_text(value)] += count
    return rows


def _is_too_common_to_be_rare(rows: int, batch_rows: int, fitted_rows: float) -> bool:
    """Whether an unlisted category can hardly be one of the rare ones that the "other" bin was fitted on.

    If it were as common in both tables, each of its rows would fall into either by that table's size.
    """
    if rows <= _MOST_ROWS_IF_RARE:
        return False
    in_batch, total = batch_rows / (batch_rows + fitted_rows), rows + _MOST_ROWS_IF_RARE
    chance = sum(
        math.comb(total, fitted) * (1 - in_batch) ** fitted * in_batch ** (total - fitted)
        for fitted in range(_MOST_ROWS_IF_RARE + 1)
    )
    return bool(chance < _CHANCE)


def _described(found: Mapping[str, Mapping[str, int]]) -> str:
    parts = []
    for name, counts in found.items():
        shown = [repr(value) if value else "missing" for value in islice(counts, _VALUES_SHOWN)]
        if len(counts) > _VALUES_SHOWN:
            shown.append("…")
        parts.append(f"{name!r} in {counted(sum(counts.values()), 'row')} ({', '.join(shown)})")
    return "; ".join(parts)


def announce_unnamed(found: Mapping[str, Mapping[str, int]]) -> None:
    """One warning for categories that went to an "other" bin, and may be misspelt or new."""
    if found:
        warn(
            f"Values that were rare or never seen in fitting: {_described(found)}. "
            'They get the points of the "other" bin. Check their spelling.',
            UnseenWarning,
        )


def announce_emptied(found: Mapping[str, int]) -> None:
    if found:
        parts = [f"{name!r} in {counted(rows, 'row')}" for name, rows in found.items()]
        warn(
            f"Columns with no value at all, unlike in fitting: {'; '.join(parts)}. "
            "Everyone gets the points of a gap. Check the data feed.",
            UnseenWarning,
        )


def announce_unseen(found: Mapping[str, Mapping[str, int]], policy: Unseen) -> None:
    """One warning with counts, or an error if the card's recipe asks for that."""
    if not found:
        return
    message = f"Values never seen in fitting: {_described(found)}."
    if policy == "error":
        raise DataError(f'{message} Correct them, or fit with unseen="average" or unseen="worst".')
    treatment = "the portfolio's average risk" if policy == "average" else "the variable's worst bin"
    warn(
        f"{message} They get the points of the card's unseen row, {treatment}, "
        'or those of the "other" bin where a variable has one.',
        UnseenWarning,
    )
