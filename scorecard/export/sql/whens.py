"""One variable or rule in SQL: the steps that read its column, and the tests that find its branch."""

from dataclasses import replace
from typing import NamedTuple

from scorecard.data.categories import TRUTH_KEYS
from scorecard.data.numbers import NumberRule
from scorecard.errors import OptionError
from scorecard.export.branches import Branch, Lookup, must_be_single, stray_single
from scorecard.export.letter_case import small_spellings
from scorecard.export.sql import literals, number_text
from scorecard.export.sql.category_text import tidying_steps
from scorecard.export.sql.layout import is_among
from scorecard.export.sql.stages import Stages

_SIGN_NOTE = "The + and the test against 9e999, which is infinity, keep text from passing for a number."
_TYPED_NOTE = "COALESCE(0.7, x) is 0.7 in the type of x, so that a REAL that shows 0.7 is not under 0.7."
_STRAY_NOTE = "A long number beside a cut is that cut in single precision, where 0.7 is 0.699999988079071."


class InputStep(NamedTuple):
    """A column made from the table's, `depth` steps away. One that `is_rare` is needed by few rows."""

    depth: int
    role: str
    name: str
    expression: str
    is_rare: bool = False


class When(NamedTuple):
    """A test, and the branch that it leads to: None for no score. `words` go in the comment."""

    test: str
    branch: Branch | None
    words: str = ""
    is_respelling: bool = False


class Whens:
    """The `tests` in order and what holds `otherwise`, with the `inputs` that they read."""

    def __init__(self, lookup: Lookup, stages: Stages, wanted_name: str) -> None:
        self.lookup = lookup
        self.inputs: list[InputStep] = []
        self.notes: set[str] = set()
        """What a reader needs to be told about the tests."""
        self.engine = stages.engine
        self._column = self.number = literals.quoted(self.engine, lookup.column)
        self._stages = stages
        self.otherwise = When("", None)
        if lookup.number_rule is None:
            self.tests = self._category_whens()
        elif lookup.is_text:
            self.tests = self._text_number_whens(lookup.number_rule)
        else:
            self.tests = self._number_whens()
        self.name = stages.new_name(wanted_name)  # Of the column of points.

    def _add_input(self, depth: int, role: str, expression: str, is_rare: bool = False) -> str:
        name = self._stages.new_name(f"{role}_{self.lookup.column}")
        self.inputs.append(InputStep(depth, role, name, expression, is_rare))
        return name

    def _tidy(self) -> str:
        x = f"t.{self._column}"
        steps = tidying_steps(self.engine, self.lookup)
        for depth, step in enumerate(steps):
            role = "tidy" if depth == len(steps) - 1 else "trimmed"
            x = self._add_input(depth, role, step(x), is_rare=True)
        return x

    def _has_text(self, x: str, texts: list[str]) -> str:
        return is_among(x, [literals.text(self.engine, text) for text in dict.fromkeys(texts)])

    def _category_whens(self) -> list[When]:
        """The spellings met in fitting come first, so that tidying costs only the rows that need it."""
        text = self._add_input(0, "text", self.engine.as_text.format(x=f"t.{self._column}"))
        tidy = self._tidy()
        *listed, gap, other = self.lookup.branches
        self.otherwise = When("", other, other.words)
        usual = [When(self._has_text(text, _usual_spellings(branch)), branch) for branch in listed]
        respelled = [When(self._has_text(tidy, small_spellings(branch.keys)), branch) for branch in listed]
        if replace(gap, test=other.test, words=other.words) == other:
            self.otherwise = When("", other, gap.words)
        else:
            usual.append(When(f"{text} IS NULL", gap, gap.words))
            respelled.append(When(f"{tidy} IS NULL OR {tidy} = ''", gap))
        return usual + [when._replace(is_respelling=True) for when in respelled]

    def _text_number_whens(self, rule: NumberRule) -> list[When]:
        engine, lookup = self.engine, self.lookup
        if not number_text.can_read(engine):
            raise OptionError(
                f"Variable {lookup.name!r} holds numbers as text, which {engine.title} cannot read by the "
                "card's rules. Store it as a number column, and leave it out of text=, as in text=[]."
            )
        whens = []
        if words := lookup.having("texts"):
            tidy = self._tidy()
            whens = [When(self._has_text(tidy, small_spellings(own.keys)), own, own.words) for own in words]
        bare = plain = self._add_input(0, "text", number_text.plain_text(engine, rule, f"t.{self._column}"))
        if rule.unit:
            bare = self._add_input(1, "bare", number_text.without_unit(engine, rule, plain))
        self.number = self._add_input(2 if rule.unit else 1, "number", number_text.number(engine, rule, bare))
        gap = lookup.gap
        self.otherwise = When("", None, "no number")
        return [*whens, *self._range_whens(), When(number_text.is_gap(engine, plain), gap, gap.words)]

    def _number_whens(self) -> list[When]:
        engine, x = self.engine, self._column
        gap = self.lookup.gap
        if engine.flag_as_number and self.lookup.is_flag:
            x = self.number = self._add_input(0, "flag", engine.flag_as_number.format(x=f"t.{x}"))
        guards = []
        if engine.compares_text:
            guards.append(When(engine.is_text.format(x=x), None, "text"))
        if engine.unprintable and self.lookup.slope:
            guards.append(When(engine.unprintable.format(x=x), None, "too long for single precision"))
        if engine.dialect == "sqlite":  # Any cell may hold text, and an imported gap is an empty one.
            self.otherwise = When("", None, "text")
            return [*self._range_whens(), When(f"{x} IS NULL OR TRIM({x}) = ''", gap, gap.words)]
        self.otherwise = When("", gap, gap.words)
        return [*guards, *self._range_whens()]

    def _range_whens(self) -> list[When]:
        """Special numbers, then the ranges. A gap passes none of these tests."""
        whens = [
            When(" OR ".join(self._compared("=", number) for number in branch.numbers), branch, branch.words)
            for branch in self.lookup.having("numbers")
        ]
        *lower, highest = self.lookup.having("below", "otherwise")
        whens += [When(self._compared("<", branch.cut), branch, branch.words) for branch in lower]
        tests = [self._compared(">=", lower[-1].cut)] if lower else []
        if self.engine.is_number and not self.lookup.is_text:
            tests.append(self.engine.is_number.format(x=self.number))
        return [*whens, When(" AND ".join(tests) or f"{self.number} IS NOT NULL", highest, highest.words)]

    def _compared(self, operator: str, mark: float) -> str:
        """A comparison under which a single-precision number counts as the decimal that it prints as."""
        engine, literal = self.engine, literals.exact_number(self.engine, mark)
        if self.lookup.is_text:
            return f"{self.number} {operator} {literal}"
        x = engine.operand.format(x=self.number)
        stray = stray_single(mark, is_code=operator == "=")
        if x != self.number:
            self.notes.add(_SIGN_NOTE)
        if stray is None or not (engine.is_single or must_be_single(stray, mark)):
            return f"{x} {operator} {literal}"
        if engine.in_column_type and literals.is_short(mark):
            typed = engine.in_column_type.format(mark=literal, x=x)
            if typed != literal:
                self.notes.add(_TYPED_NOTE)
            return f"{x} {operator} {typed}"
        self.notes.add(_STRAY_NOTE)
        is_stray = f"{x} = {literals.exact_number(engine, stray)}"
        if engine.is_single:  # Other engines widened every single when they loaded it.
            is_stray += f" AND {engine.is_single.format(x=x)}"
        passes_wrongly = {"<": stray < mark, ">=": stray >= mark, "=": False}[operator]
        return f"({x} {operator} {literal} {'AND NOT' if passes_wrongly else 'OR'} ({is_stray}))"


def _usual_spellings(branch: Branch) -> list[str]:
    """The categories as fitting met them, and true or false as engines print it."""
    truths = [text for pair in TRUTH_KEYS.items() if pair[1] in branch.keys for text in pair]
    return [*branch.texts, *truths]
