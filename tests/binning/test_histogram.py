from functools import reduce
from operator import add

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scorecard.binning.fine import fine_cuts, roundest
from scorecard.binning.histogram import Histogram
from scorecard.binning.values import NumberValues, SpecialCodes
from scorecard.data.numbers import NumberRule
from scorecard.data.outcome import Outcome

COLUMNS = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "single": lambda rng, rows: rng.lognormal(0, 3, rows).astype(np.float32),
    "offset": lambda rng, rows: 1.7e9 + rng.integers(0, 5000, rows),
    "few": lambda rng, rows: rng.choice([-9, 0, 1, 2.5, np.inf, -np.inf, np.nan], rows),
    "wild": lambda rng, rows: rng.standard_cauchy(rows) ** 9 * (rng.random(rows) < 0.5),
}


def histogram(values, bad):
    return Histogram.of(values, Outcome(bad), np.flatnonzero(bad), special=(-9.0,))


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("is_sorted", [False, True])
def test_parts_merge_into_the_whole(kind, is_sorted):
    rng = np.random.default_rng(0)
    values, bad = COLUMNS[kind](rng, 20_000), rng.random(20_000) < 0.2
    parts = np.split(values.argsort() if is_sorted else np.arange(20_000), [0, 3, 400, 9000, 9000])
    whole, merged = (
        histogram(values, bad),
        reduce(add, [histogram(values[part], bad[part]) for part in parts]),
    )
    assert_array_equal(merged.lows, whole.lows)
    assert_array_equal(merged.highs, whole.highs)
    assert_array_equal(merged.tally.sums, whole.tally.sums)


@pytest.mark.parametrize("kind", COLUMNS)
def test_fine_classes_count_exactly_the_rows_between_their_cuts(kind):
    rng = np.random.default_rng(1)
    values, bad = COLUMNS[kind](rng, 5000), rng.random(5000) < 0.2
    counted = NumberValues("x", histogram(values, bad), NumberRule(), SpecialCodes(held=(-9.0,)))
    cuts = fine_cuts(counted.histogram)
    binning = counted.binning(cuts)
    fine = counted.tally.grouped(counted.bin_of_value(binning), len(binning.bins))[: len(cuts) + 1]
    ordinary = ~np.isnan(values) & (values != -9)
    classes = np.digitize(values.astype(str).astype(float)[ordinary], cuts)
    assert_array_equal(fine.count, np.bincount(classes))
    assert_array_equal(fine.bads, np.bincount(classes, bad[ordinary]))


@pytest.mark.parametrize(
    ("above", "up_to", "cut"),
    [
        (2, 3, 3),
        (12, 24, 20),
        (0, 0.01, 0.01),
        (-0.3, 7, 0),
        (-27, -12, -20),
        (0.2849, 0.2951, 0.29),
        (1999, 2003, 2000),
    ],
)
def test_cuts_are_the_shortest_decimals(above, up_to, cut):
    assert roundest(np.array([above], float), np.array([up_to], float)) == [cut]
