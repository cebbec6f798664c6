"""A document as data: sections of sentences, tables and charts, which HTML and Word only lay out.

All text is plain text. Whatever lays it out escapes it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

Tone = Literal["safe", "risk", "ink", "muted", "neutral"]
"""A colour by its job. A house style chooses the colour itself."""
Spell = Callable[[float], str]


@dataclass(frozen=True)
class Span:
    """Words that stand out. `link` is "#anchor" or a web address."""

    text: str
    style: Literal["plain", "strong", "emphasis", "code", "aside", "warning"] = "strong"
    link: str = ""


Text = str | Span | Sequence[str | Span]


def spans(text: Text) -> list[Span]:
    parts = [text] if isinstance(text, str | Span) else text
    return [Span(part, "plain") if isinstance(part, str) else part for part in parts if part]


def bare(text: Text) -> str:
    """The words without their styles."""
    return "".join(span.text for span in spans(text))


@dataclass(frozen=True)
class Heading:
    """A heading inside a section. A `listed` one is also in the contents."""

    text: str
    anchor: str = ""
    aside: str = ""
    listed: bool = False


@dataclass(frozen=True)
class Paragraph:
    """A `placeholder` marks where a person must write, and `code` keeps its line breaks."""

    text: Text
    style: Literal["body", "lead", "note", "placeholder", "code"] = "body"


@dataclass(frozen=True)
class Callout:
    """A sentence in a box, coloured by a finding's severity."""

    text: Text
    severity: str = ""


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]
    numbered: bool = False


@dataclass(frozen=True)
class Flag:
    """A finding, under the word for its severity."""

    severity: str
    word: str
    text: Text
    advice: Text


@dataclass(frozen=True)
class Flags:
    flags: Sequence[Flag]


@dataclass(frozen=True)
class KeyFigure:
    name: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class KeyFigures:
    figures: Sequence[KeyFigure]


@dataclass(frozen=True)
class Facts:
    """Terms, each with its text."""

    facts: Mapping[str, Text]


@dataclass(frozen=True)
class Bars:
    """A bar in each row. Without a `tone`, one that runs to the right is risk and one to the left is safe."""

    ends: ArrayLike
    starts: ArrayLike = 0.0
    tone: Tone | Sequence[Tone] | None = None


@dataclass(frozen=True)
class Dots:
    """A dot in each row, with its interval. Without a `tone`, one right of the column's zero is risk."""

    values: ArrayLike
    low: ArrayLike = float("nan")
    high: ArrayLike = float("nan")
    tone: Tone | Sequence[Tone] | None = None


@dataclass(frozen=True)
class Column:
    """Figures, or `words`. In a ladder, `marks` are drawn beside them on one scale; NaN leaves a row empty.

    `zero` is where the scale has its line, and `tick` spells its axis, if it has one. On a `log` scale,
    zero is a positive number such as 1. `shades`, from 0 to 1, colour the cells of a heat map.
    """

    heading: str
    cells: Sequence[Text]
    _: KW_ONLY
    words: bool = False
    marks: Sequence[Bars | Dots] = ()
    zero: float = 0.0
    tick: Spell | None = None
    log: bool = False
    shades: Sequence[float] = ()


def column(heading: str, values: Iterable[Any], spell: Callable[[Any], Text] = str, **options: Any) -> Column:
    """A column of the values, each spelled."""
    return Column(heading, [spell(value) for value in values], **options)


@dataclass(frozen=True)
class Table:
    """The first column names the rows. `strong` holds the positions of the rows that stand out."""

    columns: Sequence[Column]
    _: KW_ONLY
    caption: str = ""
    strong: Collection[int] = ()
    anchor: str = ""
    style: Literal["plain", "heat", "form"] = "plain"

    @property
    def height(self) -> int:
        return len(self.columns[0].cells)


@dataclass(frozen=True)
class Ladder(Table):
    """A chart with a labelled row per item: a table with marks in HTML, and a picture in Word.

    In Word, one that is `tabulated` is followed by its figures as a table.
    """

    _: KW_ONLY
    title: str
    tabulated: bool = False


@dataclass(frozen=True)
class Line:
    """A series of a plot. One without a `name` is not in the legend.

    A `guide` is thin and grey, `marked` is a line through dots, and `low` and `high` give dots intervals.
    Named lines take the palette's colours in turn, unless they have a `tone`.
    """

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: Literal["line", "marked", "dots", "guide"] = "line"
    _: KW_ONLY
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    tone: Tone | None = None


@dataclass(frozen=True)
class Axis:
    """Without `low` or `high` that end follows the data. `names` label the positions 0, 1, and so on."""

    title: str
    tick: Spell = "{:g}".format
    _: KW_ONLY
    low: float | None = None
    high: float | None = None
    names: Sequence[str] = ()
    whole: bool = False


@dataclass(frozen=True)
class Plot:
    """The title of `y` heads the plot. `description` says in words what it shows."""

    x: Axis
    y: Axis
    lines: Sequence[Line]
    _: KW_ONLY
    description: str
    caption: str = ""
    wide: bool = False
    anchor: str = ""


@dataclass(frozen=True)
class Beside:
    """Elements side by side, as far as there is room."""

    elements: Sequence["Element"]


@dataclass(frozen=True)
class Live:
    """A part that only a browser can show: a template, with its variables."""

    template: str
    variables: Mapping[str, Any]


Element = Heading | Paragraph | Callout | Items | Flags | KeyFigures | Facts | Table | Plot | Beside | Live


@dataclass(frozen=True)
class Section:
    """`key` is its anchor and the name of its template."""

    key: str
    heading: str
    elements: Sequence[Element]
    _: KW_ONLY
    appendix: bool = False
    commentary: Sequence[Element] = ()


@dataclass(frozen=True)
class Document:
    """`kind` names its template, `kicker` stands above the title, and `footer` is on every page in Word."""

    kind: str
    kicker: str
    title: str
    sections: Sequence[Section]
    footer: str = ""
