"""Goods and bads per bin on any rows, whole and by period."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import add

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.blocks.tally import Tally
from scorecard.population.sample import OutcomeReader, Sample
from scorecard.population.segments import Grouping


def _block_tallies(
    reader: OutcomeReader, binnings: Sequence[Binning], periods: Grouping | None, frame: pd.DataFrame
) -> tuple[Tally, ...]:
    frame, outcome, _ = reader.read(frame)
    period, count = (periods.assign(frame).astype(np.intp), len(periods.labels)) if periods else (0, 1)
    return tuple(
        outcome.tally(period * len(each.bins) + each.assign(frame[each.name]), count * len(each.bins))
        for each in binnings
    )


def bin_tallies(
    sample: Sample, binnings: Sequence[Binning], periods: Grouping | None = None
) -> Iterator[tuple[Tally, dict[str, Tally]]]:
    """For each binning, its tally and that of each period with loans, all from one pass."""
    names = [*(binning.name for binning in binnings), *([periods.name] if periods else [])]
    tallies = sample.frames(names).total(partial(_block_tallies, sample.reader, binnings, periods))
    for binning, tally in zip(binnings, tallies):
        runs = [tally[run] for run in np.arange(len(tally)).reshape(-1, len(binning.bins))]
        labelled = zip(periods.labels if periods else [], runs)
        yield reduce(add, runs), {label: run for label, run in labelled if run.rows.any()}
