"""From a fit to a card's features: shifts, points and the unseen row."""

from functools import partial

import numpy as np

from scorecard.binning.woe import average_risk
from scorecard.blocks.arrays import Floats, frozen
from scorecard.card.feature import Counts, Feature, Slope
from scorecard.card.recipe import Recipe
from scorecard.fitting.models.terms import Terms, reference_bin
from scorecard.fitting.rows.coding import Coded, Key
from scorecard.fitting.rows.sample import CodedSample
from scorecard.fitting.variables.variable import Variable


def _distance_sums(name: str, block: Coded) -> Floats:
    distance, weight = block.columns[Key(name, "distance")], block.outcome.weight
    weighted = distance if weight is None else weight * distance
    return np.array([weighted.sum(), weighted @ distance])


def _distance_moments(variable: Variable, sample: CodedSample) -> tuple[float, float]:
    """The mean distance along the slope, and its standard deviation."""
    sums = sample.blocks.total(partial(_distance_sums, variable.name))
    mean, square = (sums / variable.tally.count[0]).tolist()
    return mean, max(square - mean**2, 0) ** 0.5


def _slope(variable: Variable, per_unit: float, sample: CodedSample, recipe: Recipe) -> Slope | None:
    if variable.slope is None:
        return None
    mean, spread = _distance_moments(variable, sample)
    centre, lowest, highest = variable.slope
    return Slope(
        centre=centre,
        log_odds=per_unit,
        points=float(f"{-recipe.scale.factor * per_unit:.6g}") + 0.0,
        lowest=lowest,
        highest=highest,
        mean=centre + mean,
        spread=spread,
        classes=variable.classes.binning,
        class_counts=Counts.of(variable.classes.tally),
    )


def _average_row(terms: Terms, coef: Floats, sample: CodedSample) -> Floats:
    """The design row that stands for the portfolio's average risk."""
    if not terms.centred:
        # Along the pinned terms, so that set points stay exact when rejects move the other coefficients.
        pinned = coef * terms.is_pinned
        along = pinned if pinned @ pinned > 1e-12 else coef
        return np.asarray(-terms.level * along / (along @ along or 1))
    tally = terms.variable.tally
    row = tally.share @ terms.design
    if terms.variable.slope:
        mean, _ = _distance_moments(terms.variable, sample)
        row[0] = tally.share[0] * mean
    elif coef.any():
        average = average_risk(tally, terms.design @ coef)
        row += (average - row @ coef) * coef / (coef @ coef)
    return np.asarray(row)


def _worst_row(terms: Terms, coef: Floats) -> Floats:
    rows = terms.design[terms.variable.filled]
    if slope := terms.variable.slope:
        ends = np.outer([slope.lowest - slope.centre, slope.highest - slope.centre], np.eye(len(coef))[0])
        rows = np.vstack([rows, ends])
    return np.asarray(rows[(rows @ coef).argmax()])


def whole_design(terms: Terms, coef: Floats, sample: CodedSample, recipe: Recipe) -> tuple[Floats, Floats]:
    """The design with a row for each bin that holds no loan, and the row that shifts are measured from."""
    average = _average_row(terms, coef, sample)
    design = terms.design.copy()
    design[~terms.variable.filled] = _worst_row(terms, coef) if recipe.unseen == "worst" else average
    return design, np.zeros(len(coef)) if terms.variable.slope else average


def make_feature(
    terms: Terms, coef: Floats, origin: Floats, bin_covariance: Floats, sample: CodedSample, recipe: Recipe
) -> Feature:
    """`terms` have their whole design."""
    variable, design = terms.variable, terms.design.copy()
    shifts = (design - origin) @ coef + 0.0
    if variable.slope:
        design[:, 0] += variable.slope.centre
    return Feature(
        binning=variable.binning,
        counts=Counts.of(variable.tally),
        woe=tuple(variable.woe.tolist()),
        log_odds=tuple(shifts.tolist()),
        points=tuple(round(-recipe.scale.factor * shift) for shift in shifts.tolist()),
        reference=reference_bin(variable, recipe),
        terms=tuple(terms.names),
        design=frozen(design),
        bin_covariance=frozen(bin_covariance) if bin_covariance.any() else None,
        penalty=frozen(terms.penalty) if terms.penalty.any() else None,
        prior_mean=tuple(terms.prior_mean.tolist()) if terms.prior_mean.any() else None,
        slope=_slope(variable, float(coef[0]), sample, recipe),
        sign=terms.sign,
        fixed=terms.fixed,
        centred=terms.centred,
    )
