"""Whether a card's numbers follow from each other."""

from itertools import pairwise

import numpy as np

from scorecard.card.arithmetic import wrong_numbers
from scorecard.card.card import Card
from scorecard.card.feature import Feature
from scorecard.fitting.variables.bases import THIN_ROWS


def _term_is_woe(feature: Feature) -> bool:
    """But for a bin without rows. One that is thin, or whose points were set, may be neutral."""
    term, rows = np.array(feature.design)[:, 0], feature.counts.tally.rows
    may_be_neutral = rows < THIN_ROWS
    may_be_neutral[list(feature.fixed)] = True
    is_checked = (rows > 0) & ~(may_be_neutral & (term == 0))
    return np.allclose(term[is_checked], np.array(feature.woe)[is_checked], rtol=1e-9, atol=1e-8)


def inconsistencies(card: Card) -> list[str]:
    """A sentence for each number in the card that does not follow from the others."""
    faults = list(wrong_numbers(card))
    for feature in card.features:
        ranges = [bin for bin in feature.binning.bins if bin.kind == "range"]
        if any(this.high != following.low for this, following in pairwise(ranges)):
            faults.append(f"the ranges of {feature.name!r}")
        if feature.sign and not feature.slope and not _term_is_woe(feature):
            faults.append(f"the term and the WoE of {feature.name!r}")
    return [f"In the card, {fault} do not fit together." for fault in faults]
