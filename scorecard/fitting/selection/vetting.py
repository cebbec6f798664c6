"""Rounds in which a model proposes variables and the checks strike some out, until none fails."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.blocks.arrays import Floats
from scorecard.fitting.fates import NOISE, Fate
from scorecard.fitting.models.base import Model
from scorecard.fitting.models.terms import Terms, positions
from scorecard.fitting.selection.checks import Checks
from scorecard.fitting.selection.expansion import expand
from scorecard.fitting.variables.classes import Classes

_LARGE_EFFECT = 1.5
_CLEARLY_SIGNIFICANT = 1e-6


@dataclass(frozen=True, eq=False)
class Vetted:
    """`checks` were passed by `model`. There is a p-value for every candidate."""

    model: list[Terms]
    checks: Checks
    struck_out: dict[str, Fate]
    p_values: dict[str, float]


def vet(model: Model, candidates: Sequence[Classes]) -> Vetted:
    """A slope in or once in the model is tested by its own terms, and anything else by its probe."""
    sample, recipe = model.work.sample, model.work.recipe
    struck_out: dict[str, Fate] = {}
    barred: set[str] = set()
    p_values: dict[str, float] = {}
    while True:
        proposal = model.propose({*struck_out, *barred})
        slopes = {terms.name for terms in proposal if terms.variable.slope}
        probed = [each for each in candidates if each.name not in slopes and each.name not in p_values]
        coef = model.rough_coef(proposal)
        checks = Checks(
            proposal, expand(sample, proposal, coef, probed), sample, recipe, len(model.work.offered)
        )
        entry_limit = checks.p_limit
        for name, fate in checks.failures():
            struck_out[name] = fate
            if name in slopes:
                p_values[name] = checks.p_value(name)
        if len(checks.kept) < len(proposal):
            # Offering the vacant places to one insignificant variable after another would let luck fill them.
            if recipe.select == "p_value":
                waiting = model.reserves - checks.model.keys() - struck_out.keys() - barred
                barred |= {name for name in waiting if checks.p_value(name) > entry_limit}
            continue
        retested = _retested(model, proposal, coef, checks)
        failed = [name for name, p in retested.items() if p > checks.p_limit and name not in recipe.keep]
        if not failed or recipe.select != "p_value":
            break
        struck_out[max(failed, key=retested.__getitem__)] = NOISE
    p_values |= retested
    for each in candidates:
        if each.name not in p_values:
            p_values[each.name] = checks.p_value(each.name)
    return Vetted(proposal, checks, struck_out, p_values)


def _retested(model: Model, proposal: list[Terms], coef: Floats, checks: Checks) -> dict[str, float]:
    """P-values from refits without the variable, where a test from inside the model cannot be trusted.

    Near separation it loses its power, and robust errors shrink with the very effect that is being tested.
    """
    p_values = {}
    for terms, span in zip(proposal, positions(proposal).values()):
        is_doubtful = model.work.sample.is_robust or _reach(terms, coef[span]) > _LARGE_EFFECT
        if is_doubtful and checks.p_value(terms.name) > _CLEARLY_SIGNIFICANT:
            p_values[terms.name] = _p_value_from_outside(model, proposal, terms)
    return p_values


def _reach(terms: Terms, coef: Floats) -> float:
    span = terms.variable.slope
    sloped = abs(coef[0]) * (span.highest - span.lowest) / 4 if span else 0
    return float(np.ptp(terms.design @ coef) + sloped)


def _p_value_from_outside(model: Model, proposal: list[Terms], tested: Terms) -> float:
    others = [terms for terms in proposal if terms is not tested]
    coef = np.append(model.work.estimator.roughly(others), np.zeros(len(tested.names)))
    probed = [] if tested.variable.slope else [tested.variable.classes]
    expansion = expand(model.work.sample, [*others, tested], coef, probed)
    return expansion.p_value(expansion.subset(terms.name for terms in others), tested.name)
