"""Whether a table shares loans or customers with a card's fitting sample, as far as can be known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr

from scorecard.blocks.tally import KeyedTally, Tally
from scorecard.data.columns import numbers_of, storage_of
from scorecard.data.customers import Hashes, value_hashes
from scorecard.data.frames import select
from scorecard.data.numbers import NumberRule
from scorecard.data.outcome import has_column
from scorecard.metrics import ranking
from scorecard.population.row_keys import each_partition, mixed, row_hashes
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
_NO_COINCIDENCE = 1e-6


def telling_columns(sample: Sample) -> list[str]:
    """The strongest candidates. Identifiers are none of them, since two files may both number from 1."""
    card = sample.card
    usable = [
        candidate
        for candidate in card.candidates
        if candidate.iv is not None and candidate.rule != "duplicate"
    ]
    usable.sort(key=lambda candidate: (candidate.name not in card.names, -(candidate.iv or 0)))
    names = [candidate.name for candidate in usable if has_column(sample.table, candidate.name)]
    return sorted(names[:_MOST_COLUMNS])


def counted_keys(sample: Sample, keys: Sequence[Hashes]) -> Hashes:
    """Of keys for every row of each partition, those of the rows with a known outcome."""
    reader = sample.with_outcomes().reader
    columns = select(sample.table, reader.target.columns)
    counted = each_partition(columns, lambda frame: reader.outcomes(frame)[0])
    return np.concatenate([part if flags is None else part[flags] for part, flags in zip(keys, counted)])


def _customer_hashes(sample: Sample, name: str) -> Hashes:
    """A row that names no customer has the hash 0."""
    named = each_partition(select(sample.table, [name]), lambda frame: value_hashes(frame[name]))
    return counted_keys(sample, [np.where(gaps, np.uint64(0), hashes) for hashes, gaps in named])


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


@dataclass(frozen=True)
class Sharing:
    """How many `rows` of a test sample are the fitting sample's loans, or else belong to its customers.

    A few such customers leave `overlap` at "none". So does ignorance, unless the sample is `held_out`.
    `evidence` is a sentence on how the overlap is known, if the rows could not be compared.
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
            return "These rows were held out of the fitting sample."
        return (
            "These rows are not the fitting sample, but whether they hold some of its loans is unchecked. "
            "Give both tables to validate or report to find out."
        )


HELD_OUT = Sharing(held_out=True)


def _is_within(part: KeyedTally, whole: KeyedTally) -> bool:
    """Whether the whole has the part's goods and bads at every score, and that can be no coincidence.

    Each loan at a score would be in either of two separate samples by that sample's size. Counts too coarse
    to rule that out, as those of a far larger table are, prove nothing.
    """
    both = part + whole
    total = both.tally.row_pairs
    own = np.zeros_like(total)
    own[:, np.searchsorted(both.keys, part.keys)] = part.tally.row_pairs
    if (2 * own > total).any():
        return False
    share = own.sum(axis=1, keepdims=True) / total.sum(axis=1, keepdims=True).clip(min=1)
    has_room = bdtr(total // 2, total.astype(np.int64), share)
    return bool(has_room[own > 0].prod() < _NO_COINCIDENCE)


def _without(part: KeyedTally, whole: KeyedTally) -> str:
    """The Gini of the whole's other loans, as a sentence."""
    others = (whole + KeyedTally(part.keys, Tally(-part.tally.sums))).tally
    of_others = ranking.gini(Tally.unweighted(*others.row_pairs)[::-1])
    of_all = ranking.gini(Tally.unweighted(*whole.tally.row_pairs)[::-1])
    if math.isnan(of_others):
        return ""
    return (
        f"By whole scores, the other {counted(others.rows.sum(), 'loan')} have a Gini of {gini(of_others)}, "
        f"against {gini(of_all)} for all."
    )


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
    rows = int(fitted.tally.rows.sum())
    if sample.by_state.rows.sum() < rows:
        return Sharing()
    scores = scores or sample.total(lambda scored, _: scored.outcome.tally_by(scored.score))
    if len(fitted.keys) > 1 and np.array_equal(fitted.tally.row_pairs, scores.tally.row_pairs):
        return Sharing("same", rows)
    if not _is_within(fitted, scores):
        return Sharing()
    evidence = "They have all its counts at every score, which is no coincidence."
    if scores.tally.rows.sum() == sample.totals.rows.sum():
        evidence = f"{evidence} {_without(fitted, scores)}".strip()
    return Sharing("contains", rows, evidence=evidence)


def sample_notes(sample: Sample, shared: Sharing) -> tuple[str, ...]:
    """What a printed result says of its rows: whether the card has seen them, and how they are weighted."""
    weighting = oversampling_advice(sample.card, sample.totals.bad_rate[0])
    if sample.oversampled:
        weighting = "The rows are oversampled, and are weighted back to the portfolio’s bad rate."
    return (shared.note, weighting) if weighting else (shared.note,)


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


def _number_rules(sample: Sample) -> dict[str, NumberRule]:
    """The card's numbers are compared as numbers, even if one table holds them as text."""
    return {each.name: each.binning.rule for each in sample.card.features if each.binning.rule}


def _quarter_hashes(sample: Sample, names: Sequence[str]) -> Hashes:
    """By quarter of the columns, and by row. The sum over some quarters is a hash of their columns."""
    quarters = [list(names[start::_QUARTERS]) for start in range(min(_QUARTERS, len(names)))]
    rules = {name: rule for name, rule in _number_rules(sample).items() if name in names}
    reader = sample.with_outcomes().reader

    def hashed(frame: pd.DataFrame) -> Hashes:
        frame, _, _ = reader.read(frame)
        frame = frame.assign(**{name: numbers_of(frame[name], rule) for name, rule in rules.items()})
        return np.column_stack([row_hashes(frame[quarter])[0] for quarter in quarters])

    table = select(sample.table, [*names, *reader.target.columns])
    return np.concatenate(each_partition(table, hashed)).T


def _shared_despite_changes(fitted: Hashes, tested: Hashes) -> Sharing | None:
    """Columns that were rounded or recoded since hide every match, but two leave some half untouched."""
    for one, other in combinations(range(_QUARTERS), 2) if len(fitted) == _QUARTERS else ():
        loans = _shared_loans(fitted[one] + fitted[other], tested[one] + tested[other], are_copies=False)
        if loans.overlap in ("part", "contains"):
            return loans
    return None


def _labelled_hashes(sample: Sample, names: list[str], identifiers: list[str]) -> Hashes:
    """Of each row's values and outcome, with its identifiers or else its label in the index."""
    table = select(sample.table, [*names, *identifiers, sample.card.target.name])
    hashes = row_hashes(table)
    if not identifiers:
        labels = each_partition(table, lambda frame: pd.util.hash_pandas_object(frame.index).to_numpy())
        hashes = list(map(mixed, hashes, labels))
    return counted_keys(sample, hashes)


def _is_labelled_part(fitting: Sample, test: Sample, names: list[str]) -> bool:
    """Few-valued rows cannot tell a part from a fresh sample, unless every one has its twin's label too."""
    identifiers = [
        candidate.name
        for candidate in fitting.card.candidates
        if candidate.rule == "identifier"
        and all(has_column(sample.table, candidate.name) for sample in (fitting, test))
    ]
    fitted, tested = (_labelled_hashes(sample, names, identifiers) for sample in (fitting, test))
    return len(tested) >= _FEWEST_LABELLED and bool(pd.Series(tested).isin(fitted).all())


def _shared_customers(fitting: Sample, test: Sample) -> Sharing:
    customer = test.reader.target.customer
    if customer is None or customer != fitting.reader.target.customer:
        return HELD_OUT
    tested = _customer_hashes(test, customer)
    is_shared = pd.Series(tested).isin(_customer_hashes(fitting, customer)) & (tested != 0)
    flatters = bool(is_shared.mean() >= _FLATTERING_CUSTOMERS)
    return Sharing("customers" if flatters else "none", int(is_shared.sum()), held_out=not flatters)


def sharing(fitting: Sample, test: Sample, copied: Sequence[str] = ()) -> Sharing:
    """Compare the rows of the card's fitting sample, if `fitting` is that, with those of another.

    `copied` are columns in which equal rows of the fitting sample are known to be no coincidence.
    """
    if test.is_fitting_sample or not fitting.is_fitting_sample:
        return known_alone(test)
    return shared_rows(fitting, test, copied)


def shared_rows(fitting: Sample, test: Sample, copied: Sequence[str] = ()) -> Sharing:
    """What any two samples have in common."""

    def storage(sample: Sample, name: str) -> str | None:
        return storage_of(select(sample.table, [name])[name]) if has_column(sample.table, name) else None

    offered = copied or telling_columns(fitting)
    numbers = _number_rules(fitting)
    names = [name for name in offered if name in numbers or storage(fitting, name) == storage(test, name)]
    if names:
        by_quarter = _quarter_hashes(fitting, names), _quarter_hashes(test, names)
        fitted, tested = (hashes.sum(axis=0) for hashes in by_quarter)
        loans = _shared_loans(fitted, tested, names == list(copied))
        if (
            not loans.rows
            and pd.Series(tested).isin(fitted).all()
            and _is_labelled_part(fitting, test, names)
        ):
            loans = Sharing("part", len(tested))
        if loans.overlap in ("none", "some"):
            loans = _shared_despite_changes(*by_quarter) or loans
        # One customer's rows may well be equal, so only a whole sample within the other says more.
        if loans.overlap in ("part", "contains") or (loans.rows and not test.reader.target.customer):
            return loans
    customers = _shared_customers(fitting, test)
    return customers if names else replace(customers, held_out=False)
