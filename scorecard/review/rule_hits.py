"""How many applicants meet each decline rule, and when that changed. A card does not record it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from scorecard.blocks.arrays import Floats
from scorecard.blocks.tally import Tally
from scorecard.data.rules import Rule
from scorecard.metrics.risks import ratio
from scorecard.metrics.stability import binomial_tail
from scorecard.review.findings.records import Thresholds

_COLUMNS = ["period", "rule", "rows", "share", "applicants", "effective_rows"]


def rule_table(rules: Sequence[Rule], hits: Mapping[str, Sequence[Tally]]) -> pd.DataFrame:
    """By period and rule, `hits` has the rows that do not meet the rule, then those that do."""
    records = []
    for position, rule in enumerate(rules):
        tallies = {period: each[position] for period, each in hits.items()}
        met = tallies[""][1]
        weight_of_hit = ratio(met.square_pairs.sum(), met.count.sum())
        for period, tally in tallies.items():
            total = tally.count.sum()
            # Kish's size, unless the few rows that meet the rule weigh more than the others.
            effective = total / np.fmax(tally.square_pairs.sum() / total, weight_of_hit)
            rows = tally.rows.astype(np.int64)
            records.append((period, rule.name, rows[1], tally.share[1], rows.sum(), effective))
    return pd.DataFrame(records, columns=_COLUMNS)


class Run(NamedTuple):
    """Periods in a row, from `start` to before `stop`, with their `share` of hits and that of the others."""

    start: int
    stop: int
    share: float
    usual: float


def _oddest_run(shares: Floats, sizes: Floats, limits: Thresholds) -> Run | None:
    """Given their total, a run's hits are binomial. A run from the first period is the rest of another."""
    starts, stops = np.add(np.triu_indices(len(sizes), 1), 1)
    hits, rows = (np.append(0, np.cumsum(each)) for each in (shares * sizes, sizes))
    inside, size = hits[stops] - hits[starts], rows[stops] - rows[starts]
    outside, part = hits[-1] - inside, size / rows[-1]
    share, usual = inside / size, outside / (rows[-1] - size)
    tail = binomial_tail(inside, outside, part, share > usual)
    is_large = np.maximum(share, usual) >= limits.rule_factor * np.minimum(share, usual)
    found = np.flatnonzero(is_large & (2 * tail * len(starts) < limits.significance))
    if not len(found):
        return None
    likelihood_ratio = rel_entr(inside, part * hits[-1]) + rel_entr(outside, (1 - part) * hits[-1])
    best = found[likelihood_ratio[found].argmax()]
    return Run(starts[best], stops[best], share[best], usual[best])


def odd_periods(table: pd.DataFrame, limits: Thresholds) -> Iterator[tuple[pd.DataFrame, Run]]:
    """The runs of one rule's periods that stand out. Each is then set aside, so that it hides no other."""
    while table["share"].any():
        run = _oddest_run(table["share"].to_numpy(), table["effective_rows"].to_numpy(), limits)
        if run is None:
            return
        periods = table[run.start : run.stop]
        yield periods, run
        table = table.drop(periods.index)
