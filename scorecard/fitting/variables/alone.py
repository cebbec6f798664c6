"""A variable binned by its own bad rates, without the other variables."""

import numpy as np

from scorecard.binning.grouping import prior_rows
from scorecard.binning.search import CLEAR_EVIDENCE, Curve, Limits, best_bins, best_cuts, shape_of
from scorecard.blocks.tally import Tally
from scorecard.card.recipe import Recipe
from scorecard.errors import OptionError
from scorecard.fitting.smooth.projection import PRICE_SHARE
from scorecard.fitting.variables.classes import Classes
from scorecard.fitting.variables.variable import Variable

_PRICE = 2.0
"""Raw bad rates are noisy, so a bin must gain what a difference of two standard errors does."""
_CONTRADICTED_BELOW = 0.25


def rate_curve(tally: Tally, ordinary: int, design_effect: float) -> Curve:
    """The ordinary classes' bad rates, as log-odds to first order. Means of them are pooled bad rates."""
    count = tally.count
    rate = tally.bads.sum() / count.sum()
    weight = count[:ordinary] * rate * (1 - rate)
    level = (tally.bads - count * rate)[:ordinary] / np.maximum(weight, 1e-300)
    return Curve(level, weight / design_effect, count[:ordinary] / count.sum())


def _require_trend(name: str, curve: Curve, trend: str) -> None:
    """Chance gives any trend some split, so it is contradicted if it finds little of a clear effect."""
    limits = Limits(_PRICE, len(curve.level))
    free = best_cuts(curve, limits, None)
    if (
        free.gain > 2 * CLEAR_EVIDENCE
        and best_cuts(curve, limits, trend).gain < _CONTRADICTED_BELOW * free.gain
    ):
        starts = [0, *free.starts]
        means = np.add.reduceat(curve.weight * curve.level, starts) / np.add.reduceat(curve.weight, starts)
        raise OptionError(
            f"Variable {name!r} cannot be cut with trend={trend!r}: its risk is clearly {shape_of(means)}. "
            "A trend is that of risk, not of points. Change it, set bins=, or exclude the variable."
        )


def binned_alone(classes: Classes, recipe: Recipe, design_effect: float) -> Variable:
    """These bins give a candidate's IV, and are where editing starts for one that is not in the card."""
    curve = rate_curve(classes.tally, classes.ordinary, design_effect)
    trend = recipe.trend_of(classes.name)
    if classes.has_order and trend in ("increasing", "decreasing", "peak", "valley"):
        _require_trend(classes.name, curve, trend)
    if not classes.has_order and classes.ordinary > 2:
        goods, bads = (part[: classes.ordinary] for part in classes.tally.evidence())
        rows = goods + bads
        curve = curve._replace(level=curve.level * rows / (rows + prior_rows(goods, bads)))
    price = max(_PRICE, PRICE_SHARE * float(curve.weight @ curve.level**2))
    bins, _ = best_bins(curve, classes.has_order, Limits(price, recipe.max_bins, recipe.min_bin_share), trend)
    means = np.bincount(bins, curve.weight * curve.level) / np.bincount(bins, curve.weight)
    return Variable.joining(classes, bins, shape_of(means) if classes.has_order else "none", recipe)
