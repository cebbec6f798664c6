"""Rows of sums among the loans.

If a column has sums, its largest number is one, and the rows next to it add up to it. Small, round and
repeated numbers also add up by chance, so the signs are counted in digits: each makes chance ten times rarer.
"""

import math
from collections.abc import Iterator, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats
from scorecard.errors import DataError, listed

_SURE_DIGITS = 4.5
_LAYOUT_DIGITS = 4
"""The most that a row's gaps and its label count for, so that they prove nothing without the arithmetic."""
_USUALLY = 0.8
_ROUNDING = 1e-3
_FINEST_STEP = 1e-4
_LEVELS = (1, 2, 3)
_NEAR_ROWS = 64
_CANCELLING_ROWS = 10_000
"""Among more rows, even terms of both signs leave a sum that is larger than any of them."""
_MOST_COLUMNS = 60
_MOST_CLAIMS = 10


class _Claim(NamedTuple):
    """That `row` sums the `group`, in which lower sums repeat each loan so that it counts `times`."""

    row: int
    group: range
    times: int

    @classmethod
    def of_last_row(cls, rows: int) -> "_Claim":
        return cls(rows - 1, range(rows - 1), 1)

    def terms(self, column: Floats) -> Floats:
        terms = column[self.group.start : self.group.stop]
        return terms[np.abs(terms) > 0]

    def digits(self, column: Floats) -> float:
        """How closely the terms give the row's number, against the size of a term. A miss is -1."""
        terms, stated = self.terms(column), column[self.row]
        miss = abs(terms.sum() / self.times - stated)
        if not miss <= _ROUNDING * abs(stated):
            return -1 if np.isfinite(stated) else 0
        # One term alone explains a repeated row, a code, a serial number or a running balance.
        rest = abs(abs(stated) - np.abs(terms).max(initial=0))
        if not rest or not stated:
            return 0
        step = np.gcd.reduce(np.rint(terms / _FINEST_STEP).astype(np.int64)) * _FINEST_STEP
        agreement = min(rest / miss, abs(stated) / max(step, _FINEST_STEP))
        agreement *= abs(terms.sum()) / np.abs(terms).sum()  # Terms that cancel keep coming back to any sum.
        if self.group.start > 0 and self.group.stop < len(column):
            agreement /= len(terms)  # Any other length might have fitted.
        return max(math.log10(agreement), 0)


def ends_with_total(rows: pd.DataFrame, columns: Sequence[Floats]) -> bool:
    """Whether the last row sums all others in the `columns` of numbers. Subtotals are refused.

    They are not left out, since one that follows a single loan cannot be told from a repeated loan.
    """
    if len(rows) < 3:
        return False
    with np.errstate(all="ignore"):
        columns = _largest(columns)
        found = [(claim.digits(column), claim) for column in columns for claim in _claims(column)]
        best = nlargest(_MOST_CLAIMS, found, key=itemgetter(0))
        for claim in dict.fromkeys(claim for digits, claim in best if digits > 0):
            wanting = _SURE_DIGITS - _arithmetic_digits(claim, columns)
            if wanting > _LAYOUT_DIGITS or wanting > _layout_digits(claim, rows, columns):
                continue
            if claim == _Claim.of_last_row(len(rows)):
                return True
            raise DataError(
                f"Row {claim.row + 1:,} of the data ({listed(map(str, rows.iloc[claim.row].dropna()), 4)}) "
                f"sums rows {claim.group.start + 1:,} to {claim.group.stop:,}, so it is no loan. "
                "Delete the subtotals. If it is a loan after all, sort the rows another way."
            )
    return _calls_itself_total(rows, columns)


def _largest(columns: Sequence[Floats]) -> Sequence[Floats]:
    """Of many columns, those with the largest numbers."""
    if len(columns) <= _MOST_COLUMNS:
        return columns
    return nlargest(_MOST_COLUMNS, columns, key=_peak_size)


def _peak_size(column: Floats) -> float:
    return float(np.fmax(np.fmax.reduce(column, initial=0), -np.fmin.reduce(column, initial=0)))


def _claims(column: Floats) -> Iterator[_Claim]:
    """The runs of rows, above and below the largest number, that add up to it."""
    if len(column) <= _CANCELLING_ROWS:
        yield _Claim.of_last_row(len(column))
    size = column.dtype.type(_peak_size(column))
    if not 0 < size < np.inf:
        return
    is_peak = column == size
    row = int((is_peak if is_peak.any() else column == -size).argmax())
    for length, times in _runs(column[:row][::-1], column[row]):
        yield _Claim(row, range(row - length, row), times)
    for length, times in _runs(column[row + 1 :], column[row]):
        yield _Claim(row, range(row + 1, row + 1 + length), times)


def _runs(terms: Floats, total: float) -> Iterator[tuple[int, int]]:
    """How many of the first terms give the total, and how many times. Few are read where few exceed it."""
    sums = np.nancumsum(terms[:_NEAR_ROWS]) / total
    while len(sums) < len(terms) and sums[-1] <= _LEVELS[-1] + 1:
        sums = np.nancumsum(terms[: len(sums) * _NEAR_ROWS]) / total
    for times in _LEVELS if len(sums) > 1 else ():
        misses = np.abs(sums[::-1] / times - 1)
        unused = 0 if misses[0] <= _ROUNDING else int(misses.argmin())
        if misses[unused] <= _ROUNDING:
            yield len(sums) - unused, times


def _arithmetic_digits(claim: _Claim, columns: Sequence[Floats]) -> float:
    digits, misses = {}, 0
    for column in columns:
        if (own := claim.digits(column)) > 0:
            # Copies and fixed multiples of a column have the same shares, and count once.
            digits[round(np.abs(claim.terms(column)).max() / column[claim.row], 4)] = own
        misses += own < 0
    return sum(digits.values()) - misses if digits else -math.inf


def _layout_digits(claim: _Claim, rows: pd.DataFrame, columns: Sequence[Floats]) -> float:
    """A row of sums may say what it is, and seldom fills every cell that most of its loans do.

    Loans have gaps too. So these count only if all rows that have them add up to all the other rows.
    """
    own, group = rows.iloc[claim.row], rows.iloc[claim.group.start : claim.group.stop][:_NEAR_ROWS]
    if "total" in str(own.iloc[0]).lower() and own.iloc[0] not in group.iloc[:, 0].mode().tolist():
        return _LAYOUT_DIGITS
    is_usually_filled = group.notna().to_numpy().mean(axis=0) * claim.times >= _USUALLY
    gaps = np.flatnonzero(own.isna() & is_usually_filled)
    is_alike = rows.iloc[:, gaps].isna().all(axis=1).to_numpy()
    summed = (column for column in columns if claim.digits(column) > 0)
    ratios = [np.nansum(column[is_alike]) / np.nansum(column[~is_alike]) for column in summed]
    adds_up = np.isclose(np.c_[ratios], _LEVELS, _ROUNDING).any()
    return min(len(gaps), _LAYOUT_DIGITS) if adds_up else 0


def _calls_itself_total(rows: pd.DataFrame, columns: Sequence[Floats]) -> bool:
    """Whether the last row is a total by its own word, where it has too few digits to prove that."""
    labels = rows.iloc[:, 0]
    label = labels.iloc[-1]
    if str(label).strip(" :").lower() != "total" or (labels == label).sum() > 1:
        return False
    claim = _Claim.of_last_row(len(rows))
    adds_up = [claim.digits(column) >= 0 for column in columns if abs(column[-1]) > 0]
    if adds_up and not any(adds_up):
        raise DataError(
            f"The last row starts with {label!r}, but is not the sum of the rows above. Delete it."
        )
    return any(adds_up)
