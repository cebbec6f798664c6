"""Reading a long CSV beside pyarrow, and `scorecard fit` on it beside pandas and optbinning.

python -m benchmarks.files [GENERATOR.py]

A generator is as in benchmarks/shapes.py.
"""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.csv

import scorecard as sc
from benchmarks.portfolio import portfolio
from benchmarks.timing import in_turn, python, timed

# It prints the time of reading and fitting alone, without its imports. Ours is the whole process.
RIVAL = """
import sys, time
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

start = time.perf_counter()
x = pd.read_csv(sys.argv[1])
y = x.pop("bad")
process = BinningProcess(list(x), categorical_variables=list(x.select_dtypes(exclude="number")), n_jobs=2)
scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
Scorecard(process, LogisticRegression(), "pdo_odds", scaling).fit(x, y)
print(time.perf_counter() - start)
"""


def line(work, ours, peer, theirs):
    print(f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.2f}x |", flush=True)


def main(generator=None):
    make = runpy.run_path(generator)["portfolio"] if generator else portfolio
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "loans.csv")
        make(900_000, 47).to_csv(path, index=False)
        print("| Work | scorecard | Peer | Peer's time | Ratio |\n|---|--:|---|--:|--:|")
        reading, plain = in_turn([lambda: len(sc.read(path)), lambda: len(pyarrow.csv.read_csv(path))], 9)
        line("`sc.read`", reading, "pyarrow's reader", plain)
        fitting, _ = timed(
            python("-m", "scorecard", "fit", path, "--target", "bad", "--out", Path(folder, "card")), 5
        )
        rival = subprocess.run(
            [sys.executable, "-c", RIVAL, path], check=True, capture_output=True, text=True
        )
        line(
            "`scorecard fit`, with its report",
            fitting,
            "`read_csv` and optbinning",
            float(rival.stdout.split()[-1]),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
