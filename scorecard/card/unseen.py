"""Finding the values that fitting never saw, and telling the caller."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import islice

import numpy as np

from scorecard.blocks.arrays import Integers
from scorecard.card.feature import Feature
from scorecard.card.options import Unseen
from scorecard.data.categories import FEWEST_ROWS_TO_NAME, category_text
from scorecard.data.columns import Column, levels_of, number_of
from scorecard.errors import DataError, UnseenWarning, warn
from scorecard.text import counted

_VALUES_SHOWN = 3
_MOST_ROWS_IF_RARE = FEWEST_ROWS_TO_NAME - 1
_CHANCE = 1e-6


def value_text(feature: Feature, value: object) -> str:
    """An unseen value for a message. Whatever the variable reads as a gap is the empty text."""
    rule = feature.binning.rule
    return "" if rule and math.isnan(number_of(feature.name, value, rule)) else category_text(value)


def unseen_values(feature: Feature, codes: Integers, column: Column) -> dict[str, int]:
    """The rows per value that fitting never saw, the commonest first."""
    found: Counter[str] = Counter()
    is_unseen = np.isin(codes, feature.unseen_bins, kind="sort")
    if is_unseen.any():
        for text, rows in _rows_per_value(column[is_unseen]).items():
            found[value_text(feature, text)] += rows
    fitted_rows = float(feature.counts.tally.rows.sum())
    for text, rows in unnamed_values(feature, codes, column).items():
        if _is_too_common_to_be_rare(rows, len(codes), fitted_rows):
            found[text] += rows
    return dict(found.most_common())


def unnamed_values(feature: Feature, codes: Integers, column: Column) -> dict[str, int]:
    """The rows per category that went to the "other" bin."""
    if feature.binning.other_index in feature.unseen_bins:
        return {}
    rows = _rows_per_value(column[codes == feature.binning.other_index])
    return {text: count for text, count in rows.items() if feature.is_unnamed(text)}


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
    """One warning for categories that went to an "other" bin, in too few rows to show if they are new."""
    if found:
        warn(
            f"Values that were rare or never seen in fitting: {_described(found)}. "
            'They get the points of the "other" bin. Check their spelling.',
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
