"""A column as numbers, with its special codes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from msgspec import structs

from scorecard.binning.bins import Code
from scorecard.binning.census import TextCounts
from scorecard.binning.histogram import Histogram
from scorecard.binning.values import NumberValues
from scorecard.data.categories import category_key, category_text
from scorecard.data.numbers import NumberRule, infer_rule, matches, parse_numbers
from scorecard.errors import OptionError
from scorecard.fitting.survey.special_codes import far_codes, word_codes
from scorecard.fitting.survey.statement import Statement, code_as_number
from scorecard.text import joined

_STARTS_AS_NUMBER = "^[^A-Za-z]*(?:[A-Za-z]{1,3}[^A-Za-z]*)?[0-9]"


def values_of_numbers(stated: Statement, histogram: Histogram) -> NumberValues:
    for code in stated.own_codes or ():
        if code_as_number(code) is None:
            raise OptionError(
                f"Variable {stated.name!r} holds only numbers, so its special code {code!r} must be a finite "
                "number. Gaps get a bin of their own without being declared."
            )
    return _numbers(stated, histogram, NumberRule(stated.decimal or "."), [])


def numbers_in_texts(stated: Statement, counts: TextCounts) -> NumberValues | None:
    if not matches(counts.texts, _STARTS_AS_NUMBER).any():
        return None
    declared = {category_key(word): word for word in stated.word_codes}
    guessed = [] if stated.own_codes is not None else word_codes(counts)
    guessed = [word for word in guessed if category_key(word) not in declared]
    words = (*declared.values(), *guessed)
    texts = counts.texts
    if words:
        keys = set(map(category_key, words))
        texts = texts.filter(pa.array([category_key(text) not in keys for text in texts.to_pylist()]))
    rule = infer_rule(stated.name, texts, stated.decimal)
    if rule is None:
        return None
    rule = structs.replace(rule, from_text=True, words=words)
    numbers, _ = parse_numbers(counts.texts, rule)
    known = ~np.isnan(numbers)
    repeats = int(counts.tally.rows[known].sum()) - len(np.unique(numbers[known]))
    special = (*stated.number_codes, *rule.stand_ins.values())
    return _numbers(
        stated, Histogram.regrouped(numbers, numbers, counts.tally, special, repeats), rule, guessed
    )


def _numbers(stated: Statement, histogram: Histogram, rule: NumberRule, words: list[str]) -> NumberValues:
    """With the special codes that were stated, the guessed `words`, and any far numbers."""
    name = stated.name
    far = far_codes(histogram, stated.cuts) if stated.own_codes is None else []
    if far:
        histogram = replace(histogram, special=(*histogram.special, *far))
    number_of: dict[Code, float] = {code: code for code in sorted([*stated.number_codes, *far])}
    number_of |= dict(zip(rule.words, rule.stand_ins.values()))
    held = [code for code, number in number_of.items() if histogram.holds(number)]
    codes = stated.named(held, (code for code in number_of if code not in held))
    guesses = {
        "far from the other values": [category_text(code) for code in far],
        "among the numbers": [repr(word) for word in words],
    }
    notes = tuple(_code_note(found, where) for where, found in guesses.items() if found)
    return NumberValues(name, histogram, rule, codes, notes)


def _code_note(codes: list[str], where: str) -> str:
    taken = "is taken as a special code" if len(codes) == 1 else "are taken as special codes"
    return f"{joined(codes)}, {where}, {taken}. Naming a variable in special= overrides this."
