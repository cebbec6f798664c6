"""From the caller's table to each candidate's counted values."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from scorecard.binning.census import THREADED_ROWS, take_census
from scorecard.binning.values import NumberValues, Values
from scorecard.blocks.threads import in_threads
from scorecard.card.recipe import Recipe
from scorecard.data.columns import Column, as_printed, with_levels
from scorecard.data.frames import Rows, as_table, columns_of, is_dask, partitions, select
from scorecard.data.outcome import Target
from scorecard.errors import DataError, warn
from scorecard.fitting import fates
from scorecard.fitting.fates import Fate
from scorecard.fitting.naming import candidate_names, with_data_names
from scorecard.fitting.survey import screens
from scorecard.fitting.survey.declaration import find_target
from scorecard.fitting.survey.kinds import Interpretation, interpret
from scorecard.fitting.survey.statement import Statement
from scorecard.text import joined, shortened

Memo = dict[Any, Any]
"""What earlier surveys of the same rows have counted and decided."""

_POPULATION = ("target", "bad", "good", "rejected", "exclusions", "customer", "weights", "frequency")
_BY_TYPE = {"M": fates.DATE, "m": fates.DURATION}
_GUESSES = {"date": "dates", "identifier": "identifiers", "protected": "protected", "leak": "suspected leaks"}
_NAMES_IN_NOTE = 8


@dataclass(frozen=True, eq=False)
class Survey:
    """Every column but the target, the weights and the customer is in `values` or in `unusable`.

    `overridden` has the fates that keep= set aside. `table` has the target's columns, and on Dask the
    counted ones. In memory those are `at_hand` instead, with their text reduced to levels.
    """

    recipe: Recipe
    target: Target
    table: Rows
    at_hand: dict[str, Column]
    values: dict[str, Values]
    unusable: dict[str, Fate]
    overridden: dict[str, Fate]

    def notes_on(self, variables: Iterable[str]) -> tuple[str, ...]:
        """What was guessed about these variables, and which columns a guess left out, in sentences."""
        sharing: dict[str, list[str]] = {}
        for name in variables:
            for note in self.values[name].notes:
                sharing.setdefault(note, []).append(name)
        notes = [f"In {joined(names)}, {note}" for note, names in sharing.items()]
        left_out = []
        for rule, what in _GUESSES.items():
            if names := [name for name, fate in self.unusable.items() if fate.rule == rule]:
                left_out.append(f"as {what}: {shortened(names, _NAMES_IN_NOTE)}")
        if left_out:
            notes.append(f"Left out {'; '.join(left_out)}. keep= overrides this.")
        return tuple(notes)

    @property
    def fingerprint(self) -> str:
        """A digest of every usable column's values and outcomes, whatever the order of rows and columns."""
        digest = hashlib.sha256()
        for name, values in self.values.items():
            digest.update(name.encode() + values.tally.sums.astype(np.float32).tobytes())
            if isinstance(values, NumberValues):
                lows = as_printed(values.histogram.lows)
                digest.update((lows[~np.isnan(lows)] + 0.0).tobytes())
            else:
                digest.update(repr(values.keys).encode())
        return digest.hexdigest()[:16]


def survey(rows: Rows, recipe: Recipe, memo: Memo | None = None) -> Survey:
    """Count and screen the candidates.

    With the `memo` of an earlier call on the same rows, only what the recipe changes is done again.
    """
    memo = {} if memo is None else memo
    table = as_table(rows)
    headers = list(table.columns)
    recipe = with_data_names(recipe, headers)
    names = candidate_names(recipe, headers)
    population = repr([getattr(recipe, option) for option in _POPULATION])
    if population not in memo:
        memo[population] = find_target(table, recipe), {}
    target, counted = memo[population]

    columns = memo.setdefault("columns", {})
    columns |= columns_of(table, [name for name in names if name not in columns])
    unusable = _not_counted(recipe, target, headers, {name: columns[name] for name in names})
    statements = [Statement.of(name, columns[name], recipe) for name in names if name not in unusable]
    at_hand = {} if is_dask(table) else _levelled(statements, columns, memo, len(table))
    if at_hand:
        table = select(table, target.columns)
    if requests := [stated.request for stated in statements if stated.request not in counted]:
        wanted = [request.name for request in requests if request.name not in at_hand]
        blocks = partitions(table, [*wanted, *target.columns])
        counted |= dict(zip(requests, blocks.total(partial(take_census, target, requests, at_hand=at_hand))))
    _interpret(statements, counted)

    values, overridden = {}, {}
    for stated in statements:
        found, fate = counted[stated]
        if fate and not stated.kept:
            unusable[stated.name] = fate
            continue
        values[stated.name] = found
        if fate := fate or screens.screen_protected(stated.name, recipe.protected):
            overridden[stated.name] = fate
    if all(unusable.get(name) in (fates.EMPTY, fates.CONSTANT) for name in names):
        causes = "; ".join(f"{name!r} is {unusable[name].reason}" for name in names[:5])
        raise DataError(f"No column can be a predictor: {causes}. Add others, or override with keep=.")
    return Survey(_with_needed_codes(recipe, values), target, table, at_hand, values, unusable, overridden)


def _not_counted(
    recipe: Recipe, target: Target, headers: list[Any], candidates: dict[str, Column]
) -> dict[str, Fate]:
    """The columns that the recipe, their name or their type rules out."""
    ruled_out = {}
    for name in sorted(set(map(str, headers)) - {*target.role_columns, *recipe.keep}):
        if name not in candidates:
            ruled_out[name] = fates.EXCLUDED if name in recipe.exclude else fates.NOT_OFFERED
        elif fate := screens.screen_protected(name, recipe.protected) or _BY_TYPE.get(
            candidates[name].dtype.kind
        ):
            ruled_out[name] = fate
    return ruled_out


def _levelled(
    statements: list[Statement], columns: dict[str, Column], memo: Memo, rows: int
) -> dict[str, Column]:
    """The columns to count, with each text reduced to levels once."""
    keys = {stated.name: (stated.name, stated.decimal or ".") for stated in statements if stated.is_text}
    levelled = memo.setdefault("levels", {})
    new = [key for key in keys.values() if key not in levelled]
    encoded = in_threads(lambda key: with_levels(columns[key[0]], key[1]), new, rows > THREADED_ROWS)
    levelled |= dict(zip(new, encoded))
    numbers = {stated.name: columns[stated.name] for stated in statements}
    return numbers | {name: levelled[key] for name, key in keys.items()}


def _interpret(statements: list[Statement], counted: Memo) -> None:
    """Every faulty column is named in one error, so that one round of corrections is enough."""
    faults = []
    for stated in statements:
        if stated in counted:
            continue
        try:
            values, fate = interpret(stated, counted[stated.request])
        except DataError as fault:
            faults.append(str(fault))
            continue
        # Values that come out as before stay the same object, so that work on them can be reused.
        counted[stated] = Interpretation(values and counted.setdefault(_identity(values), values), fate)
        if fate and fate.rule == "leak":
            action = "It is kept, as asked." if stated.kept else "It is left out; keep= overrides that."
            warn(f"Variable {stated.name!r} is a {fate.reason}. {action}")
    if len(faults) > 1:
        raise DataError("\n- ".join([f"{len(faults)} columns cannot be used as they are:", *faults]))
    if faults:
        raise DataError(faults[0])


def _identity(values: Values) -> tuple[object, ...]:
    if isinstance(values, NumberValues):
        return values.name, values.codes, values.notes, values.rule
    return values.name, values.codes, values.notes, tuple(values.names), values.order


def _with_needed_codes(recipe: Recipe, values: dict[str, Values]) -> Recipe:
    """With the guessed codes that a refit cannot do without: a fold may hold too few to guess them again."""
    named = {*recipe.join, *recipe.points, *recipe.reference}
    guessed = {
        name: list(each.codes.held)
        for name, each in values.items()
        if isinstance(each, NumberValues) and each.notes and (each.rule.words or name in named)
    }
    return replace(recipe, special=recipe.special | guessed) if guessed else recipe
