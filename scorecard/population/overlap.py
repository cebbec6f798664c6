"""Whether a table shares loans or customers with a card's fitting sample, as far as can be known."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaln, xlog1py, xlogy

from scorecard.blocks.arrays import Floats
from scorecard.blocks.tally import KeyedTally, Tally
from scorecard.card.card import Card
from scorecard.data.categories import category_key
from scorecard.data.columns import Column, numbers_of, storage_of
from scorecard.data.customers import Hashes
from scorecard.data.frames import select
from scorecard.data.outcome import coded_texts
from scorecard.metrics import ranking
from scorecard.population.row_keys import row_hashes
from scorecard.population.sample import Sample, applicant_profile, development_profile, oversampling_advice
from scorecard.text import counted, gini

Overlap = Literal["none", "same", "contains", "part", "some", "customers"]

OVERLAP_WORDS: dict[Overlap, str] = {
    "none": "",
    "same": "are the fitting sample",
    "contains": "include the fitting sample",
    "part": "are part of the fitting sample",
    "some": "include loans of the fitting sample",
    "customers": "belong in part to customers of the fitting sample",
}
"""Each follows "these loans"."""

_MOST_COLUMNS = 24
_LEAST_SHARED = 0.01
_NEARLY_ALL = 0.99
_FLATTERING_CUSTOMERS = 0.1
_STANDARD_ERRORS = 3
_FEWEST_IN_SUBSET = 10
_QUARTERS = 4
_FEWEST_LABELLED = 50
_NO_COINCIDENCE = 1e-4
_OUTCOME, _INDEX = "(outcome)", "(index)"


@dataclass(frozen=True)
class Sharing:
    """How many `rows` of a test sample are the fitting sample's loans, or else belong to its customers.

    A few such customers leave `overlap` at "none". So does ignorance, unless the sample is `held_out`.
    `evidence` says what else is known, or unknown, where rows or customers could not be compared.
    """

    overlap: Overlap = "none"
    rows: int = 0
    held_out: bool = False
    evidence: str = ""

    @property
    def words(self) -> str:
        return OVERLAP_WORDS[self.overlap]

    @property
    def note(self) -> str:
        """What is known, for a printed result."""
        if self.overlap != "none":
            return f"These rows {self.words}, which flatters the card. {self.evidence}".strip()
        if self.held_out:
            return f"These rows were held out of the fitting sample. {self.evidence}".strip()
        return (
            "These rows are not the fitting sample, but whether they hold some of its loans is unchecked. "
            f"Give both tables to validate or report to find out. {self.evidence}"
        ).strip()


HELD_OUT = Sharing(held_out=True)


def sample_notes(sample: Sample, shared: Sharing) -> tuple[str, ...]:
    """What a printed result says of its rows: whether the card has seen them, and how they are weighted."""
    weighting = oversampling_advice(sample.card, sample.totals.bad_rate[0])
    if sample.oversampled:
        weighting = "The rows are oversampled, and are weighted back to the portfolio’s bad rate."
    return (shared.note, weighting) if weighting else (shared.note,)


def _log_binomial(hits: Floats, trials: Floats, chance: Floats) -> Floats:
    ways = -betaln(hits + 1, trials - hits + 1) - np.log1p(trials)
    return np.asarray(ways + xlogy(hits, chance) + xlog1py(trials - hits, -chance))


def _is_no_coincidence(fitted: Floats, given: Floats) -> bool:
    """For counts by outcome and score, of which those `given` are nowhere fewer than the `fitted` ones.

    If the samples were separate, the fitted part of a cell's total would be binomial. Then it would seldom be
    at most half in every cell. Nor would the counts be far likelier as pairs, each a loan and its twin.
    Either likelihood ratio passes 1/x with a chance of at most x (Markov).
    """
    total = fitted + given
    share = fitted.sum(axis=1, keepdims=True) / total.sum(axis=1, keepdims=True).clip(min=1)
    by_room = -np.log(bdtr(total // 2, total.astype(np.int64), share)[fitted > 0]).sum()
    by_twins = (_log_binomial(fitted, total // 2, 2 * share) - _log_binomial(fitted, total, share)).sum()
    return bool(max(by_room, by_twins) > -math.log(_NO_COINCIDENCE))


def _by_counts(fitted: KeyedTally, given: KeyedTally, has_outcomes: bool) -> Sharing:
    """Rows that include the fitting sample have at least its goods and bads at every score."""
    others = (given + KeyedTally(fitted.keys, Tally(-fitted.tally.sums))).tally.row_pairs
    rows = int(fitted.tally.rows.sum())
    if (others < 0).any():
        return Sharing()
    if not others.any():
        return Sharing("same", rows) if len(fitted.keys) > 1 else Sharing()
    of_others = ranking.gini(Tally.unweighted(*others)[::-1])
    of_all = ranking.gini(Tally.unweighted(*given.tally.row_pairs)[::-1])
    without = ""
    if has_outcomes and not math.isnan(of_others):
        without = (
            f"Without the fitting sample’s counts at each score, the other {counted(others.sum(), 'loan')} "
            f"have a Gini of {gini(of_others)}, against {gini(of_all)} for all."
        )
    if _is_no_coincidence(given.tally.row_pairs - others, given.tally.row_pairs):
        return Sharing("contains", rows, evidence=f"Their counts match it far beyond chance. {without}")
    return Sharing(evidence=without)


def known_alone(sample: Sample, scores: KeyedTally | None = None) -> Sharing:
    """What the card tells of a table without the fitting rows. The sample's `scores` save a pass."""
    if sample.parted_from:
        return _shared_customers(sample.parted_from, sample)
    if sample.is_fitting_sample:
        return Sharing("same", int(sample.totals.rows[0]))
    fitted, _ = development_profile(sample.card)
    if not sample.totals.rows.any():
        applicants, _ = applicant_profile(sample.card)
        fitted = KeyedTally(applicants.keys, Tally.unweighted(applicants.tally.rows, 0 * applicants.keys))
    if sample.by_state.rows.sum() < fitted.tally.rows.sum():
        return Sharing()
    scores = scores or sample.total(lambda scored, _: scored.outcome.tally_by(scored.score))
    return _by_counts(fitted, scores, has_outcomes=scores.tally.rows.sum() == sample.totals.rows.sum())


def telling_columns(sample: Sample) -> list[str]:
    """The strongest candidates. Identifiers are none of them, since two files may both number from 1."""
    card = sample.card
    usable = [
        candidate
        for candidate in card.candidates
        if candidate.iv is not None and candidate.rule != "duplicate"
    ]
    usable.sort(key=lambda candidate: (candidate.name not in card.names, -(candidate.iv or 0)))
    names = [candidate.name for candidate in usable if sample.has(candidate.name)]
    return sorted(names[:_MOST_COLUMNS])


def customers_of(sample: Sample) -> Hashes:
    """Of each row with a known outcome."""
    reader = sample.with_outcomes().reader
    return np.concatenate(sample.frames([]).total(lambda frame: [np.asarray(reader.read(frame)[1].customer)]))


def _shared_customers(fitting: Sample, test: Sample) -> Sharing:
    customer = fitting.card.target.customer
    if customer and not (fitting.has(customer) and test.has(customer)):
        unchecked = f"Whether they belong to its customers is unchecked, for want of the column {customer}."
        return Sharing(held_out=True, evidence=unchecked)
    if customer is None or customer != test.reader.target.customer:
        return HELD_OUT
    is_shared = pd.Series(customers_of(test)).isin(customers_of(fitting))
    flatters = bool(is_shared.mean() >= _FLATTERING_CUSTOMERS)
    return Sharing("customers" if flatters else "none", int(is_shared.sum()), held_out=not flatters)


def _as_scored(card: Card, name: str, column: Column) -> Any:
    """Values that scoring takes for the same are equal, such as 7 and "7.0", or "Rent" and "RENT"."""
    if name in card.names and (rule := card.feature(name).binning.rule):
        return numbers_of(column, rule)
    if name not in card.names and storage_of(column) != "text":
        return column.array
    codes, texts = coded_texts(column)
    return pd.util.hash_array(np.array(list(map(category_key, texts)), object)).view(np.int64)[codes]


def _hashes(sample: Sample, groups: list[list[str]]) -> Hashes:
    """By group of columns, and by row with a known outcome. The sum over groups is a hash of them all."""
    names = [name for group in groups for name in group if name not in (_OUTCOME, _INDEX)]
    card, reader = sample.card, sample.with_outcomes().reader

    def hashed(frame: pd.DataFrame) -> list[Hashes]:
        frame, outcome, _ = reader.read(frame)
        values = pd.DataFrame({name: _as_scored(card, name, frame[name]) for name in names}, copy=False)
        copies = 1 if outcome.frequency is None else outcome.frequency.astype(np.int64)
        values[_OUTCOME] = np.where(outcome.bad, copies, -copies)
        values[_INDEX] = pd.util.hash_pandas_object(frame.index).to_numpy()
        hashes = np.array([row_hashes(values[group]) for group in groups])
        return [hashes.repeat(np.minimum(copies, 3), axis=1)]  # Beyond a pair, the count tells no more.

    return np.hstack(sample.frames(names).total(hashed))


def _are_shared(fitting_counts: Any, test_counts: Any) -> bool:
    """Whether more values occur once in each table than coincidence allows.

    In separate samples, even of different populations, such values are at most twice the geometric mean of
    those that occur twice in one table and not in the other (Cauchy and Schwarz). Few-valued columns make
    all three kinds alike. The root of a count has a standard error of one half.
    """
    is_pair = fitting_counts + test_counts == 2
    both_in_test, one_each, both_in_fitting = np.bincount(fitting_counts[is_pair], minlength=3)
    by_chance = 2 * math.sqrt((both_in_test + 1) * (both_in_fitting + 1))
    return math.sqrt(one_each) - math.sqrt(by_chance) > _STANDARD_ERRORS / 2 * math.sqrt(2)


def _shared_loans(fitted: Hashes, tested: Hashes, are_copies: bool) -> Sharing:
    codes, values = pd.factorize(np.concatenate([fitted, tested]))
    fitting_counts = np.bincount(codes[: len(fitted)], minlength=len(values))
    test_counts = np.bincount(codes[len(fitted) :], minlength=len(values))
    equal_rows = int(test_counts[fitting_counts > 0].sum())
    is_unrepeated = fitting_counts.max() == 1 and test_counts.max() == 1
    is_subset = is_unrepeated and equal_rows == len(tested) > _FEWEST_IN_SUBSET
    is_material = equal_rows >= _LEAST_SHARED * len(tested)
    if not (is_material and (are_copies or is_subset or _are_shared(fitting_counts, test_counts))):
        return Sharing()
    matched = np.minimum(fitting_counts, test_counts).sum()
    if matched >= _NEARLY_ALL * len(tested):
        return Sharing("part", equal_rows)
    return Sharing("contains" if matched >= _NEARLY_ALL * len(fitted) else "some", equal_rows)


def _labelled_part(fitting: Sample, test: Sample, names: list[str]) -> Sharing:
    """Few-valued rows cannot tell a part from a fresh sample, unless every one has its twin's label too."""
    identifiers = [each.name for each in fitting.card.candidates if each.rule == "identifier"]
    labels = [name for name in identifiers if fitting.has(name) and test.has(name)] or [_INDEX]
    [fitted], [tested] = (_hashes(sample, [[*names, *labels, _OUTCOME]]) for sample in (fitting, test))
    is_part = len(tested) >= _FEWEST_LABELLED and pd.Series(tested).isin(fitted).all()
    return Sharing("part", len(tested)) if is_part else Sharing()


def _comparisons(fitting: Sample, test: Sample, names: list[str], are_copies: bool) -> Iterator[Sharing]:
    """The rows compared in all the columns, then with their labels, then in halves of the columns."""
    quarters = [names[start::_QUARTERS] for start in range(min(_QUARTERS, len(names)))]
    fitted, tested = _hashes(fitting, quarters), _hashes(test, quarters)
    yield _shared_loans(fitted.sum(axis=0), tested.sum(axis=0), are_copies)
    if pd.Series(tested.sum(axis=0)).isin(fitted.sum(axis=0)).all():
        yield _labelled_part(fitting, test, names)
    if len(quarters) == _QUARTERS:
        # Columns that were rounded or recoded since hide every match, but two leave some half untouched.
        for one, other in combinations(range(_QUARTERS), 2):
            yield _shared_loans(fitted[one] + fitted[other], tested[one] + tested[other], are_copies=False)


def shared_rows(fitting: Sample, test: Sample, copied: Sequence[str] = ()) -> Sharing:
    """What two samples have in common. In the `copied` columns, equal rows are known to be no coincidence."""

    def storage(sample: Sample, name: str) -> str | None:
        return storage_of(select(sample.table, [name])[name]) if sample.has(name) else None

    scored = fitting.card.names
    offered = copied or telling_columns(fitting)
    names = [name for name in offered if name in scored or storage(fitting, name) == storage(test, name)]
    if not names:
        return replace(_shared_customers(fitting, test), held_out=False)
    comparisons = _comparisons(fitting, test, names, are_copies=names == list(copied))
    in_all_columns = next(comparisons)
    for loans in chain([in_all_columns], comparisons):
        if loans.overlap in ("part", "contains"):
            return loans
    # One customer's rows may well be equal, so only a whole sample within the other says more.
    if in_all_columns.rows and not test.reader.target.customer:
        return in_all_columns
    return _shared_customers(fitting, test)


def sharing(fitting: Sample, test: Sample, copied: Sequence[str] = ()) -> Sharing:
    """Compare the rows of the card's fitting sample, if `fitting` is that, with those of another."""
    if test.is_fitting_sample or not fitting.is_fitting_sample:
        return known_alone(test)
    return shared_rows(fitting, test, copied)
