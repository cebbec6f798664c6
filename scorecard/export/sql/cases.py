"""One variable or rule as a CASE: laid out like the points table, or in running text for other results."""

from collections.abc import Callable

from scorecard.card.feature import POINTS_LIMIT, Slope
from scorecard.export.branches import Branch
from scorecard.export.sql import layout, literals
from scorecard.export.sql.whens import When, Whens

Result = Callable[[Branch], str]
"""An expression for each branch that has a score."""

_ALIGNED_UP_TO = 70
_LARGEST = 1e100
"""Some engines raise an error where a product leaves the range of a double."""


class Case(Whens):
    """The CASE of a lookup's tests."""

    @property
    def may_refuse(self) -> bool:
        return any(_written(when, self._points) == "NULL" for when in (*self.tests, self.otherwise))

    def table(self, title: str) -> str:
        """The points, with a line per bin."""
        shown = [when for when in self.tests if not when.is_respelling]
        width = max((len(when.test) for when in shown if len(when.test) <= _ALIGNED_UP_TO), default=0)

        def line(start: str, when: When) -> list[str]:
            remark = f"  {literals.comment(when.words)}" if when.words else ""
            return layout.lines(f"{start} {_written(when, self._points):>4}{remark}", 2)

        lines = [f"CASE {literals.comment(title)}"]
        for when in shown:
            lines += line(f"WHEN {when.test:<{width}} THEN", when)
        if respelled := self.tests[len(shown) :]:
            again = [f"WHEN {when.test} THEN {_written(when, self._points)}" for when in respelled]
            lines.append("  " + literals.comment("The same in other spellings:"))
            lines += layout.lines(layout.BREAK.join(again), 2)
        lines += line("ELSE".ljust(len("WHEN  THEN") + width), self.otherwise)
        return layout.NEW_LINE.join([*lines, "END"])

    def by_tests(self, result: Result) -> str:
        """Another result, from the same tests."""
        choices = [(when.test, _written(when, result)) for when in self.tests]
        return layout.case(choices, _written(self.otherwise, result))

    def by_points(self, result: Result) -> str | None:
        """Another result from the column of points, if they settle it and that saves listing texts again."""
        if self.lookup.slope or (self.lookup.number_rule and not self.lookup.is_text):
            return None
        scored = [branch for branch in self.lookup.branches if branch.points is not None]
        pairs = list(dict.fromkeys((str(branch.points), result(branch)) for branch in scored))
        if len(dict(pairs)) < len(pairs):
            return None
        return layout.case([pair for pair in pairs if pair[1] != "NULL"], of=self.name)

    def shift(self, branch: Branch) -> str:
        constant = literals.double(self.engine, branch.log_odds)
        if branch.slope is None:
            return constant
        return f"{constant} + {self._sloped(branch.slope.log_odds, branch.slope)}"

    def _points(self, branch: Branch) -> str:
        if branch.slope is None:
            return str(branch.points)
        exact = f"{self._sloped(branch.slope.points, branch.slope)} + 0.5"
        whole = "SIGNED" if self.engine.dialect == "mysql" else "INT"
        sloped = f"CAST(FLOOR({self._held(exact, POINTS_LIMIT, branch.slope)}) AS {whole})"
        return f"{branch.points} + {sloped}" if branch.points else sloped

    def _sloped(self, per_unit: float, slope: Slope) -> str:
        engine, x = self.engine, self.number
        if not self.lookup.is_text:
            x = engine.as_printed.format(x=x)
        centre = f"{'-' if slope.centre >= 0 else '+'} {literals.exact_number(engine, abs(slope.centre))}"
        return f"{literals.exact_number(engine, per_unit)} * ({self._held(x, _LARGEST, slope)} {centre})"

    def _held(self, x: str, limit: float, slope: Slope) -> str:
        """Between -limit and limit, which only a slope without ends can pass."""
        return x if slope.stops else layout.held(x, literals.exact_number(self.engine, limit))


def _written(when: When, result: Result) -> str:
    return "NULL" if when.branch is None or when.branch.points is None else result(when.branch)
