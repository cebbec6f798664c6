"""Where a chart's values fall and how its axes are labelled, whether a browser or matplotlib draws it."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len

from scorecard.blocks.arrays import Floats

Tone = Literal["safe", "risk", "ink", "muted", "neutral"]
"""A colour by its job. A house style chooses the colour itself."""
Spell = Callable[[float], str]
_MARGIN = 0.04
_LONGEST_NAME = 10


def shortened(text: str, length: int) -> str:
    """One line of at most `length` characters. The middle goes, as long names differ at their ends."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    kept = max(length - 1, 0)
    tail = kept * 2 // 5
    return line[: kept - tail].rstrip() + "…" + line[len(line) - tail :].lstrip()


def short_name(name: str) -> str:
    """For a tick or a narrow column. A Chinese character is as wide as two letters."""
    attempts = (shortened(name, length) for length in range(_LONGEST_NAME, 0, -1))
    return next(attempt for attempt in attempts if cell_len(attempt) <= _LONGEST_NAME)


class Extent(NamedTuple):
    """The values at the two ends of an axis, and the label at each of its ticks."""

    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def at(self, values: ArrayLike) -> Floats:
        """From 0 at the low end to 1 at the high end. Values beyond an end stop there."""
        clipped = np.clip(np.asarray(values, float), self.low, self.high)
        if self.log:
            return np.asarray(np.log(clipped / self.low) / math.log(self.high / self.low))
        return np.asarray((clipped - self.low) / (self.high - self.low))


def finite(parts: Iterable[ArrayLike | None]) -> Floats:
    values = np.concatenate([[], *(np.ravel(np.asarray(part, float)) for part in parts if part is not None)])
    return np.asarray(values[np.isfinite(values)])


def with_margins(values: Floats) -> tuple[float, float]:
    """A little beyond the lowest and the highest."""
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    margin = _MARGIN * (high - low) or _MARGIN * abs(high) or 0.5
    return low - margin, high + margin


def round_values(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that cut the range into at most `most` parts."""
    least = max((high - low) / most, 1 if whole else 0)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)
    return [step * index for index in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def round_ratios(low: float, high: float) -> list[float]:
    """The finest series of round ratios that has at most five in the range."""
    powers = 10.0 ** np.arange(-4, 5)
    series: list[Iterable[float]] = [
        [0.5, 0.67, 0.8, 1, 1.25, 1.5, 2],
        *(np.outer(powers, digits).ravel() for digits in ([1, 2, 5], [1, 3])),
        powers,
        powers[::2],
    ]
    inside = ([ratio for ratio in ratios if low <= ratio <= high] for ratios in series)
    return next(ratios for ratios in inside if len(ratios) <= 5)


def name_ticks(names: Sequence[str], room: int) -> dict[float, str]:
    """Evenly spaced names that fit into `room` characters. The last is always among them."""
    shown = [short_name(name) for name in names]
    step = math.ceil(len(shown) * (max(map(cell_len, shown)) + 2) / room)
    return {position: shown[position] for position in range((len(shown) - 1) % step, len(shown), step)}
