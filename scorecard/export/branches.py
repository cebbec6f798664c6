"""A variable or a decline rule as tests to try in order, which is how every export states it."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scorecard.card.feature import Slope
from scorecard.card.options import Reason
from scorecard.data.categories import category_key, number_text
from scorecard.data.numbers import NumberRule

Test = Literal["texts", "numbers", "gap", "below", "otherwise"]


@dataclass(frozen=True, kw_only=True)
class Branch:
    """A test, and what a row gets if it is the first that the row passes.

    The test lists `texts` (matched as categories are) or `numbers`, or takes the numbers below `cut`.
    `points` is None where the card refuses the row; a rule gives 1 where it is met, and otherwise 0. A
    `slope` adds its part to the points and to the shift in `log_odds`. Branches of several variables that
    have the same `gap_group` make one reason.
    """

    test: Test
    texts: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()
    cut: float = math.inf
    words: str = ""
    points: int | None
    log_odds: float = 0.0
    slope: Slope | None = None
    reason: Reason | None = None
    gap_group: str = ""

    @property
    def keys(self) -> list[str]:
        return [category_key(text) for text in self.texts]


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """The branches of the variable or rule `name`, on the `column` that is read where it is deployed.

    They come in the order of `Test`, with one gap and one last branch. Numbers have a `number_rule`, and
    `is_text` if the column holds them as text. One that `is_flag` was 0 or 1 in fitting, so that its column
    may be boolean. One that `is_whole` had no fractions. A variable's shortfall is measured from its
    `baseline`, and adding its `tie_break` ranks equal ones in the card's order on any engine.
    """

    name: str
    column: str
    branches: list[Branch]
    number_rule: NumberRule | None = None
    is_text: bool = False
    is_flag: bool = False
    is_whole: bool = False
    baseline: float = 0.0
    tie_break: float = 0.0

    def having(self, *tests: Test) -> list[Branch]:
        return [branch for branch in self.branches if branch.test in tests]

    @property
    def gap(self) -> Branch:
        return self.having("gap")[0]

    @property
    def keys(self) -> list[str]:
        return [key for branch in self.branches for key in branch.keys]

    @property
    def slope(self) -> Slope | None:
        return next((branch.slope for branch in self.branches if branch.slope), None)

    @property
    def gap_group(self) -> str:
        return max(branch.gap_group for branch in self.branches)

    def branch_of(self, value: float | str | None) -> Branch:
        """The branch of a gap, a category, a special word or a plain number."""
        key = category_key(value)
        if not key:
            return self.gap
        is_number = self.number_rule is not None and not isinstance(value, str)
        for branch in self.branches:
            if key in branch.keys or (is_number and value in branch.numbers):
                return branch
            if is_number and branch.test == "below" and float(key) < branch.cut:
                return branch
        return self.branches[-1]


def is_number_key(key: str) -> bool:
    """Whether some number, and not only a text, has this key as a category."""
    return bool(re.fullmatch(r"-?(inf|[0-9]+(\.[0-9]+)?)", key)) and number_text(float(key)) == key


def stray_single(mark: float, is_code: bool) -> float | None:
    """The single-precision number, if any, that a comparison of doubles puts on the wrong side of a mark.

    The card reads a single as the decimal that it prints as, so 0.699999988079071 is not under 0.7.
    """
    with np.errstate(over="ignore"):
        stray = float(np.float32(mark))
    if not math.isfinite(stray):
        return None
    is_misplaced = stray != mark if is_code else (stray < mark) != (as_single_prints(stray) < mark)
    return stray if is_misplaced else None


def as_single_prints(number: float) -> float:
    return float(str(np.float32(number)))


def must_be_single(stray: float, mark: float) -> bool:
    """Whether a double that equals this stray was surely widened: it is neither short nor the mark itself."""
    return stray not in (mark, as_single_prints(stray))
