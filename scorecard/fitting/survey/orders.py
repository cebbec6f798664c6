"""Whether the outcomes agree with the order that a column's labels suggest."""

import math

import numpy as np

from scorecard.binning.search import best_explained
from scorecard.blocks.tally import Tally

CLEAR_Z = 2.58  # two-sided 1%
_MOST_MISFIT = 0.15
"""The share of the real differences in risk that an order may leave unexplained."""


def agrees_with_order(tally: Tally, is_quantity: bool) -> bool:
    """For categories in their suggested order.

    Bands of a quantity keep it unless risk clearly zigzags along it. Codes must also show a trend.
    """
    goods, bads = tally.evidence()
    loans = goods + bads
    # On this scale a bad rate has the variance 1 / loans, whatever its size.
    risk = 2 * np.arcsin(np.sqrt((bads + 3 / 8) / (loans + 3 / 4)))
    risk -= loans @ risk / loans.sum()
    if not is_quantity:
        step = np.arange(len(loans)) - loans @ np.arange(len(loans)) / loans.sum()
        if abs(loans @ (step * risk)) < CLEAR_Z * math.sqrt(loans @ step**2):
            return False
    differences = loans @ risk**2
    misfit = differences - max(best_explained(sign * risk, loans, is_quantity) for sign in (1, -1))
    freedom = len(loans) - 1
    by_chance = freedom + CLEAR_Z * math.sqrt(2 * freedom)
    return bool(misfit <= max(by_chance, freedom + _MOST_MISFIT * (differences - freedom)))
