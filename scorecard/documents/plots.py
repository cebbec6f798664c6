"""Plots of lines and dots on two axes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Literal

from msgspec import Struct
from numpy.typing import ArrayLike

from scorecard.documents.elements import Element
from scorecard.documents.scales import Extent, Spell, Tone, finite, name_ticks, round_values, with_margins
from scorecard.text import percent_tick

_SERIES = ("safe", "ink", "third", "fourth", "fifth", "risk")
_DASHES = 4


class Line(Struct, frozen=True):
    """A series of a plot. One without a `name` is not in the legend.

    A `guide` is thin and grey, `marked` is a line through dots, and `low` and `high` give dots intervals.
    Named lines take the palette's colours in turn, unless they have a `tone`.
    """

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: Literal["line", "marked", "dots", "guide"] = "line"
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    tone: Tone | None = None


class Axis(Struct, frozen=True):
    """Without `low` or `high` that end follows the data. `names` label the positions 0, 1, and so on."""

    title: str
    tick: Spell = "{:g}".format
    low: float | None = None
    high: float | None = None
    names: Sequence[str] = ()
    whole: bool = False

    def extent(self, parts: Iterable[ArrayLike | None], room: int) -> Extent:
        if self.names:
            return Extent(-0.5, len(self.names) - 0.5, name_ticks(self.names, room))
        low, high = with_margins(finite([*parts, self.low, self.high]))
        low = low if self.low is None else self.low
        high = high if self.high is None or not self.high > low else self.high
        return Extent(low, high, {tick: self.tick(tick) for tick in round_values(low, high, 6, self.whole)})


def share_axis(title: str) -> Axis:
    return Axis(title, percent_tick, low=0, high=1)


class Plot(Element, frozen=True):
    """The title of `y` heads the plot. `description` says in words what it shows."""

    x: Axis
    y: Axis
    lines: Sequence[Line]
    description: str
    caption: str = ""
    wide: bool = False

    def extents(self, room: int) -> tuple[Extent, Extent]:
        """`room` is the number of characters that fit side by side under the plot."""
        heights = (part for line in self.lines for part in (line.y, line.low, line.high))
        return self.x.extent((line.x for line in self.lines), room), self.y.extent(heights, room)

    def styled_lines(self) -> Iterator[tuple[Line, str, int]]:
        """Each line with its colour and the number of its dash, which tells lines apart in grey print."""
        series = enumerate(cycle(_SERIES))
        for line in self.lines:
            if line.style == "guide":
                yield line, line.tone or "neutral", 0
            elif line.tone or not line.name:
                yield line, line.tone or _SERIES[0], 0
            else:
                number, tone = next(series)
                yield line, tone, number % _DASHES
