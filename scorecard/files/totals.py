"""Rows of sums among the loans, found by arithmetic alone.

Small, round and repeated numbers add up by chance, so what counts is to how many digits a row agrees with
the sums of the rows above it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Flags, Floats
from scorecard.errors import DataError, listed

_SURE_DIGITS = 4
_ROUNDING = 1e-3
_FINEST_STEP = 1e-4
_NEAR_ROWS = 200
# Groups of one or two loans prove nothing, so the search goes on below this many of them.
_MOST_GROUPS = 10


class _Evidence(NamedTuple):
    """Both count powers of ten."""

    digits: float  # those after the first to which numbers are sums, less one for each number that is none
    lead: float  # by which a sum exceeds the largest of its terms


def ends_with_total(rows: pd.DataFrame, columns: Sequence[Floats]) -> bool:
    """Whether the last row sums all others in the `columns` of numbers. Subtotals are refused.

    They are not left out, since one that follows a single loan cannot be told from a repeated loan.
    """
    if len(rows) < 3 or not columns:
        return False
    largest = [np.fmax.reduce(column) for column in columns]
    last = len(rows) - 1
    order = range(len(rows))
    with np.errstate(all="ignore"):
        if found := _first_sum(rows, order, columns, largest):
            start, row = found
            if (start, row) == (0, last):
                return True
            raise _subtotal(rows, row, range(start, row))
        # A report may also put each sum above its group.
        if found := _first_sum(rows, order[::-1], [column[::-1] for column in columns], largest):
            start, row = found
            raise _subtotal(rows, last - row, range(last - row + 1, last - start + 1))
        return _calls_itself_total(rows, columns)


def _first_sum(
    rows: pd.DataFrame, order: range, columns: Sequence[Floats], largest: list[float]
) -> tuple[int, int] | None:
    """The start of the first group that surely ends with a row of its sums, and that row.

    The `columns` have the rows in that `order`. To reverse the frame itself would copy all its text.
    """
    start, earlier_digits = 0, 0.0
    for _ in range(_MOST_GROUPS):
        found = {row: _evidence(columns, start, row) for row in _candidates(columns, largest, start)}
        ends = [row for row in found if found[row].digits >= 0]
        if not ends:
            break
        for row in ends:
            # A row of sums seldom fills every cell that its loans do.
            near = order[start : row + 1][-_NEAR_ROWS - 1 :]
            low, high = sorted([near[0], near[-1]])
            is_gap = rows.iloc[low : high + 1].isna().to_numpy()[:: order.step]
            has_gap = (is_gap[-1] & ~is_gap[:-1].any(axis=0)).any()
            if found[row].lead > 0 and earlier_digits + sum(found[row]) + has_gap >= _SURE_DIGITS:
                return start, row
        start, earlier_digits = ends[0] + 1, earlier_digits + found[ends[0]].digits
    return None


def _adds_up(sums: Floats | float, stated: Floats | float) -> Flags:
    return np.asarray(np.abs(sums - stated) < _ROUNDING * np.abs(stated))


def _candidates(columns: Sequence[Floats], largest: Sequence[float], start: int) -> list[int]:
    """The rows that may sum those from `start` on. Few columns need to be read beyond the nearest rows."""
    far = start + _NEAR_ROWS
    near = np.nan_to_num(np.column_stack([column[start:far] for column in columns]).astype(np.float64))
    adding = _adds_up(near.cumsum(axis=0) - near, near).sum(axis=1)
    found = {start + int(row) for row in np.flatnonzero(3 * adding > np.count_nonzero(near, axis=1))}
    for column, most, least_sum in zip(columns, largest, np.abs(near).sum(axis=0)):
        if most >= least_sum and len(column) > far:
            for row in far + int(np.argmax(column[far:] >= least_sum)), len(column) - 1:
                if _adds_up(np.nansum(column[start:row]), column[row]):
                    found.add(row)
    return sorted(found)


def _evidence(columns: Sequence[Floats], start: int, row: int) -> _Evidence:
    digits, misses, lead = {}, 0, 0.0
    for column in columns:
        above, size = np.nan_to_num(column[start:row]), abs(column[row])
        if _adds_up(above.sum(), column[row]):
            step = np.gcd.reduce(np.rint(above / _FINEST_STEP).astype(np.int64)) * _FINEST_STEP
            agreement = size / max(abs(above.sum() - column[row]), step, _FINEST_STEP)
            agreement *= size / np.abs(above).sum()  # Terms that cancel keep coming back to any number.
            own_lead = math.log10(size / np.abs(above).max())
            # Copies and fixed multiples of a column have its lead, and count once. A lone term has no lead.
            digits[round(own_lead, 4) or size] = max(math.log10(agreement) - 1, 0)
            lead = max(lead, own_lead)
        elif size > 0:
            misses += 1
    return _Evidence(sum(digits.values()) - misses, lead)


def _subtotal(rows: pd.DataFrame, row: int, group: range) -> DataError:
    return DataError(
        f"Row {row + 1:,} of the data ({listed(map(str, rows.iloc[row].dropna()), 4)}) is the sum of rows "
        f"{group.start + 1:,} to {group.stop:,}, so it is no loan. Delete the subtotals."
    )


def _calls_itself_total(rows: pd.DataFrame, columns: Sequence[Floats]) -> bool:
    """Whether the last row is a total by its own word, where it has too few digits to prove that."""
    labels = rows.iloc[:, 0]
    label = labels.iloc[-1]
    if str(label).strip(" :").lower() != "total" or (labels == label).sum() > 1:
        return False
    adds_up = [_adds_up(np.nansum(column[:-1]), column[-1]) for column in columns if abs(column[-1]) > 0]
    if adds_up and not any(adds_up):
        raise DataError(
            f"The last row starts with {label!r}, but is not the sum of the rows above. Delete it."
        )
    return any(adds_up)
