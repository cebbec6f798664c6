"""How scores and approvals move when one variable is missing or shifts, with the others as they are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.blocks.arrays import Floats, Integers, spans
from scorecard.blocks.passes import Blocks
from scorecard.card.feature import Feature
from scorecard.card.placement import Placed
from scorecard.card.ranges import ordinary_numbers
from scorecard.data.categories import category_key
from scorecard.data.columns import Column, levels_of
from scorecard.decisions.cutoffs import stated_cutoff, working_cutoff
from scorecard.population.sample import Sample, Scored
from scorecard.text import lines, shown

_SHIFT = 0.1
_BLOCK_ROWS = 1 << 16
_COLUMNS = ["variable", "scenario", "change", "score_change", "approval_change", "decisions_changed"]


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity:
    """What each of a few changes to one variable does to all the applicants.

    `table` has a row per variable and `scenario` (missing, lower, higher or worse), with the `change` in
    words, the mean `score_change` in points, the `approval_change` from `approval_rate`, and the share of
    `decisions_changed` either way. Approved means a score of `cutoff` or more.
    """

    cutoff: int
    cutoff_assumed: bool
    approval_rate: float
    table: pd.DataFrame

    def __repr__(self) -> str:
        return lines(f"{self.approval_rate:.1%} are approved at the cut-off {self.cutoff}", shown(self.table))


class _Scenario(NamedTuple):
    """`points` gives the variable's new points from its rows, of which `share` take them."""

    key: str
    words: str
    points: Callable[[Placed, Column], Integers | int]
    share: float = 1.0


def _is_count(binning: Binning) -> bool:
    """A tenth of a small whole number would round to nothing."""
    return binning.whole and (binning.typical or 0) * _SHIFT < 1


def _points_of_shifted_numbers(direction: int, placed: Placed, column: Column) -> Integers:
    """Gaps and codes stay as they are, and no number is moved past the fitted range."""
    binning, slope = placed.feature.binning, placed.feature.slope
    numbers = ordinary_numbers(binning, column)
    shifted = numbers + direction * (1 if _is_count(binning) else _SHIFT * np.abs(numbers))
    if binning.whole:
        shifted = np.round(shifted)
    if binning.fitted_range:
        low, high = binning.fitted_range
        shifted = np.minimum(np.maximum(shifted, np.minimum(low, numbers)), np.maximum(high, numbers))
    codes = binning.assign_numbers(shifted)
    moved = Placed(placed.feature, codes, slope.distances(shifted, codes == 0) if slope else None)
    return np.where(np.isnan(numbers), placed.points(), moved.points())


def _points_of_next_category(direction: int, placed: Placed, column: Column) -> Integers:
    binning = placed.feature.binning
    order = [category_key(value) for bin in binning.bins if bin.kind == "category" for value in bin.values]
    steps = order[::direction]
    following = dict(pairwise(steps))
    levels = levels_of(column)
    keys = map(category_key, levels.texts().to_pylist())
    points = [placed.feature.points[binning.index_of(following.get(key, key))] for key in keys]
    return np.array(points, dtype=np.int64)[levels.codes]


def _scenarios(feature: Feature) -> list[_Scenario]:
    binning = feature.binning
    never_seen = ", and scored as unseen" if binning.missing_index == binning.unseen_index else ""
    missing = _Scenario(
        "missing", f"missing for everyone{never_seen}", lambda *_: feature.points[binning.missing_index]
    )
    if binning.kind == "nominal":
        worst = int(np.argmin(np.where(feature.counts.tally.rows > 0, feature.points, np.inf)))
        words = f"{_SHIFT:.0%} of applicants move to its worst bin"
        return [missing, _Scenario("worse", words, lambda *_: feature.points[worst], _SHIFT)]
    if binning.kind == "ordered":
        step, shifted = "one category", _points_of_next_category
    else:
        step, shifted = "1" if _is_count(binning) else f"{_SHIFT:.0%}", _points_of_shifted_numbers
    lower = _Scenario("lower", f"every value {step} lower", partial(shifted, -1))
    higher = _Scenario("higher", f"every value {step} higher", partial(shifted, 1))
    return [missing, lower, higher]


def _changes(cutoff: int, scored: Scored, frame: pd.DataFrame, rows: slice) -> Floats:
    """Per scenario, these rows' summed change in score, approvals and decisions."""
    weight, margin = scored.outcome[rows].row_weights, scored.score[rows] - cutoff
    approved = margin >= 0
    changes = []
    for placed in scored.placement[rows].variables:
        points, column = placed.points(), frame[placed.feature.name].iloc[rows]
        for scenario in _scenarios(placed.feature):
            change = scenario.points(placed, column) - points
            differs = (margin + change >= 0) != approved
            changed, lost = weight @ differs, weight @ (differs & approved)
            changes.append(scenario.share * np.array([weight @ change, changed - 2 * lost, changed]))
    return np.reshape(changes, (-1, 3))


def _sums(cutoff: int, scored: Scored, frame: pd.DataFrame) -> tuple[float, float, Floats]:
    """The applicants, the approved, and the changes of every scenario."""
    weight = scored.outcome.row_weights
    blocks = Blocks[slice](list(spans(max(len(weight), 1), _BLOCK_ROWS)))
    changes = blocks.total(partial(_changes, cutoff, scored, frame))
    return float(weight.sum()), float(weight @ (scored.score >= cutoff)), changes


def sensitivity_of_sample(sample: Sample, cutoff: float | None = None) -> Sensitivity:
    """Over every applicant, at the given cut-off or else the card's."""
    card = sample.card
    lowest = working_cutoff(card, cutoff)
    applicants, approved, changes = sample.with_everyone().total(partial(_sums, lowest))
    described = [
        (feature.name, each.key, each.words) for feature in card.features for each in _scenarios(feature)
    ]
    records = [(*words, *figures) for words, figures in zip(described, changes / applicants)]
    table = pd.DataFrame(records, columns=_COLUMNS)
    return Sensitivity(lowest, stated_cutoff(card, cutoff) is None, approved / applicants, table)
