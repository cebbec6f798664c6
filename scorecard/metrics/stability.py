"""Whether shares have moved: one by its binomial tail, or all by PSI and its p-value (Yurdakul 2018)."""

import math
from typing import Any

import numpy as np
from scipy.special import betainc, chdtrc, chdtri, rel_entr

from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.tally import Tally
from scorecard.metrics.risks import effective_rows, ratio

_FEWEST_EXPECTED = 12
"""Below this many rows in a class, PSI outgrows its chi-square distribution and raises false alarms."""


def binomial_tail(hits: Any, misses: Any, chance: Any, upper: Any) -> Any:
    """The chance of as many hits or more where `upper`, and else of as few. Counts may be fractions."""
    return np.where(upper, betainc(hits, misses + 1, chance), betainc(misses, hits + 1, 1 - chance))


_SWOLLEN = 2
"""Times the fewest expected rows, which a class that expects fewer hardly holds by chance."""


def _pools(expected: Floats) -> Integers:
    """For each class, its pool: neighbours are joined until they expect enough rows."""
    pools = np.zeros(len(expected), np.intp)
    pool = 0
    held = 0.0
    for index, rows in enumerate(expected):
        pools[index] = pool
        held += rows
        if held >= _FEWEST_EXPECTED:
            pool += 1
            held = 0.0
    return np.minimum(pools, max(pool - 1, 0))


def _inverse_size(tally: Tally) -> float:
    """1/n, where under sampling weights n allows for the mean design effect over classes (Rao and Scott)."""
    squares = tally.square_pairs.sum(axis=0)
    total = tally.count.sum()
    overall = squares.sum() / total
    typical = np.nan_to_num(ratio(squares, tally.count), nan=overall)
    return float((typical * (1 - 2 * tally.share) + overall * tally.share).sum() / total / (len(tally) - 1))


def stability(before: Tally, now: Tally) -> dict[str, float]:
    """PSI, the value that chance exceeds one time in twenty, and two p-values. NaN if rows are too few.

    Far out, where one test among hundreds is judged, PSI's own p-value is too small and the G-test's is not.
    """
    sizes = np.array([effective_rows(tally.summed())[0] for tally in (before, now)])
    common = (sizes[0] * before.share + sizes[1] * now.share) / sizes.sum()
    smaller = (before, now)[sizes.argmin()]
    # A rare class that has swollen in the smaller sample must not be pooled out of sight.
    pools = _pools(np.maximum(common, smaller.share / _SWOLLEN) * sizes.min())
    classes = int(pools.max()) + 1
    if classes < 2:
        psi = 0.0 if np.array_equal(before.share, now.share) else math.nan
        return {"psi": psi, "psi_critical": math.nan, "p_value": 1 - psi, "p_g_test": 1 - psi}
    before, now = before.grouped(pools, classes), now.grouped(pools, classes)
    # An empty class counts as half a row, which keeps the index finite.
    old, new = (
        np.where(tally.count > 0, tally.share, 0.5 / size) for tally, size in zip((before, now), sizes)
    )
    psi = float((new - old) @ np.log(new / old))
    sizes = 1 / np.array([_inverse_size(before), _inverse_size(now)])
    unit = (1 / sizes).sum()
    shares = np.array([before.share, now.share])
    likelihood_ratio = 2 * sizes @ rel_entr(shares, sizes @ shares / sizes.sum()).sum(axis=1)
    return {
        "psi": psi,
        "psi_critical": float(unit * chdtri(classes - 1, 0.05)),
        "p_value": float(chdtrc(classes - 1, psi / unit)),
        "p_g_test": float(chdtrc(classes - 1, max(likelihood_ratio, 0))),
    }
