"""From a card's variables and decline rules to their lookups."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from scorecard.card.card import Card
from scorecard.card.reasons import Method
from scorecard.data.categories import category_key, number_text
from scorecard.data.rules import Rule
from scorecard.errors import OptionError, require_choice
from scorecard.export.branches import Branch, Lookup, Test, is_number_key
from scorecard.export.naming import as_names

_TIE_BREAK = 1e-8
"""Far below the fourth decimal, at which baselines end, and far above rounding."""


class Lookups(NamedTuple):
    """A card's `variables` and decline `rules`, each in the card's order."""

    variables: list[Lookup]
    rules: list[Lookup]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(lookup.column for lookup in self.variables + self.rules))


def lookups_of(
    card: Card,
    method: Method,
    text: str | Iterable[str] | None = None,
    rename: Mapping[str, str] | None = None,
) -> Lookups:
    """The options are as in `to_sql`."""
    columns = renamed({name: name for name in card.inputs}, rename)
    if repeated := [column for column, uses in Counter(columns.values()).items() if uses > 1]:
        raise OptionError(f"rename= gives two variables the name {repeated[0]!r}. Change one.")
    as_text = _text_numbers(card, text)
    variables = [
        Lookup(
            name=feature.name,
            column=columns[feature.name],
            branches=_bin_branches(card, position, feature.name in as_text),
            number_rule=feature.binning.rule,
            is_text=feature.name in as_text,
            is_flag=feature.binning.whole and feature.binning.fitted_range == (0, 1),
            is_whole=feature.binning.whole,
            baseline=baseline,
            tie_break=(len(card.features) - position) * _TIE_BREAK,
        )
        for position, (feature, baseline) in enumerate(zip(card.features, card.baseline(method)))
    ]
    rules = [_rule(card, rule, columns[rule.column], rule.column in as_text) for rule in card.rules]
    return Lookups(variables, rules)


def policy_results(card: Card) -> list[str]:
    """The columns that the card's grades and policy add to its assessment."""
    parts = {"grade": card.grades, "decision": card.cutoff, "rule": card.rules}
    return [name for name, part in parts.items() if part]


def fingerprints(card: Card) -> str:
    policy = f", policy {card.policy_fingerprint}" if card.policy_fingerprint else ""
    return f"Scorecard {card.fingerprint}{policy}"


def renamed(columns: Mapping[str, str], rename: Mapping[str, str] | None) -> dict[str, str]:
    for name in rename or {}:
        require_choice("variable", name, columns)
    return {**columns, **(rename or {})}


def _text_numbers(card: Card, text: str | Iterable[str] | None) -> set[str]:
    """The numbers that arrive as text: those named, or else those that were text in fitting or hold words."""
    ranged = [rule for rule in card.rules if rule.has_range]
    numeric = [feature.name for feature in card.features if feature.binning.is_numeric]
    if text is None:
        worded = {rule.column for rule in ranged if not all(map(is_number_key, rule.keys))}
        return worded | {name for name in numeric if card.number_rule(name).from_text}
    names = as_names(text)
    for name in names:
        require_choice("numeric variable", name, [*numeric, *(rule.column for rule in ranged)])
    return set(names)


def _bin_branches(card: Card, position: int, is_text: bool) -> list[Branch]:
    feature, reasons = card.features[position], card.bin_reasons[position]
    binning = feature.binning
    words = card.words(feature.name)
    gap_bins = feature.gap_bins

    def in_bin(index: int, test: Test, **details: Any) -> Branch:
        is_refused = card.recipe.unseen == "error" and index in feature.unseen_bins
        return Branch(
            test=test,
            words=words[index],
            points=None if is_refused else feature.points[index],
            log_odds=feature.log_odds[index],
            reason=reasons[index],
            gap_group=feature.gap_group if index in gap_bins else "",
            **details,
        )

    by_text, by_number = [], []
    for index, bin in enumerate(binning.bins):
        texts = tuple(value for value in bin.values if isinstance(value, str))
        numbers = tuple(float(value) for value in bin.values if not isinstance(value, str))
        if texts and (is_text or not binning.is_numeric):
            by_text.append(in_bin(index, "texts", texts=texts))
        if numbers:
            by_number.append(in_bin(index, "numbers", numbers=numbers))
    gap = in_bin(binning.missing_index, "gap")
    if binning.missing_index == binning.unseen_index:
        gap = replace(gap, words=f"missing, {gap.words}")

    listed = [*by_text, *by_number]
    if not binning.is_numeric:
        return [*listed, gap, in_bin(binning.other_index, "otherwise")]
    if not (slope := feature.slope):
        ranges = [in_bin(index, "below", cut=cut) for index, cut in enumerate(binning.cuts)]
        return [*listed, gap, *ranges, in_bin(len(binning.cuts), "otherwise")]

    def held_at(end: float, test: Test, **details: Any) -> Branch:
        return replace(
            in_bin(0, test, **details),
            words=f"counts as {number_text(end)}",
            points=feature.sloped_points(end),
            log_odds=feature.log_odds[0] + slope.log_odds * (end - slope.centre),
        )

    sloped = replace(in_bin(0, "otherwise"), words="per unit", slope=slope)
    if slope.stops:
        below = held_at(slope.lowest, "below", cut=slope.lowest)
        within = replace(sloped, test="below", cut=slope.highest)
        return [*listed, gap, below, within, held_at(slope.highest, "otherwise")]
    listed.append(held_at(slope.lowest, "numbers", numbers=(-math.inf,)))
    listed.append(held_at(slope.highest, "numbers", numbers=(math.inf,)))
    return [*listed, gap, sloped]


def _rule(card: Card, rule: Rule, column: str, is_text: bool) -> Lookup:
    def branch(test: Test, is_met: bool, **details: Any) -> Branch:
        return Branch(test=test, points=int(is_met), words="met" if is_met else "not met", **details)

    texts = tuple(map(str, rule.one_of))
    listed = [branch("texts", True, texts=texts)] if texts else []
    gap = branch("gap", rule.missing)
    gap = replace(gap, words=f"missing, {gap.words}")
    if not rule.has_range:
        return Lookup(name=rule.name, column=column, branches=[*listed, gap, branch("otherwise", False)])

    if not is_text:
        numbers = tuple(float(key) for key in map(category_key, texts) if is_number_key(key))
        listed = [branch("numbers", True, numbers=numbers)] if numbers else []
    number_rule = card.number_rule(rule.column)
    other_words = tuple(word for word in number_rule.words if category_key(word) not in rule.keys)
    if is_text and other_words:  # A variable's special word is no number, so it is in no range.
        listed.append(branch("texts", False, texts=other_words))
    ranges = [
        branch("below", is_met, cut=cut)
        for cut, is_met in ((rule.at_least, False), (rule.below, True))
        if cut is not None
    ]
    branches = [*listed, gap, *ranges, branch("otherwise", rule.below is None)]
    return Lookup(name=rule.name, column=column, branches=branches, number_rule=number_rule, is_text=is_text)
