"""Dealing rows into folds, and the recipe refitted without each."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from scorecard.binning.bins import LOWEST
from scorecard.blocks.arrays import Integers
from scorecard.blocks.passes import add
from scorecard.card.card import Card
from scorecard.card.constants import moved
from scorecard.card.recipe import EVERY, NAME_LISTS, PER_VARIABLE, Recipe
from scorecard.data.categories import category_text
from scorecard.data.customers import customer_hashes
from scorecard.data.frames import find_columns, is_dask, select
from scorecard.data.outcome import APPLICANTS, Target
from scorecard.errors import DataError, OptionError, ScorecardError, ScorecardWarning
from scorecard.fitting.fitter import Fitter
from scorecard.fitting.sketches import Sketch
from scorecard.metrics.calibration import customer_effect
from scorecard.population.row_keys import mixed
from scorecard.population.sample import Measure, Oddities, Sample

Result = TypeVar("Result")
USUAL_FOLDS = 5
_AMPLE_OUTCOMES = 10_000
_MOST_DEALT = 20_000_000


def _held_out_copies(frequency: Integers, rng: np.random.Generator, folds: int, fold: int) -> Integers:
    """How many of each row's copies fall in the fold: dealt one by one, or drawn if they are very many."""
    total = int(frequency.sum())
    if total > _MOST_DEALT:
        return np.asarray(rng.multinomial(frequency, np.full(folds, 1 / folds))[:, fold])
    running = np.append(0, np.cumsum(rng.permutation(total) % folds == fold))
    return np.asarray(np.diff(running[np.append(0, np.cumsum(frequency))]))


@dataclass(frozen=True)
class _Dealer:
    """Customers are dealt whole, alike in every partition. Other rows are dealt within their partition.

    A fold's card is fitted on the next `fitted_on` folds.
    """

    target: Target
    folds: int
    seed: int
    fitted_on: int

    def _rows(self, frame: pd.DataFrame, fold: int, held: bool, partition_info: Any = None) -> pd.DataFrame:
        target = self.target
        number = partition_info["number"] if partition_info else 0
        rng = np.random.default_rng([self.seed, number] if number > 0 else self.seed)
        if target.customer:
            dealt: Integers = mixed(
                customer_hashes(select(frame, [target.customer])[target.customer]), self.seed
            )
        elif target.frequency:
            return self._copies(frame, target.frequency, rng, fold, held)
        else:
            dealt = rng.permutation(len(frame))
        ahead = ((dealt % self.folds).astype(np.intp) - fold) % self.folds
        return frame.iloc[np.flatnonzero(ahead == 0 if held else (ahead > 0) & (ahead <= self.fitted_on))]

    def _copies(
        self, frame: pd.DataFrame, column: str, rng: np.random.Generator, fold: int, held: bool
    ) -> pd.DataFrame:
        outcome, counted = self.target.read(select(frame, self.target.columns), APPLICANTS)
        [header] = find_columns(frame.columns, [column])
        frequency = np.asarray(outcome.frequency).astype(np.int64)
        copies = _held_out_copies(frequency, rng, self.folds, fold)
        if not held:
            copies = frequency - copies
        return (frame if counted is None else frame[counted]).assign(**{str(header): copies}).loc[copies > 0]

    def rows(self, table: Any, fold: int, held: bool) -> Any:
        """The rows held out in this fold, or the others."""
        if not is_dask(table):
            return self._rows(table, fold, held)
        return table.map_partitions(self._rows, fold, held, meta=self._rows(table._meta, fold, held))


def candidate_columns(sample: Sample) -> list[str]:
    """The columns from which the card's recipe chose. Dates, identifiers and the like need no second look."""
    recipe = sample.card.recipe
    usable = {candidate.name for candidate in sample.card.candidates if candidate.iv is not None}
    offered = usable if recipe.variables is None else usable & {*recipe.variables, *recipe.keep}
    return sorted(offered.difference(recipe.exclude))


def _points_by_value(card: Card, name: str) -> dict[str, int]:
    """Points set by judgement, each for a value in its bin, since a refit may label its bins otherwise."""
    binning = card.feature(name).binning
    points = {}
    for label, fixed in card.recipe.points[name].items():
        bin = binning.bins[binning.find(label)]
        if bin.kind == "range":
            value: float | str = LOWEST if bin.low is None else bin.low
        else:
            value = bin.values[0] if bin.values else label
        points[category_text(value)] = fixed
    return points


def refitting_recipe(sample: Sample) -> Recipe:
    """The recipe for the candidates alone, less what needs the whole sample's bins and moves no score."""
    recipe, target = sample.card.recipe, sample.reader.target
    names = set(candidate_columns(sample))
    options: dict[str, Any] = {}
    for option in NAME_LISTS:
        if (listed := getattr(recipe, option)) is not None:
            options[option] = [name for name in listed if name in names]
    for option in PER_VARIABLE:
        entries = getattr(recipe, option).items()
        options[option] = {name: entry for name, entry in entries if name in names or name == EVERY}
    options |= {
        "variables": sorted(names),
        "reference": {},
        "reasons": {},
        "points": {
            name: _points_by_value(sample.card, name) for name in recipe.points if name in sample.card.names
        },
        "weights": target.weights,
        "frequency": target.frequency,
        "exclusions": list(target.exclusions),
        "max_variables": recipe.max_variables,
    }
    return recipe.replace(**options)


def regrouped(card: Card) -> list[str]:
    """The variables whose categories were grouped in a draft, with the bad rates of every fold in view."""
    edited = {edit.variable for edit in card.recipe.edits}
    is_wholly_edited = not edited <= {candidate.name for candidate in card.candidates}
    return [
        feature.name
        for feature in card.features
        if feature.binning.kind == "nominal"
        and feature.name in card.recipe.bins
        and (feature.name in edited or is_wholly_edited)
    ]


def _without_regrouping(card: Card, recipe: Recipe) -> Recipe:
    """Such groups would flatter in every fold, so each fold searches for its own."""
    names = regrouped(card)
    options = {
        option: {name: entry for name, entry in getattr(recipe, option).items() if name not in names}
        for option in ("bins", "join", "points")
    }
    return recipe.replace(**options)


class Fold(NamedTuple):
    """A card fitted without the `held_out` rows, and if asked for, `sketches` of ever smaller ones."""

    card: Card
    sketches: list[Sketch]
    held_out: Sample


def fitting_columns(sample: Sample, recipe: Recipe) -> Any:
    return select(sample.table, [*(recipe.variables or ()), *sample.reader.target.columns])


def refitted(rows: Any, recipe: Recipe, sketched: bool) -> tuple[Card, list[Sketch]]:
    """In silence, since the card's own fit gave the warnings."""
    fitter = Fitter(rows)
    with warnings.catch_warnings(action="ignore", category=ScorecardWarning):
        return fitter.fit(recipe), fitter.sketches(recipe) if sketched else []


def needed_folds(sample: Sample, sketched: bool) -> list[Fold]:
    """Of the usual folds, enough to give Gini to about ±0.01. Each refit takes twice as many outcomes."""
    per_fold = sample.totals.row_pairs.min() / USUAL_FOLDS
    if sample.reader.target.customer:
        per_fold /= customer_effect(sample.risks())
    ample = _AMPLE_OUTCOMES / max(per_fold, 1)
    folds = fitted_folds(sample, USUAL_FOLDS, 0, sketched, fitted_on=math.ceil(2 * ample))
    return list(islice(folds, math.ceil(ample)))


def fitted_folds(
    sample: Sample, folds: int, seed: int, sketched: bool = False, fitted_on: int | None = None
) -> Iterator[Fold]:
    """One fold after another, so that a caller may stop when it knows enough."""
    rarer = int(sample.totals.row_pairs.min())
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= rarer:
        raise OptionError(
            f"folds cannot be {folds!r}. Give a whole number from 2 to {rarer:,}, the rarer outcome's rows."
        )
    if (customer := sample.card.target.customer) and not sample.reader.target.customer:
        raise DataError(
            f"The data has no column {customer!r}, which keeps each customer in one fold. Add it."
        )
    target, recipe = sample.reader.target, _without_regrouping(sample.card, refitting_recipe(sample))
    dealer = _Dealer(target, folds, seed, fitted_on or folds - 1)
    for_fitting = fitting_columns(sample, recipe)
    for fold in range(folds):
        try:
            card, sketches = refitted(dealer.rows(for_fitting, fold, held=False), recipe, sketched)
        except ScorecardError as error:
            raise DataError(f"The recipe cannot be refitted without fold {fold + 1}: {error}") from error
        if anchor := sample.card.anchor:
            card = moved(card, anchor.shift)
        yield Fold(card, sketches, sample.part(dealer.rows(sample.table, fold, held=True), card))


@dataclass(frozen=True, eq=False)
class OutOfFold(Sample):
    """The held-out rows of some folds as one sample, each scored by the card that did not see it."""

    parts: tuple[Sample, ...] = ()

    @classmethod
    def joining(cls, sample: Sample, folds: Iterable[Fold]) -> "OutOfFold":
        held_out = tuple(fold.held_out for fold in folds)
        by_state = reduce(add, [part.by_state for part in held_out])
        return cls(sample.card, sample.table, sample.reader, by_state, parts=held_out)

    @cached_property
    def _other_view(self) -> Sample:
        reader = replace(self.reader, everyone=not self.reader.everyone)
        return replace(self, reader=reader, parts=tuple(part._other_view for part in self.parts))

    def judged_by(self, card: Card) -> Sample:
        return replace(self, card=card, parts=tuple(part.judged_by(card) for part in self.parts))

    def total_and_oddities(
        self, measure: Measure[Result], columns: Iterable[str] = ()
    ) -> tuple[Result, Oddities]:
        names = list(columns)
        return reduce(add, [part.total_and_oddities(measure, names) for part in self.parts])
