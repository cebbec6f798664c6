"""The sheets that the workbook's formulas read to find a bin: Bins and Values."""

from decimal import ROUND_CEILING, Context, Decimal
from typing import Any, NamedTuple

from scorecard.export.lookups import Branch, Lookup, Lookups
from scorecard.export.matching import small_spellings

Row = list[Any]

BIN_HEADERS = [
    *("variable", "bin", "from", "points", "log_odds", "points_per_unit", "log_odds_per_unit", "centre"),
    *("baseline", "gap_group", "reason"),
]
VALUE_HEADERS = ["variable", "value", "bin_row"]
FIRST_ROW = 2
SURE_DIGITS = 14
"""Spreadsheets may take numbers for equal that differ only after this many digits."""


class Located(NamedTuple):
    """Where a lookup is: a row of Bins per branch from `first_bin` on, and its `value_rows` of Values."""

    lookup: Lookup
    first_bin: int
    value_rows: range

    def row_of(self, branch: Branch) -> int:
        return self.first_bin + self.lookup.branches.index(branch)


class LookupTables:
    """The rows of Bins and of Values, and the place in them of the card's `variables` and `rules`."""

    def __init__(self, lookups: Lookups) -> None:
        self.bins: list[Row] = []
        self.values: list[Row] = []
        self._groups = list(dict.fromkeys(["", *(lookup.gap_group for lookup in lookups.variables)]))
        self.variables = list(map(self._add, lookups.variables))
        self.rules = list(map(self._add, lookups.rules))

    def _add(self, lookup: Lookup) -> Located:
        first_bin, first_value = FIRST_ROW + len(self.bins), FIRST_ROW + len(self.values)
        low = None
        for row, branch in enumerate(lookup.branches, start=first_bin):
            slope = branch.slope
            effect = ["refused", "refused"] if branch.points is None else [branch.points, branch.log_odds]
            line = [slope.points, slope.log_odds, slope.centre] if slope else [None, None, None]
            group_number = self._groups.index(branch.gap_group)  # Zero for a reason that stands alone.
            reason = [lookup.baseline, group_number, branch.reason.text] if branch.reason else []
            self.bins.append([lookup.name, branch.words, low, *effect, *line, *reason])
            self.values += [
                [lookup.name, value, row] for value in (*small_spellings(branch.keys), *branch.numbers)
            ]
            if branch.test == "below":
                low = _typable(branch.cut)
        return Located(lookup, first_bin, range(first_value, FIRST_ROW + len(self.values)))


def _typable(cut: float) -> float:
    """A longer cut is rounded up, which divides numbers of up to SURE_DIGITS digits as the cut does."""
    return float(Context(SURE_DIGITS, ROUND_CEILING).plus(Decimal(repr(float(cut)))))
