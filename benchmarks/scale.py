"""A fit and a scoring of more rows than the memory allowed, on two Dask worker processes.

python -m benchmarks.scale [ROWS]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from distributed import Client

import scorecard as sc
from benchmarks.portfolio import portfolio
from benchmarks.timing import in_turn, memory, timed

PART_ROWS = 250_000


def write_part(folder, part):
    portfolio(PART_ROWS, part=part).to_parquet(folder / f"{part:04}.parquet")


def main(rows=20_000_000):
    with tempfile.TemporaryDirectory() as name:
        book = Path(name, "book")
        book.mkdir()
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(write_part, book), range(rows // PART_ROWS)))
        cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with Client(**cluster), memory() as readings:
            loans = dd.read_parquet(book)
            fitting, card = timed(lambda: sc.fit(loans, "bad"))
            scoring, _ = timed(lambda: card.score(loans).to_frame().to_parquet(Path(name, "scores")))
            scored = len(dd.read_parquet(Path(name, "scores")))
        part = pd.concat(map(pd.read_parquet, sorted(book.iterdir())[:4]), ignore_index=True)
        reading, _ = timed(lambda: list(map(pd.read_parquet, sorted(book.iterdir())[:4])))
        held = dd.from_pandas(part, npartitions=4).persist()
        in_memory, on_threads = in_turn([partial(sc.fit, table, "bad") for table in (part, held)], 5)
    per_row = fitting / scored * len(part)
    print(f"{len(part):,} rows in memory: Dask {on_threads:.2f} s; pandas {in_memory:.2f} s")
    print(f"As many from Parquet: Dask's workers {per_row:.2f} s; pandas {in_memory + reading:.2f} s")
    peak = max(readings) / 1e9
    print(f"{scored:,} rows: fit {fitting:.0f} s, scoring {scoring:.0f} s, peak {peak:.2f} GB in all")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
