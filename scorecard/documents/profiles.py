"""A card's bin table, arranged by variable and worded for a reader."""

import math
from collections import defaultdict
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from scorecard.binning.bins import Binning
from scorecard.binning.words import amount
from scorecard.blocks.arrays import Floats
from scorecard.card.card import Card
from scorecard.card.feature import Feature, Slope
from scorecard.data.categories import category_text
from scorecard.documents.tables import Mark, dots

BinRow = SimpleNamespace
"""The columns of `card.table()`, and `position`, `words`, `members` and `sloped`."""


def figures_of(rows: list[BinRow], name: str) -> Floats:
    return np.array([getattr(row, name, np.nan) for row in rows], float)


def row_dots(rows: list[BinRow], name: str, zero: float = 0) -> list[Mark]:
    values, lows, highs = (figures_of(rows, name + end) for end in ("", "_low", "_high"))
    return dots(values, lows, highs, zero=zero)


class VariableProfile(NamedTuple):
    """One variable. `bins` has every bin that a value can reach; a slope's row is per `step`."""

    feature: Feature
    label: str
    unit: str
    step: float
    bins: list[BinRow]

    @property
    def seen(self) -> list[BinRow]:
        return [row for row in self.bins if row.kind != "unseen"]

    @property
    def slopes(self) -> list[BinRow]:
        return [row for row in self.bins if row.sloped]

    @property
    def compared(self) -> list[BinRow]:
        """The bins with an odds ratio against the reference."""
        return [row for row in self.seen if row.count and not row.reference and not row.sloped]

    @property
    def against(self) -> str:
        """What the odds ratios of the bins compare with."""
        if self.feature.slope:
            return amount(self.feature.slope.centre, self.unit)
        return str(self.bins[self.feature.reference].words)


Profiles = Mapping[str, VariableProfile]


def profiles(card: Card) -> Profiles:
    rows = defaultdict(list)
    for record in card.table().to_dict("records"):
        rows[record["variable"]].append(record)
    return {feature.name: _profile(card, feature, rows[feature.name]) for feature in card.features}


def bin_words(binning: Binning, unit: str) -> list[str]:
    """The last bin is named for what reaches it, and is empty if nothing can."""
    last = binning.unseen_index
    reaching = [f"code {category_text(code)}" for code in binning.bins[last].values]
    if not binning.is_numeric and binning.other_index == last:
        reaching = ["any other value"]
    if binning.missing_index == last:
        reaching.append("missing")
    return [*binning.words(unit)[:-1], ", or ".join(reaching)]


def _profile(card: Card, feature: Feature, records: list[Any]) -> VariableProfile:
    unit = card.unit(feature.name)
    spoken = bin_words(feature.binning, unit)
    bins = [
        BinRow(**record | {"words": words}, position=position, members=bin.values, sloped=False)
        for position, (record, bin, words) in enumerate(zip(records, feature.binning.bins, spoken))
        if words
    ]
    step = _round_step(feature.slope) if feature.slope else 1.0
    if feature.slope:
        _per_step(bins[0], step, unit)
    return VariableProfile(feature, card.label(feature.name), unit, step, bins)


def _round_step(slope: Slope) -> float:
    """A round amount near the spread, since an odds ratio of 1.00002 per dollar tells nobody anything."""
    if slope.highest - slope.lowest == 1 and slope.spread > 0.05:
        return 1.0
    spread = slope.spread or 1
    exponent = math.floor(math.log10(spread))
    steps = [float(f"{digit}e{exponent}") for digit in (0.5, 1, 2, 5)]
    return max(step for step in steps if step <= spread)


def _per_step(row: BinRow, step: float, unit: str) -> None:
    row.sloped = True
    row.words = f"each {amount(step, unit)} more"
    for end in "", "_low", "_high":
        shift = getattr(row, f"log_odds{end}") * step
        setattr(row, f"log_odds{end}", shift)
        setattr(row, f"odds_ratio{end}", np.exp(min(shift, 700)))
        setattr(row, f"points{end}", getattr(row, f"points{end}") * step)
