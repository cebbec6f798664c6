"""How far a number lies from those of the fit, on the scale of the variable's own spread.

A *step* is the factor from the median size to the 99th percentile, or to the 1st. So an age is far out at
twice the oldest, and a debt only at many times the largest.
"""

import math
from dataclasses import dataclass

import numpy as np

from scorecard.binning.bins import Binning
from scorecard.blocks.arrays import Flags, Floats, Integers, Numbers
from scorecard.data.columns import as_printed

_LEAST_STEP = 2
UNUSUAL = 0.01
THINNING = UNUSUAL / 0.5
"""The first step leads from half of the applicants to a hundredth. Each further one is taken to do alike."""
_RARE_STEPS = math.log(0.025 / 0.5, THINNING)
"""From the median to the end of the central 95%."""
_SCALE_FACTOR = 30
"""Fractions given for percents lie inside the fitted range, but at a hundredth of the usual size."""


def code_numbers(binning: Binning) -> tuple[float, ...]:
    """The special codes as they come out of parsing."""
    stand_ins = binning.rule.stand_ins.values() if binning.rule else ()
    return (*(code for code in binning.lookup if not isinstance(code, str)), *stand_ins)


def scale_limits(binning: Binning) -> tuple[float, float]:
    """Sizes beyond these are off scale: they were rare in fitting, and are far from its median."""
    if not binning.typical or not binning.usual_sizes:
        return 0.0, math.inf
    down, up = (max(step**_RARE_STEPS, _SCALE_FACTOR) for step in _steps(binning))
    return binning.typical / down, binning.typical * up


def is_distant(binning: Binning, sizes: Floats) -> Flags:
    """Whether each size is as far from the median as a change of units takes it, rare in fitting or not."""
    typical = binning.typical or math.nan
    return (sizes > 0) & ((sizes < typical / _SCALE_FACTOR) | (sizes > typical * _SCALE_FACTOR))


def _steps(binning: Binning) -> tuple[float, float]:
    """Down and up."""
    typical = binning.typical or 1.0
    small, large = binning.usual_sizes or (typical, typical)
    return max(typical / small, _LEAST_STEP), max(large / typical, _LEAST_STEP)


def steps_beyond(binning: Binning, sizes: Floats, small: float, large: float) -> Floats:
    """The steps by which each size lies under `small` or over `large`. Zero has none."""
    down, up = np.log(_steps(binning))
    with np.errstate(all="ignore"):
        steps = np.fmax(np.log(small / sizes) / down, np.log(sizes / large) / up)
    return np.where(sizes > 0, steps.clip(0), 0)


def fitted_sizes(binning: Binning) -> tuple[float, float]:
    """The least and the greatest size in the fitted range."""
    low, high = binning.fitted_range or (-math.inf, math.inf)
    return max(low, -high, 0), max(high, -low)


@dataclass(frozen=True, slots=True)
class Reach:
    """A number is far out if it lies under `low` or over `high`, a step outside the fitted range or with a
    sign that fitting never saw. So is a fraction under `tiny`, where fitting saw only whole numbers.
    Special codes and infinities are `exempt`."""

    low: float = -math.inf
    high: float = math.inf
    tiny: float = 0.0
    exempt: tuple[float, ...] = ()

    @classmethod
    def of(cls, binning: Binning, among_few: bool = False) -> "Reach":
        """Many honest rows hold a new record now and then. `among_few`, one that is off scale is far out."""
        if not binning.fitted_range:
            return cls()
        low, high = binning.fitted_range
        down, up = _steps(binning)
        least, greatest = fitted_sizes(binning)
        small, large = scale_limits(binning)
        nearest, furthest = least / down, greatest * up
        if among_few:
            nearest = max(nearest, min(least, small))
            furthest = min(furthest, max(greatest, large))
        return cls(
            -furthest if low < 0 else nearest,
            furthest if high > 0 else -nearest,
            small if binning.whole else 0.0,
            (-math.inf, math.inf, *code_numbers(binning)),
        )

    def misses(self, number: float) -> bool:
        is_far = number < self.low or number > self.high or (0 < number < self.tiny and number % 1 > 0)
        return is_far and number not in self.exempt

    def missed(self, numbers: Numbers) -> Integers:
        """The positions of the numbers that it `misses`."""
        is_suspect = (numbers < np.float64(self.low)) | (numbers > np.float64(self.high))
        if self.tiny > max(self.low, 0):
            is_suspect |= (numbers < np.float64(self.tiny)) & (numbers > np.floor(numbers))
        rows = np.flatnonzero(is_suspect)
        suspects = as_printed(numbers[rows])
        return rows[np.isin(suspects, [number for number in np.unique(suspects) if self.misses(number)])]
