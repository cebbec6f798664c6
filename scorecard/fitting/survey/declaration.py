"""From the options that declare a population, and one count of the table, to its `Target`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.card.recipe import Recipe
from scorecard.data.categories import FEWEST_ROWS_TO_NAME, category_key, stated_values
from scorecard.data.frames import Rows, partitions
from scorecard.data.outcome import Group, Outcome, State, Target, coded_texts, read_weights, with_exclusions
from scorecard.errors import DataError, OptionError, listed, warn
from scorecard.text import counted

_GROUPS = ("rejected", "indeterminate", "good", "bad")
"""The steps of the waterfall that follow the exclusions."""
_MOST_VALUES_SHOWN = 12


@dataclass(frozen=True)
class _Count:
    """Rows of the table, the loans that those with a weight stand for, and their summed weight."""

    rows: int = 0
    loans: float = 0.0
    weight: float = 0.0
    first_row: object = None

    def __add__(self, other: "_Count") -> "_Count":
        first_row = self.first_row if self.rows else other.first_row
        return _Count(self.rows + other.rows, self.loans + other.loans, self.weight + other.weight, first_row)


def find_target(rows: Rows, recipe: Recipe) -> Target:
    """The population that the options declare, counted in one pass over the rows."""
    declared = _declared(recipe)
    by_value, by_exclusion = partitions(rows, declared.columns).total(partial(_counts, declared))
    _refuse_empty(declared, by_value, by_exclusion)
    values = _by_spelling(by_value)
    target = _sorted_out(declared, values)
    _check_named_values(target, values)
    return _counted(target, by_value, values, by_exclusion)


def _declared(recipe: Recipe) -> Target:
    """The target as the options have it, before the rows have filled in what they leave out."""
    named = {option: stated_values(getattr(recipe, option)) for option in ("bad", "good", "rejected")}
    for first, second in combinations(named, 2):
        keys = set(map(category_key, named[second]))
        if both := [value for value in named[first] if category_key(value) in keys]:
            raise OptionError(f"Both {first}= and {second}= name {listed(both)}. Take it out of one.")
    if "" in named["bad"] + named["good"]:
        raise OptionError("An empty target is no outcome. Fill it in, or name it in rejected= alone.")
    names = [*(rule.name for rule in recipe.exclusions), *_GROUPS]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise OptionError(f"Two steps of the population would be called {repeated[0]!r}. Rename the rule.")
    if recipe.customer == recipe.target:
        raise OptionError(f"The target {recipe.target!r} cannot be the customer too. Name another column.")
    return Target(
        recipe.target,
        named["bad"],
        named["good"],
        recipe.weights,
        recipe.frequency,
        rejected=named["rejected"],
        exclusions=tuple(recipe.exclusions),
        customer=recipe.customer,
        has_indeterminate=bool(named["good"]),
    )


def _counts(declared: Target, frame: pd.DataFrame) -> tuple[dict[str, _Count], tuple[_Count, ...]]:
    """The count of each spelling of the target among the rows that stay, and that of each exclusion."""
    codes, texts = coded_texts(frame[declared.name])
    slots = len(texts) + len(declared.exclusions)
    if declared.exclusions:
        states = with_exclusions(np.zeros(len(frame), np.int32), declared.exclusions, frame)
        codes = np.where(states > 0, states + (len(texts) - State.EXCLUDED.value), codes)
    rows = loans = weight = np.bincount(codes, minlength=slots)
    if declared.weight_columns:
        needs_weight = np.zeros(slots, dtype=bool)
        needs_weight[: len(texts)] = declared.states_of(texts) != State.NO_TARGET
        needed = needs_weight[codes]
        outcome = Outcome(needed, *read_weights(frame, declared.weights, declared.frequency, needed))
        frequency = 1.0 if outcome.frequency is None else outcome.frequency
        loans = np.bincount(codes, np.where(outcome.row_weights > 0, frequency, 0.0), slots)
        weight = np.bincount(codes, outcome.row_weights, slots)

    def count(slot: int) -> _Count:
        # Only a target's few values are worth a search for their first row.
        is_sought = rows[slot] and (slots <= 1000 or slot < _MOST_VALUES_SHOWN)
        first_row = frame.index[int((codes == slot).argmax())] if is_sought else None
        return _Count(int(rows[slot]), float(loans[slot]), float(weight[slot]), first_row)

    by_value: dict[str, _Count] = {}
    for slot, text in enumerate(texts):
        if rows[slot]:
            by_value[text] = by_value.get(text, _Count()) + count(slot)
    return by_value, tuple(map(count, range(len(texts), slots)))


def _refuse_empty(declared: Target, by_value: dict[str, _Count], by_exclusion: tuple[_Count, ...]) -> None:
    if not by_value and any(count.rows for count in by_exclusion):
        steps = ", ".join(
            f"{rule.name!r} {count.rows:,}" for rule, count in zip(declared.exclusions, by_exclusion)
        )
        raise DataError(f"The exclusions remove every row ({steps}). Loosen them.")
    filled = [count for text, count in by_value.items() if text]
    if filled and not any(count.loans for count in filled):
        raise DataError(
            f"Every weight in {declared.weight_columns[0]!r} is zero. "
            "Give the rows that count a positive weight."
        )


def _by_spelling(by_value: dict[str, _Count]) -> dict[str, _Count]:
    """The values that occur with a weight, each under the first of its spellings."""
    spelling: dict[str, str] = {}
    values: dict[str, _Count] = {}
    for text in sorted(by_value):
        if text and by_value[text].loans:
            name = spelling.setdefault(category_key(text), text)
            values[name] = values.get(name, _Count()) + by_value[text]
    return values


def _described(values: dict[str, _Count]) -> str:
    """Each value with its rows and its first row."""

    def words(text: str, count: _Count) -> str:
        first = "" if count.first_row is None else f", first in row {count.first_row}"
        return f"{text!r} ({counted(count.rows, 'row')}{first})"

    commonest = sorted(values, key=lambda text: (values[text].first_row is None, -values[text].rows))
    shown = ", ".join(words(text, values[text]) for text in sorted(commonest[:_MOST_VALUES_SHOWN]))
    others = len(values) - _MOST_VALUES_SHOWN
    return (shown or "no values") + (f" and {others:,} more" if others > 0 else "")


def _unnamed(target: Target, values: Iterable[str]) -> list[str]:
    named = set(map(category_key, [*target.bad_values, *target.good_values, *target.rejected]))
    return [text for text in values if category_key(text) not in named]


def _sorted_out(declared: Target, values: dict[str, _Count]) -> Target:
    """With the one good or bad value that goes without saying, and every value spelled as in the rows."""
    spelling = {category_key(text): text for text in values}
    holds = f"The target {declared.name!r} holds {_described(values)}"
    bad, good, unnamed = declared.bad_values, declared.good_values, _unnamed(declared, values)
    if not bad and not good and set(map(category_key, unnamed)) == {"0", "1"}:
        bad, unnamed = (spelling["1"],), [spelling["0"]]
    elif not bad and good and len(unnamed) == 1:
        bad = (unnamed.pop(),)
    for option, named in (("bad", bad), ("good", good)):
        if named and not any(category_key(text) in spelling for text in named):
            raise DataError(f"{holds}, not {listed(named)}. Give some of those as {option}=.")
    if not good and len(unnamed) + bool(bad) < 2:
        raise DataError(f"{holds}. Both good and bad loans must occur.")
    if not bad and len(unnamed) <= 2:
        raise DataError(f"{holds}. Say which is bad with bad=.")
    if not bad or (not good and len(unnamed) > 1):
        raise DataError(
            f"{holds}. Say which are bad with bad= and which are good with good=; the "
            "others are then indeterminate. Name declined applications with rejected=."
        )

    def spelled(named: Iterable[str]) -> str | tuple[str, ...]:
        texts = tuple(spelling.get(category_key(text), text) for text in named)
        return texts[0] if len(texts) == 1 else texts

    return replace(declared, bad=spelled(bad), good=spelled(good or unnamed))


def _check_named_values(target: Target, values: dict[str, _Count]) -> None:
    """A misspelt value would turn its rows indeterminate. One that is merely absent does no harm."""
    present = set(map(category_key, values))
    unnamed = {category_key(text): text for text in _unnamed(target, values)}
    for text in filter(None, [*target.bad_values, *target.good_values, *target.rejected]):
        key = category_key(text)
        if key in present or not unnamed:
            continue
        same_digits = [other for other in unnamed if re.findall(r"\d", other) == re.findall(r"\d", key)]
        if nearest := get_close_matches(key, same_digits, n=1, cutoff=0.8):
            raise DataError(
                f"The target {target.name!r} holds {_described(values)}, not {text!r}. "
                f"Did you mean {unnamed[nearest[0]]!r}?"
            )
        warn(
            f"The target {target.name!r} never holds {text!r}. "
            f"Check that it is none of the values that are left indeterminate: {listed(unnamed.values())}."
        )


def _counted(
    target: Target, by_value: dict[str, _Count], values: dict[str, _Count], by_exclusion: tuple[_Count, ...]
) -> Target:
    by_state = dict.fromkeys(State, _Count())
    for state, count in zip(target.states_of(by_value), by_value.values()):
        # An undeclared value is left only where all its rows weigh nothing.
        by_state[State(state) if state >= 0 else State.INDETERMINATE] += count
    steps = {rule.name: count for rule, count in zip(target.exclusions, by_exclusion)}
    steps["rejected"] = by_state[State.REJECTED]
    steps["indeterminate"] = by_state[State.INDETERMINATE] + by_state[State.NO_TARGET]
    steps["good"] = by_state[State.GOOD]
    steps["bad"] = by_state[State.BAD]
    known = steps["good"] + steps["bad"]
    common = [text for text in _unnamed(target, values) if values[text].rows >= FEWEST_ROWS_TO_NAME]
    return replace(
        target,
        mean_weight=known.weight / known.loans,
        indeterminate=tuple(common) if len(common) <= _MOST_VALUES_SHOWN else (),
        waterfall=tuple(Group(name, count.rows, count.weight) for name, count in steps.items()),
        rows_without_target=by_state[State.NO_TARGET].rows,
    )
