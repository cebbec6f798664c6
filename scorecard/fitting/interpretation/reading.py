"""A column's kind, and the screens that it must pass."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from scorecard.binning.census import Census, TextCounts
from scorecard.binning.histogram import Histogram
from scorecard.binning.values import NumberValues, Values
from scorecard.data.categories import category_text
from scorecard.data.names import says_code
from scorecard.fitting.interpretation.categories import categories_of
from scorecard.fitting.interpretation.numbers import numbers_in_texts, values_of_numbers
from scorecard.fitting.interpretation.statement import Statement
from scorecard.fitting.screens import signs
from scorecard.fitting.screens.leaks import screen_leak
from scorecard.fitting.screens.signs import Verdict


class Interpretation(NamedTuple):
    """A column's values, and any reason why it is no predictor. A kept column always has values."""

    values: Values | None
    verdict: Verdict | None


def interpret(stated: Statement, census: Census) -> Interpretation:
    if isinstance(census, Histogram):
        return _screened_numbers(stated, values_of_numbers(stated, census))
    if not isinstance(census, TextCounts):
        return Interpretation(None, signs.IDENTIFIER)
    # Dates come first, so that they are never taken for faulty numbers.
    if not stated.kept and not stated.categorical and signs.holds_dates(census.texts):
        return Interpretation(None, signs.DATE)
    numbers = None if stated.categorical else numbers_in_texts(stated, census)
    if numbers is None and not stated.kept and signs.is_text_identifier(census):
        return Interpretation(None, signs.IDENTIFIER)
    return _screened_numbers(stated, numbers, census) if numbers else _screened(categories_of(stated, census))


def _screened_numbers(
    stated: Statement, numbers: NumberValues, counts: TextCounts | None = None
) -> Interpretation:
    """Numbers under a name such as `state_id` are categories, unless the recipe treats them as amounts.

    Those held as text keep the spellings in their `counts`, since categories are matched by their text.
    """
    reading = _screened(numbers)
    is_amount = stated.cuts or stated.has_trend or numbers.rule.words or not numbers.is_whole
    if reading.verdict or is_amount or not says_code(stated.name) or numbers.is_ordinary.sum() < 3:
        return reading
    texts = pa.array([category_text(number) for number in numbers.histogram.lows.tolist()], pa.large_string())
    categories = categories_of(replace(stated, order=()), counts or TextCounts(texts, numbers.tally))
    note = "the numbers are taken as categories, going by the name. Cuts in bins= override this."
    return _screened(replace(categories, notes=(note,)))


def _screened(values: Values) -> Interpretation:
    return Interpretation(values, signs.screen_values(values) or screen_leak(values))
