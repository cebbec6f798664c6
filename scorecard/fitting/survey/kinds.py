"""A column's kind, and the screens that it must pass."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from scorecard.binning.census import Census, TextCounts
from scorecard.binning.histogram import Histogram
from scorecard.binning.values import NumberValues, Values
from scorecard.data.categories import category_text
from scorecard.data.names import says_code
from scorecard.fitting import fates
from scorecard.fitting.fates import Fate
from scorecard.fitting.survey import screens
from scorecard.fitting.survey.categories import categories_of
from scorecard.fitting.survey.leaks import screen_leak
from scorecard.fitting.survey.numbers import numbers_in_texts, values_of_numbers
from scorecard.fitting.survey.statement import Statement


class Interpretation(NamedTuple):
    """A column's values, and any reason why it is no predictor. A kept column always has values."""

    values: Values | None
    fate: Fate | None


def interpret(stated: Statement, census: Census) -> Interpretation:
    if isinstance(census, Histogram):
        return _screened_numbers(stated, values_of_numbers(stated, census))
    if not isinstance(census, TextCounts):
        return Interpretation(None, fates.IDENTIFIER)
    # Dates come first, so that they are never taken for faulty numbers.
    if not stated.kept and not stated.categorical and screens.holds_dates(census.texts):
        return Interpretation(None, fates.DATE)
    numbers = None if stated.categorical else numbers_in_texts(stated, census)
    if numbers is None and not stated.kept and screens.is_text_identifier(census):
        return Interpretation(None, fates.IDENTIFIER)
    return _screened_numbers(stated, numbers, census) if numbers else _screened(categories_of(stated, census))


def _screened_numbers(
    stated: Statement, numbers: NumberValues, counts: TextCounts | None = None
) -> Interpretation:
    """Numbers under a name such as `state_id` are categories, unless the recipe treats them as amounts.

    Those held as text keep the spellings in their `counts`, since categories are matched by their text.
    """
    as_numbers = _screened(numbers)
    is_amount = stated.cuts or stated.has_trend or numbers.rule.words or not numbers.is_whole
    if as_numbers.fate or is_amount or not says_code(stated.name) or numbers.is_ordinary.sum() < 3:
        return as_numbers
    if counts is None:
        texts = [category_text(number) for number in numbers.histogram.lows.tolist()]
        counts = TextCounts(pa.array(texts, pa.large_string()), numbers.tally)
    categories = categories_of(replace(stated, order=()), counts)
    note = "the numbers are taken as categories, going by the name. Cuts in bins= override this."
    return _screened(replace(categories, notes=(note,)))


def _screened(values: Values) -> Interpretation:
    return Interpretation(values, screens.screen_values(values) or screen_leak(values))
