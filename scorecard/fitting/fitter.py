"""Fits of one table under changing recipes, which share whatever a change leaves as it was."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from scorecard.binning.bins import Binning
from scorecard.blocks.arrays import Floats
from scorecard.blocks.tally import Tally
from scorecard.blocks.threads import single_blas_thread
from scorecard.card.card import Card
from scorecard.card.recipe import Recipe
from scorecard.data.frames import Rows, as_table
from scorecard.data.outcome import Target
from scorecard.errors import warn
from scorecard.fitting.assembly import assemble
from scorecard.fitting.fates import Fate
from scorecard.fitting.models.base import Model, Work
from scorecard.fitting.models.bins import Bins
from scorecard.fitting.models.linear import Linear
from scorecard.fitting.models.woe import Woe
from scorecard.fitting.rows.coding import Coded, Key, Memory, Plan, encode
from scorecard.fitting.rows.sample import CodedSample
from scorecard.fitting.selection.record import candidate_records, selection_steps
from scorecard.fitting.selection.shortlist import shortlist
from scorecard.fitting.selection.vetting import vet
from scorecard.fitting.sketches import Sketch, sketches_of
from scorecard.fitting.smooth.entrants import MOST_VARIABLES, screened
from scorecard.fitting.smooth.model import Smooth, fit_smooth
from scorecard.fitting.survey.surveyor import Survey, survey
from scorecard.fitting.variables.alone import binned_alone
from scorecard.fitting.variables.classes import Classes
from scorecard.fitting.variables.manual import manual_binning, manual_variables
from scorecard.fitting.variables.variable import Variable

Result = TypeVar("Result")
_REMEMBERED = 3
MODELS: dict[str, type[Model]] = {"bins": Bins, "woe": Woe, "linear": Linear}


@dataclass(frozen=True, eq=False)
class Look:
    """One candidate: its fine classes, and its bins in the card or else those that it has by itself."""

    fine: Binning
    fine_tally: Tally
    binning: Binning
    tally: Tally
    smoothed: Callable[[], Floats]

    @cached_property
    def smooth(self) -> Floats:
        """Per fine class, the log-odds of bad by a smooth model of this variable alone."""
        return self.smoothed()


@dataclass(frozen=True, eq=False)
class _Prepared:
    """`variables` has every usable candidate in order of priority, and `screened_out` some of them."""

    survey: Survey
    variables: dict[str, Variable]
    screened_out: dict[str, Fate]
    work: Work


class Fitter:
    """The rows must not change while it is in use."""

    def __init__(self, rows: Rows) -> None:
        self.table = as_table(rows)
        self._counts: dict[Any, Any] = {}
        self._codes: Memory = {}
        self._target: Target | None = None
        self._results: dict[Hashable, deque[tuple[object, Any]]] = {}
        self._prepared_last: tuple[Recipe, _Prepared] | None = None
        self._in_card: dict[str, Variable] = {}
        self._left_out: set[str] = set()

    def _remembered(self, what: Hashable, inputs: object, make: Callable[[], Result]) -> Result:
        """One of the latest results for `what`, if it was made from equal inputs. Undoing is then quick."""
        earlier = self._results.setdefault(what, deque(maxlen=_REMEMBERED))
        result: Result
        for made_from, result in earlier:
            if made_from == inputs:
                return result
        result = make()
        earlier.appendleft((inputs, result))
        return result

    def _sample(self, counted: Survey, candidates: list[Classes], manual: list[Binning]) -> CodedSample:
        recipe, target = counted.recipe, counted.target
        if target != self._target:
            self._target, self._codes = target, {}
        plans = [Plan(Key(classes.name), classes.binning) for classes in candidates]
        plans += [Plan(Key(binning.name, "bins"), binning) for binning in manual]
        for classes in candidates:
            if span := MODELS[recipe.model].slope_of(classes, recipe):
                plans.append(Plan(Key(classes.name, "distance"), classes.binning, span))
        terms = MODELS[recipe.model].dense_terms(candidates, recipe)
        blocks = encode(counted.table, target, plans, target.read, terms, self._codes, counted.at_hand)
        totals = candidates[0].tally.summed() if candidates else blocks.total(_totals)
        return CodedSample(blocks, totals, target)

    def _alone(self, classes: Classes, recipe: Recipe, design_effect: float) -> Variable:
        name = classes.name
        options = recipe.trend_of(name), recipe.join.get(name), recipe.max_bins, recipe.min_bin_share
        make = partial(binned_alone, classes, recipe, design_effect)
        return self._remembered(("alone", name), (classes, design_effect, options), make)

    def _smooth(self, sample: CodedSample, offered: Mapping[str, Variable], recipe: Recipe) -> Smooth:
        everyone = [offered[name].classes for name in sorted(offered)]
        most = max(MOST_VARIABLES, 2 * (recipe.max_variables or 0))
        if recipe.select == "none" and recipe.max_variables is None:
            entered = everyone
        else:
            best = self._remembered("screened", (everyone, most), partial(screened, sample, everyone, most))
            names = {*(classes.name for classes in best), *recipe.keep}
            entered = [classes for classes in everyone if classes.name in names]
        return self._remembered("smooth", entered, partial(fit_smooth, sample, entered))

    def _prepare(self, stated: Recipe, progress: Callable[[str], object]) -> _Prepared:
        progress("Counting values")
        counted = survey(self.table, stated, self._counts)
        recipe = counted.recipe
        progress("Binning")
        candidates = [
            self._remembered(("classes", name), (values, counted.target), partial(Classes.of, values))
            for name, values in counted.values.items()
        ]
        manual = [
            (each, manual_binning(each.values, recipe)) for each in candidates if each.name in recipe.bins
        ]
        sample = self._sample(counted, candidates, [binning for _, binning in manual])
        found = manual_variables(manual, sample, recipe)
        for classes in candidates:
            if classes.name not in found:
                found[classes.name] = self._alone(classes, recipe, sample.design_effect)

        def priority(name: str) -> tuple[bool, float, int, str]:
            return name not in recipe.keep, -round(found[name].iv, 9), len(name), name

        variables = {name: found[name] for name in sorted(found, key=priority)}
        screened_out = shortlist(variables, sample, recipe)
        offered = {name: variable for name, variable in variables.items() if name not in screened_out}
        work = Work(recipe, sample, offered, partial(self._smooth, sample, offered, recipe))
        prepared = _Prepared(counted, variables, screened_out, work)
        self._prepared_last = stated, prepared
        self._in_card, self._left_out = {}, set()
        return prepared

    def _prepared(self, recipe: Recipe) -> _Prepared:
        if self._prepared_last is None or self._prepared_last[0] != recipe:
            return self._prepare(recipe, lambda stage: None)
        return self._prepared_last[1]

    def fit(self, recipe: Recipe, progress: Callable[[str], object] = lambda stage: None) -> Card:
        with single_blas_thread():
            prepared = self._prepare(recipe, progress)
            counted = prepared.survey
            if count := counted.target.rows_without_target:
                rows_have = "1 row has" if count == 1 else f"{count:,} rows have"
                warn(f"{rows_have} no target in {counted.target.name!r}. Such rows are left out.")

            progress("Selecting and fitting")
            model = (MODELS[recipe.model] if prepared.work.offered else Model)(prepared.work)
            vetted = vet(model, [variable.classes for variable in prepared.variables.values()])
            known = model.fit(vetted.model, vetted.checks.subset.coef)
            if not known.model:
                warn("No variable shows a clear effect, so the card gives everyone the same score.")
            in_card = {terms.name: terms.variable for terms in known.model}
            for name, variable in in_card.items():
                if not variable.varies:
                    warn(f"Variable {name!r} is kept, but has one bin: no split shows a difference in risk.")
            self._in_card = in_card
            self._left_out = prepared.work.offered.keys() - in_card
            records = candidate_records(
                counted, prepared.variables | in_card, prepared.screened_out, vetted, model
            )
            return assemble(known, model, self.table, counted, records, selection_steps(vetted))

    def look(self, recipe: Recipe, name: str) -> Look:
        """A column that is no candidate is shown as if it were the only one."""
        with single_blas_thread():
            prepared = self._prepared(recipe)
            if name not in prepared.variables:
                only = recipe.replace(variables=[name], keep=[name], exclude=[])
                prepared = self._remembered("outsider", None, partial(Fitter, self.table))._prepared(only)
        variable = prepared.variables[name]
        if name in self._in_card and not self._in_card[name].slope:
            variable = self._in_card[name]
        classes = variable.classes
        smoothed = partial(_smoothed_alone, prepared.work.sample, classes)
        return Look(classes.binning, classes.tally, variable.binning, variable.tally, smoothed)

    def sketches(self, recipe: Recipe) -> list[Sketch]:
        """Ever smaller shrunk cards from the same smooth model, from the size of the recipe's latest fit."""
        with single_blas_thread():
            work = self._prepared(recipe).work
            return sketches_of(Bins(work), self._left_out) if work.offered else []


def _totals(block: Coded) -> Tally:
    return block.outcome.tally(np.zeros(len(block.outcome), np.intp), 1)


def _smoothed_alone(sample: CodedSample, classes: Classes) -> Floats:
    smooth = fit_smooth(sample, [classes])
    return float(smooth.effects[0]) + smooth.effects[smooth.spans[classes.name]]
