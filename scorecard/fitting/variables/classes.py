"""A candidate's fine classes, which are chosen without the target. Searched bins are unions of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.binning.bins import Binning, Trend
from scorecard.binning.fine import fine_cuts
from scorecard.binning.values import NumberValues, Values
from scorecard.binning.woe import prior_rows
from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.tally import Tally
from scorecard.fitting.variables.bases import Basis, basis_of, probe_of

FEW_LEVELS, MOST_LEVELS = 60, 1000
"""Between these many categories, those too small for their own bad rate to count share a class."""
_LEAST_SAY = 0.1
_MOST_ORDERED = 48


def ordinary_count(binning: Binning, tally: Tally) -> int:
    """How many ranges or groups lead the bins. A column of gaps and codes alone has none."""
    count = sum(bin.kind in ("range", "category") for bin in binning.bins)
    return count if tally.rows[:count].any() else 0


@dataclass(frozen=True, eq=False)
class Classes:
    """The first `ordinary` classes are ranges or categories. Codes, gaps and the unseen follow."""

    values: Values
    binning: Binning
    class_of_value: Integers
    tally: Tally
    ordinary: int

    @classmethod
    def of(cls, values: Values) -> "Classes":
        if isinstance(values, NumberValues):
            binning = values.binning(fine_cuts(values.histogram))
        else:
            levels = values.tally[values.is_ordinary]
            classes = _ordered_classes(levels.rows) if values.kind == "ordered" else _nominal_classes(levels)
            binning = values.binning(values.groups(classes))
        class_of_value = values.bin_of_value(binning)
        tally = values.tally.grouped(class_of_value, len(binning.bins))
        return cls(values, binning, class_of_value, tally, ordinary_count(binning, tally))

    @property
    def name(self) -> str:
        return self.binning.name

    @property
    def has_order(self) -> bool:
        return self.values.kind != "nominal"

    def __len__(self) -> int:
        return len(self.tally)

    @cached_property
    def apart(self) -> Integers:
        """The codes and gaps that hold rows."""
        return self.ordinary + np.flatnonzero(self.tally.rows[self.ordinary :])

    @cached_property
    def rows(self) -> float:
        return float(self.tally.rows.sum())

    @cached_property
    def probe(self) -> Floats:
        return probe_of(self.tally, self.ordinary, self.apart, self.has_order)

    @cached_property
    def basis(self) -> Basis:
        return basis_of(self.tally, self.ordinary, self.apart, self.has_order)

    def joined(self, bin_of_ordinary: Integers, trend: Trend = "none", searched: bool = True) -> Binning:
        """The bins that put each ordinary class in the bin of that number."""
        searched = searched and self.ordinary > 2
        if isinstance(self.values, NumberValues):
            cuts = [self.binning.cuts[step] for step in np.flatnonzero(np.diff(bin_of_ordinary))]
            return self.values.binning(cuts, trend, searched)
        bin_of_level = bin_of_ordinary[self.class_of_value[self.values.is_ordinary]]
        return self.values.binning(self.values.groups(bin_of_level), trend, searched)

    def others_in_worst(self, bin_of_ordinary: Integers, risk: Floats) -> Integers:
        """With the unlisted categories moved to the bin of the riskiest class."""
        moved = bin_of_ordinary.copy()
        if self.binning.other_index < self.ordinary:
            moved[self.binning.other_index] = bin_of_ordinary[risk[: self.ordinary].argmax()]
        return np.unique(moved, return_inverse=True)[1]

    def bin_of_class(self, binning: Binning) -> Integers:
        """Where a cut runs through a class, the bin that holds most of its rows."""
        bins = len(binning.bins)
        pairs = self.class_of_value.astype(np.intp) * bins + self.values.bin_of_value(binning)
        rows = np.bincount(pairs, self.values.tally.rows, len(self) * bins).reshape(-1, bins)
        return np.where(rows.any(axis=1), rows.argmax(axis=1), binning.unseen_index)


def _ordered_classes(rows: Floats) -> Integers:
    if len(rows) > _MOST_ORDERED:
        middle = (np.cumsum(rows) - rows / 2) / rows.sum()
        return np.asarray(middle * (_MOST_ORDERED - 1e-9), dtype=np.intp)
    # A stated level without rows goes with the one before it.
    return np.asarray(np.maximum(np.cumsum(rows > 0) - 1, 0))


def _nominal_classes(levels: Tally) -> Integers:
    position = np.arange(len(levels))
    if len(levels) <= FEW_LEVELS:
        return position
    goods, bads = levels.evidence()
    rank = np.argsort(np.argsort(-levels.rows, kind="stable"))
    has_a_say = (goods + bads >= _LEAST_SAY * prior_rows(goods, bads)) & (rank < MOST_LEVELS)
    return np.where((rank < FEW_LEVELS) | has_a_say, position, len(levels))
