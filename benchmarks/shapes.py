"""The default fit beside optbinning's, on a long, a wide and a small table, in one run.

python -m benchmarks.shapes [GENERATOR.py]

A generator is a file with a function portfolio(rows, columns). By default it is benchmarks/portfolio.py.
"""

import runpy
import sys
import warnings
from functools import partial

import scorecard as sc
from benchmarks.portfolio import portfolio
from benchmarks.speed import optbinning_card
from benchmarks.timing import timed

SHAPES = [(6_000, 24), (18_000, 900), (900_000, 47)]


def main(generator=None):
    warnings.simplefilter("ignore")
    make = runpy.run_path(generator)["portfolio"] if generator else portfolio
    print("| Table | scorecard | optbinning | Ratio |\n|---|--:|--:|--:|")
    for rows, columns in SHAPES:
        loans = make(rows, columns)
        x, y = loans.drop(columns="bad"), loans["bad"]
        text = list(x.select_dtypes(exclude="number"))
        # The small table comes first and is repeated, so that neither side's time holds its imports.
        repeats = 11 if rows * columns < 1e6 else 1
        theirs = sorted(optbinning_card(x, y, text)[0] for _ in range(repeats))[repeats // 2]
        ours, _ = timed(partial(sc.fit, loans, "bad"), max(repeats, 3))
        print(f"| {rows:,} × {columns} | {ours:.3g} s | {theirs:.3g} s | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
