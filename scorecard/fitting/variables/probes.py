"""A basis for each variable that the target had no say in, on which its significance is tested.

For ordered classes: the normal score of the rank, and its square. For categories: indicators of levels,
small ones pooled by size. Gaps and special codes get indicators.
"""

import numpy as np

from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.tally import Tally
from scorecard.fitting.variables.bases import normal_scores

_MOST_POOLS = 60
_EXPECTED_PER_POOL = 5.0


def _pools(rows: Floats, least: float) -> Integers:
    """Levels from the largest down, each pool closing once it holds `least` rows."""
    pools = np.empty(len(rows), dtype=np.intp)
    pool, filled = 0, 0.0
    order = np.argsort(-rows, kind="stable")
    for level, count in zip(order.tolist(), rows[order].tolist()):
        pools[level] = pool
        filled += count
        if filled >= least:
            pool, filled = pool + 1, 0.0
    return pools


def probe_of(tally: Tally, ordinary: int, apart: Integers, has_order: bool) -> Floats:
    """Classes by probes."""
    rows = tally.rows
    if ordinary < 2:
        shared = np.zeros((ordinary, 0))
    elif has_order:
        scores = normal_scores(tally.count[:ordinary])
        shared = np.column_stack([scores, scores**2 - 1])[:, : ordinary - 1]
    else:
        rarer_per_row = min(part.sum() for part in tally.evidence()) / rows.sum()
        least = max(_EXPECTED_PER_POOL / rarer_per_row, rows[:ordinary].sum() / _MOST_POOLS)
        pools = _pools(rows[:ordinary], least)
        shared = np.eye(pools.max() + 1)[pools]
    probe = np.zeros((len(tally), shared.shape[1] + len(apart)))
    probe[:ordinary, : shared.shape[1]] = shared
    probe[apart, shared.shape[1] + np.arange(len(apart))] = 1
    return probe
