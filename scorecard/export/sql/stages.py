"""A query as a chain of common table expressions, each of which reads the one before."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scorecard.errors import OptionError
from scorecard.export.naming import Names
from scorecard.export.sql import layout
from scorecard.export.sql.engines import Engine
from scorecard.export.sql.literals import comment, quoted, stored_name

_ONCE_NOTE = "This adds no row. It keeps the planner from repeating the work above wherever it is used."


class Field(NamedTuple):
    """A column that a stage makes, with a note above it."""

    name: str
    expression: str
    note: str = ""


Item = Field | Sequence[str]
"""A new column, or the quoted names of some that are kept."""


class Stages:
    """Starts from `table`, and makes up no name that is `taken`. Every stage calls its source `t`."""

    def __init__(self, engine: Engine, table: Sequence[str], taken: Iterable[str]) -> None:
        self.engine = engine
        self._names = Names(taken)
        self._titles = Names(table)
        self._source = ".".join(quoted(engine, part, is_column=False) for part in table)
        self._width = 0
        self._stages: list[str] = []

    def own_name(self, name: str) -> str:
        """A column of the query's own, quoted, as its readers would write it without quotation marks."""
        return quoted(self.engine, stored_name(self.engine, name))

    def new_name(self, wanted: str) -> str:
        return self.own_name(self._names.new(wanted))

    def add(self, title: str, items: Sequence[Item], once: bool = False) -> None:
        """Add a stage. `["*"]` keeps every column. With `once`, no later stage repeats its work."""
        # A LIMIT or a materialised stage would do that too, but keep the reader's filter from the index.
        way = self.engine.once if once else None
        if way == "series":
            items = [*items, Field(self.new_name("once"), "GENERATE_SERIES(1, 1)", _ONCE_NOTE)]
        self._count_columns(items)
        if way == "lateral":
            kept = [item for item in items if not isinstance(item, Field)]
            made = [item for item in items if isinstance(item, Field)]
            body = _select(kept, 2)
            body[-1] += ", made.*"
            body += [f"  FROM {self._source} t, LATERAL (", *_select(made, 4), "  ) made"]
        else:
            body = [*_select(items, 2), f"  FROM {self._source} t"]
        if way == "union":
            nothing = layout.commas(["NULL"] * self._width)
            body.append("  " + comment(_ONCE_NOTE))
            body += layout.lines(f"UNION ALL SELECT {nothing} {self.engine.no_rows}", 2)
        self._source = self._titles.new(title)
        self._stages.append("\n".join([f"{self._source} AS (", *body, ")"]))

    def finish(self, items: Sequence[Item]) -> str:
        """The whole query."""
        self._count_columns(items)
        stages = ", ".join(self._stages)
        return "\n".join([f"WITH {stages}", *_select(items, 0), f"FROM {self._source} t", ""])

    def _count_columns(self, items: Sequence[Item]) -> None:
        kept = [name for item in items if not isinstance(item, Field) for name in item]
        made = sum(isinstance(item, Field) for item in items)
        self._width = made + (self._width if "*" in kept else len(kept))
        if self._width > self.engine.most_columns:
            raise OptionError(
                f"The query needs {self._width:,} columns, and {self.engine.title} allows "
                f"{self.engine.most_columns:,}. Pass fewer through, or fit with max_variables=."
            )


def _select(items: Sequence[Item], indent: int) -> list[str]:
    listed = ["\n".join(_lines(item, indent + 2)) for item in items if item]
    return [" " * indent + "SELECT", ",\n".join(listed)]


def _lines(item: Item, indent: int) -> list[str]:
    if not isinstance(item, Field):
        # Qualified, because SQLite takes an unknown name in quotation marks for a text.
        return layout.lines(layout.commas(f"t.{name}" for name in item), indent)
    lines = layout.lines(item.expression, indent)
    lines[-1] += f" AS {item.name}"
    return [" " * indent + comment(line) for line in item.note.splitlines()] + lines
