"""Signs of a broken data feed, which bins can hide: gaps, new values and numbers outside the fitted range."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Integers
from scorecard.blocks.passes import add
from scorecard.blocks.tally import Tally
from scorecard.card.placement import Placed
from scorecard.card.ranges import ordinary_numbers, range_flags
from scorecard.data.categories import FEWEST_ROWS_TO_NAME, category_key
from scorecard.data.columns import Column, numbers_of
from scorecard.data.outcome import Outcome
from scorecard.metrics.risks import effective_rows
from scorecard.population.periods import text_levels
from scorecard.review.baseline import Baseline

_USUAL, _GAP, _NEW, _OUTSIDE, _OFF_SCALE, _ZERO = _STATES = range(6)
_NAMED_STATES = {"new": _NEW, "gap": _GAP, "outside": _OUTSIDE, "off_scale": _OFF_SCALE}
_VALUE_COLUMNS = [
    *("period", "variable", "rows", "effective_rows"),
    *(f"{state}_{measure}" for state in _NAMED_STATES for measure in ("rows", "share")),
    *("gap_share_development", "nonzero_share"),
]
_UNLISTED_COLUMNS = ["period", "variable", "value", "rows", "share"]

Unlisted = dict[int, dict[str, Tally]]
"""By period and value."""


class Feed(NamedTuple):
    """One variable's rows per period and state, and those with each category that the card does not list."""

    states: Tally
    unlisted: Unlisted


def _unlisted(level: Integers, keys: Sequence[str], period: Integers, outcome: Outcome) -> Unlisted:
    keyed = outcome.tally_by(period.astype(np.int64) * len(keys) + level)
    found: Unlisted = {}
    for index in np.flatnonzero(keyed.tally.rows > 1):  # A column of identifiers would fill the memory.
        when, value = divmod(int(keyed.keys[index]), len(keys))
        tallies = found.setdefault(when, {})
        tallies[keys[value]] = add(tallies.get(keys[value]), keyed.tally[index])
    return found


def feed_of(placed: Placed, column: Column, period: Integers, periods: int, outcome: Outcome) -> Feed:
    feature, codes = placed.feature, placed.codes
    binning = feature.binning
    state = np.full(len(codes), _USUAL, np.int8)
    unlisted: Unlisted = {}
    if binning.rule:
        _, is_outside, is_nonzero, is_off_scale = range_flags(binning, ordinary_numbers(binning, column))
        state[~is_nonzero] = _ZERO
        state[is_off_scale] = _OFF_SCALE
        state[np.isin(codes, feature.unseen_bins)] = _NEW
        state[is_outside] = _OUTSIDE
        state[np.isnan(numbers_of(column, binning.rule))] = _GAP
    else:
        level, texts = text_levels(column)
        state[np.isin(codes, feature.unseen_bins)] = _NEW
        state[np.array([not text for text in texts], dtype=bool)[level]] = _GAP
        is_unlisted = np.array([bool(text) and category_key(text) not in binning.lookup for text in texts])
        if len(level) and (rows := is_unlisted[level]).any():
            unlisted = _unlisted(level[rows], texts, period[rows], outcome[rows])
    return Feed(
        outcome.tally(period.astype(np.intp) * len(_STATES) + state, periods * len(_STATES)), unlisted
    )


def feed_tables(
    baseline: Baseline, feeds: Sequence[Feed], spans: Mapping[str, Sequence[int]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The states and the unlisted values of each variable. `spans` has the periods under each label."""
    values, unlisted = [], []
    for label, periods in spans.items():
        slots = np.add.outer(np.multiply(periods, len(_STATES)), _STATES).ravel()
        for feature, before, feed in zip(baseline.card.features, baseline.classes, feeds):
            tally = feed.states[slots].grouped(slots % len(_STATES), len(_STATES))
            total = tally.summed()
            record = [label, feature.name, int(total.rows[0]), effective_rows(total)[0]]
            for state in _NAMED_STATES.values():
                record += [int(tally.rows[state]), tally.share[state]]
            gaps_before = before.share[feature.distribution[0].missing_index]
            values.append([*record, gaps_before, tally.share[[_USUAL, _OUTSIDE, _OFF_SCALE]].sum()])
            within = [found for period, found in feed.unlisted.items() if period in periods]
            tallies: dict[str, Tally] = reduce(add, within, {})
            for value, held in tallies.items():
                if held.rows[0] >= FEWEST_ROWS_TO_NAME:
                    share = held.count[0] / total.count[0]
                    unlisted.append((label, feature.name, value, int(held.rows[0]), share))
    types = {"rows": np.int64, "share": np.float64}
    named = pd.DataFrame(unlisted, columns=_UNLISTED_COLUMNS).astype(types)
    commonest_first = named.sort_values("rows", ascending=False, kind="stable", ignore_index=True)
    return pd.DataFrame(values, columns=_VALUE_COLUMNS), commonest_first
