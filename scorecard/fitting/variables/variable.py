"""A candidate with its bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.binning.bins import Binning, Trend
from scorecard.binning.joins import join
from scorecard.binning.woe import information_value, weight_of_evidence
from scorecard.blocks.arrays import Flags, Floats, Integers
from scorecard.blocks.tally import Tally
from scorecard.card.recipe import Recipe
from scorecard.fitting.rows.coding import Key, SlopeRange
from scorecard.fitting.variables.classes import Classes, ordinary_count


@dataclass(frozen=True, eq=False)
class Variable:
    """Manual bins may cut through classes, so they have codes of their own. `slope` makes bin 0 a slope."""

    classes: Classes
    binning: Binning
    bin_of_class: Integers
    tally: Tally
    is_manual: bool = False
    slope: SlopeRange | None = None

    @classmethod
    def of(
        cls, classes: Classes, binning: Binning, recipe: Recipe, slope: SlopeRange | None = None
    ) -> "Variable":
        """From bins that are unions of classes, with gaps and codes joined as the recipe says."""
        binning = join(binning, recipe.join.get(classes.name, {}))
        bin_of_class = classes.bin_of_class(binning)
        tally = classes.tally.grouped(bin_of_class, len(binning.bins))
        return cls(classes, binning, bin_of_class, tally, slope=slope)

    @classmethod
    def joining(cls, classes: Classes, bin_of_ordinary: Integers, trend: Trend, recipe: Recipe) -> "Variable":
        """From each ordinary class's bin. The bins are numbered from zero without a gap."""
        binning = classes.joined(bin_of_ordinary, trend)
        if classes.name in recipe.join or not classes.ordinary:
            return cls.of(classes, binning, recipe)
        bins = len(binning.bins)
        bin_of_class = np.append(bin_of_ordinary, np.arange(bins - len(classes) + classes.ordinary, bins))
        return cls(classes, binning, bin_of_class, classes.tally.grouped(bin_of_class, bins))

    @property
    def name(self) -> str:
        return self.binning.name

    @property
    def key(self) -> Key:
        return Key(self.name, "bins" if self.is_manual else "classes")

    @property
    def bin_of_code(self) -> Integers:
        return (np.arange(len(self.tally)) if self.is_manual else self.bin_of_class).astype(np.uint16)

    @cached_property
    def woe(self) -> Floats:
        return weight_of_evidence(self.tally)

    @cached_property
    def iv(self) -> float:
        return information_value(self.tally)

    @cached_property
    def filled(self) -> Flags:
        return self.tally.count > 0

    @cached_property
    def ordinary(self) -> int:
        return ordinary_count(self.binning, self.tally)

    @cached_property
    def splits_a_class(self) -> bool:
        by_class = np.bincount(self.bin_of_class, self.classes.tally.rows, len(self.tally))
        return not np.array_equal(by_class, self.tally.rows)

    @cached_property
    def varies(self) -> bool:
        return self.slope is not None or bool(self.filled.sum() > 1)

    def mean_by_bin(self, per_class: Floats, weight: Floats) -> Floats:
        """Zero for a bin that holds no whole class."""
        bins = len(self.tally)
        total = np.bincount(self.bin_of_class, weight, bins)
        return np.bincount(self.bin_of_class, weight * per_class, bins) / np.where(total > 0, total, np.inf)

    def regrouped(self, bin_of_bin: Integers, recipe: Recipe) -> "Variable":
        """With the ordinary bins joined so."""
        bin_of_ordinary = bin_of_bin[self.bin_of_class[: self.classes.ordinary]]
        return Variable.joining(self.classes, bin_of_ordinary, self.binning.trend, recipe)
