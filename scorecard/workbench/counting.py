"""Goods and bads per bin on any rows, whole or by period."""

from collections.abc import Sequence
from functools import partial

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


def bin_tallies(sample: Sample, binnings: Sequence[Binning], periods: Grouping | None = None) -> list[Tally]:
    """For each binning, its tally, all from one pass. With `periods`, each has its own run of the bins."""
    names = [*(binning.name for binning in binnings), *([periods.name] if periods else [])]
    return list(sample.frames(names).total(partial(_block_tallies, sample.reader, binnings, periods)))


def by_period(tally: Tally, periods: Grouping) -> dict[str, Tally]:
    """The runs of such a tally, for the periods that have loans."""
    spans = np.arange(len(tally)).reshape(len(periods.labels), -1)
    return {label: tally[span] for label, span in zip(periods.labels, spans) if tally.rows[span].any()}
