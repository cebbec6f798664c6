"""Points that the analyst has set. Each such bin gets a term of its own, which a prior pins."""

from dataclasses import replace

import numpy as np

from scorecard.binning.woe import average_risk
from scorecard.blocks.arrays import Floats
from scorecard.card.recipe import Recipe
from scorecard.errors import OptionError
from scorecard.fitting.models.terms import Terms, bin_term

_PIN_PER_ROW = 1e7
"""The pin's precision, far beyond anything that the rows could set against it."""


def _set_shifts(terms: Terms, recipe: Recipe) -> dict[int, float]:
    variable = terms.variable
    shifts: dict[int, float] = {}
    for label, points in recipe.points.get(terms.name, {}).items():
        index = variable.binning.find(label)
        if variable.slope and index == 0:
            raise OptionError(
                f"Variable {terms.name!r} is a slope at {label!r}. Give it bins= to set points."
            )
        if not variable.filled[index]:
            raise OptionError(f"The bin {label!r} of {terms.name!r} holds no rows. Join it to one that does.")
        if index in shifts:
            raise OptionError(f"points= names the bin of {label!r} in {terms.name!r} twice. Keep one.")
        shifts[index] = -points / recipe.scale.factor
    return dict(sorted(shifts.items()))


def with_set_points(terms: Terms, recipe: Recipe, effect: Floats) -> Terms:
    """`terms` have no prior, and `effect` is about what each bin would get without judgement.

    The other bins keep their terms, and the average shift that they would have had.
    """
    shifts = _set_shifts(terms, recipe)
    if not shifts:
        return terms
    variable, fixed = terms.variable, list(shifts)
    is_free = variable.filled.copy()
    is_free[fixed] = False
    design = terms.design * is_free[:, None]
    level = 0.0
    if terms.centred and not variable.slope and is_free.any():
        count = variable.tally.count[is_free]
        design[is_free] -= np.average(design[is_free], axis=0, weights=count)
        level = float(np.average(effect[is_free], weights=count)) - average_risk(variable.tally, effect)
    used: list[int] = [0] if variable.slope else []
    for term in range(len(used), len(terms.names)):
        if np.linalg.matrix_rank(design[:, [*used, term]], 1e-9) > len(used) - bool(variable.slope):
            used.append(term)
    pins = np.full(len(fixed), _PIN_PER_ROW * variable.tally.count.sum())
    unpinned = np.zeros(len(used))
    return replace(
        terms,
        names=[
            *(terms.names[term] for term in used),
            *(f"{bin_term(variable, index)} (set)" for index in fixed),
        ],
        design=np.column_stack([design[:, used], np.eye(len(design))[:, fixed]]),
        penalty=np.diag(np.append(unpinned, pins)),
        prior_mean=np.append(unpinned, np.subtract(list(shifts.values()), level)),
        sign=terms.sign if 0 in used else 0,
        centred=terms.centred and variable.slope is not None,
        fixed=tuple(fixed),
        level=level,
    )
