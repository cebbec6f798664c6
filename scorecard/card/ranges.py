"""Telling a batch in other units from one that the card can score, and telling of single numbers far out.

One applicant may be extreme, and is scored. A batch is refused if most of a number's values are odd, outside
the fitted range or off scale, and honest applicants would hardly ever be so many and so far off. If they
might, it is scored with a warning.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.binning.words import amount
from scorecard.blocks.arrays import Flags, Floats
from scorecard.card.content import CardContent
from scorecard.card.feature import Feature
from scorecard.card.reach import (
    THINNING,
    UNUSUAL,
    code_numbers,
    fitted_sizes,
    is_distant,
    scale_limits,
    steps_beyond,
)
from scorecard.data.categories import FEWEST_ROWS_TO_NAME
from scorecard.data.columns import Column, as_printed, numbers_of
from scorecard.data.frames import select
from scorecard.errors import DataError, RangeWarning, require_choice, warn
from scorecard.text import counted, plain

OutOfRange = Literal["error", "allow"]

_CHANCE = 1e-6
_DRIFT = 0.05
"""The share of honest applicants that time may move to where fitting saw next to none."""
_ROWS_LOOKED_AT = 10_000
_IF_RIGHT = ' If the values are right, say so with out_of_range="allow".'


def ordinary_numbers(binning: Binning, column: Column) -> Floats:
    """Each row's number, with NaN for a gap, a special code or an infinity."""
    assert binning.rule
    numbers = as_printed(numbers_of(column, binning.rule))
    return np.where(np.isfinite(numbers) & ~np.isin(numbers, code_numbers(binning)), numbers, np.nan)


def range_flags(binning: Binning, numbers: Floats) -> Flags:
    """Whether each of the `ordinary_numbers` is there, outside the range, not zero, and off scale."""
    low, high = binning.fitted_range or (-np.inf, np.inf)
    size, (small, large) = np.abs(numbers), scale_limits(binning)
    is_off_scale = (size > 0) & ((size < small) | (size > large))
    return np.array([~np.isnan(numbers), (numbers < low) | (numbers > high), size > 0, is_off_scale])


def fitted_words(card: CardContent, name: str) -> str:
    """A number's fitted range, such as "18 to 70 years"."""
    low, high = card.feature(name).binning.fitted_range or (-np.inf, np.inf)
    return _span_words(low, high, card.unit(name))


def _span_words(low: float, high: float, unit: str) -> str:
    return f"{amount(low, unit, repeated=True)} to {amount(high, unit)}"


def _honest_chances(feature: Feature, numbers: Floats, is_outside: Flags, is_off_scale: Flags) -> Floats:
    """For each odd number, the chance that an honest applicant lies at least as far off."""
    binning, sizes = feature.binning, np.abs(numbers)
    fitted_rows = feature.counts.tally.rows[feature.ordinary_bins].sum()

    def by_usual_sizes(sizes: Floats) -> Floats:
        unusual = max(UNUSUAL, FEWEST_ROWS_TO_NAME / (fitted_rows + 1))
        steps = steps_beyond(binning, sizes, *binning.usual_sizes or (0, np.inf))
        return (unusual + _DRIFT) * THINNING**steps

    outside = sizes[is_outside]
    steps_outside = steps_beyond(binning, outside, *fitted_sizes(binning))
    by_range = (2 / (fitted_rows + 1) + _DRIFT) * THINNING**steps_outside
    # Being off scale counts once for each value, as its rows may all be one applicant's.
    is_telling = is_off_scale[is_outside] & ~pd.Series(outside).duplicated().to_numpy()
    by_scale = np.where(is_telling, by_usual_sizes(outside), 1)
    inside = sizes[is_off_scale & ~is_outside]
    fractions = feature.reach.missed(inside)
    inside = np.append(inside[fractions], np.unique(np.delete(inside, fractions)))
    return np.append(np.minimum(by_range, by_scale), by_usual_sizes(inside))


def _is_beyond_chance(chances: Floats, rows: float) -> bool:
    """Whether for some k above one, k of the rows would hardly lie as far off as the k furthest do.

    It is Chernoff's bound on the binomial tail, which is exact where all the rows are that far off.
    """
    chance = np.sort(chances)[1:].clip(1e-300, 1 - 1e-9)
    count = np.arange(2, len(chances) + 1)
    share = count / rows
    rest = rows - count
    surprise = count * np.log(share / chance) + rest * np.log((1 - share).clip(1e-300) / (1 - chance))
    return bool((surprise[share > chance] > -np.log(_CHANCE)).any())


class _Oddity(NamedTuple):
    """A number that is odd in most rows of a batch. It has a `complaint` if chance cannot explain that."""

    numbers: list[float]
    complaint: str = ""


def _oddity(card: CardContent, feature: Feature, column: Column) -> _Oddity | None:
    binning = feature.binning
    numbers = ordinary_numbers(binning, column)
    is_number, is_outside, is_nonzero, is_off_scale = range_flags(binning, numbers)
    is_odd = is_outside | is_off_scale
    chances = np.empty(0)
    # A zero is the same in any unit, so it speaks for neither side.
    if 2 * is_odd.sum() > (is_odd | is_nonzero).sum():
        chances = _honest_chances(feature, numbers, is_outside, is_off_scale)
        if _is_beyond_chance(chances, is_number.sum() * len(chances) / is_odd.sum()):
            return _Oddity([], _complaint(card, binning, numbers))
    if (chances < UNUSUAL + _DRIFT).sum() > 1:
        return _Oddity(numbers[is_odd].tolist())
    # Under a very long tail, other units cannot be told from a slice of the honest applicants.
    distant = numbers[is_distant(binning, np.abs(numbers))]
    is_shifted = 2 * len(distant) > is_nonzero.sum() and len(np.unique(distant)) >= FEWEST_ROWS_TO_NAME
    return _Oddity(distant.tolist()) if is_shifted else None


def _complaint(card: CardContent, binning: Binning, numbers: Floats) -> str:
    is_number, is_outside, is_nonzero, is_off_scale = range_flags(binning, numbers)
    low, high = (float(f"{end:.4g}") for end in (np.nanmin(numbers), np.nanmax(numbers)))
    if is_outside.sum() >= is_off_scale.sum():
        evidence = f"{is_outside.sum() / is_number.sum():.0%} of its values lie outside that"
    else:
        median = float(f"{np.median(np.abs(numbers[is_nonzero])):.3g}")
        evidence = f"its usual size is {amount(median)} against {amount(binning.typical or 0)}"
    return (
        f"{binning.name!r} runs from {_span_words(low, high, '')} in these rows, "
        f"but ran from {fitted_words(card, binning.name)} in fitting, and {evidence}."
    )


def check_units(card: CardContent, frame: pd.DataFrame, out_of_range: OutOfRange) -> dict[str, list[float]]:
    """Raise if most of some number's values are odd beyond chance. Return those that chance may explain."""
    require_choice("out_of_range", out_of_range, get_args(OutOfRange))
    features = [feature for feature in card.features if feature.binning.fitted_range]
    if out_of_range == "allow" or len(frame) < 2:
        return {}
    sample = select(frame, [feature.name for feature in features]).iloc[:: len(frame) // _ROWS_LOOKED_AT + 1]
    found = {each.name: odd for each in features if (odd := _oddity(card, each, sample[each.name]))}
    if complaints := [odd.complaint for odd in found.values() if odd.complaint]:
        raise DataError(f"{' '.join(complaints)} Check the units.{_IF_RIGHT}")
    return {name: odd.numbers for name, odd in found.items()}


def _seen_words(card: CardContent, name: str) -> str:
    binning = card.feature(name).binning
    kind = "whole numbers from " if binning.whole else ""
    usual = f", typically {amount(binning.typical)}" if binning.typical else ""
    return f"{kind}{fitted_words(card, name)}{usual}"


def announce_far_out(card: CardContent, found: Mapping[str, list[float]], remedy: str = _IF_RIGHT) -> None:
    """One warning for the numbers of each variable that are unlike those seen in fitting."""
    if not found:
        return
    parts = [
        f"{name!r} in {counted(len(numbers), 'row')} ({plain(numbers[0])}, where fitting saw "
        f"{_seen_words(card, name)})"
        for name, numbers in found.items()
    ]
    warn(
        f"Values unlike those seen in fitting: {'; '.join(parts)}. They are scored all the same. "
        f"Check their units and codes.{remedy}",
        RangeWarning,
    )
