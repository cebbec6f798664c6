"""Weight of evidence, information value and how far a bin's own bad rate can be believed."""

import numpy as np

from scorecard.blocks.arrays import Flags, Floats
from scorecard.blocks.tally import Tally


def is_smoothed(tally: Tally) -> Flags:
    """Bins that hold rows, but no bads or no goods."""
    return np.asarray((tally.count > 0) & ((tally.goods == 0) | (tally.bads == 0)))


def _smoothed_evidence(tally: Tally) -> tuple[Floats, Floats]:
    """Goods and bads, where a bin lacking either gains half a row of the rarer outcome and the other
    in the portfolio's proportion. Half a row of each would make a small bin of goods look risky."""
    goods, bads = tally.evidence()
    added = ((goods == 0) | (bads == 0)) * 0.5 / min(goods.sum(), bads.sum())
    return goods / goods.sum() + added, bads / bads.sum() + added


def weight_of_evidence(tally: Tally) -> Floats:
    """ln(share of bads / share of goods); zero for an empty bin."""
    good_share, bad_share = _smoothed_evidence(tally)
    return np.log(bad_share / good_share)


def average_risk(tally: Tally, effect: Floats) -> float:
    """The effect whose odds are the goods' mean odds, as is true of a WoE of zero."""
    return float(np.log(tally.goods @ np.exp(effect) / tally.goods.sum()))


def iv_parts(tally: Tally) -> Floats:
    difference = tally.bads / tally.bads.sum() - tally.goods / tally.goods.sum()
    return np.asarray(difference * weight_of_evidence(tally))


def information_value(tally: Tally) -> float:
    return float(iv_parts(tally).sum())


def woe_variance(tally: Tally) -> Floats:
    """The variance of each bin's log-odds: 1/goods + 1/bads (Woolf), in effective rows under weights."""
    goods, bads = tally.evidence()
    good_share, bad_share = _smoothed_evidence(tally)
    smoothed = 1 / (good_share * goods.sum()) + 1 / (bad_share * bads.sum())
    with np.errstate(divide="ignore", invalid="ignore"):
        exact = (tally.square_pairs / tally.weight_pairs**2).sum(axis=0)
    return np.asarray(np.where(np.isnan(exact), smoothed, exact))


def prior_rows(goods: Floats, bads: Floats) -> float:
    """How many rows the portfolio's bad rate is worth beside a category's own.

    A moment estimate of the true spread between categories, two standard errors on the cautious side.
    """
    goods, bads = goods[goods + bads > 0], bads[goods + bads > 0]
    rows = goods + bads
    rate, freedom = bads.sum() / rows.sum(), len(rows) - 1
    if not 0 < rate < 1 or freedom < 1:
        return float(rows.sum())
    chi_square = np.sum((bads - rows * rate) ** 2 / rows) / (rate * (1 - rate))
    excess = chi_square - freedom - 2 * np.sqrt(2 * freedom)
    return float((rows.sum() - rows @ rows / rows.sum()) / max(excess, 1.0))
