"""The samples of one review, and which of them each part of it is measured on."""

from collections.abc import Mapping

import pandas as pd

from scorecard.card.card import Card
from scorecard.data.frames import Rows
from scorecard.data.outcome import has_column
from scorecard.decisions.policy import Policy, policy_of
from scorecard.errors import OptionError, ScorecardError
from scorecard.population.overlap import known_alone, shared_rows, sharing
from scorecard.population.repeats import repeats
from scorecard.population.sample import Sample, named_samples
from scorecard.population.segments import Columns, column_names
from scorecard.review.fairness import Fairness, fairness_of_sample, protected_columns
from scorecard.review.findings.records import Thresholds
from scorecard.review.findings.sample_checks import CROSS_VALIDATION
from scorecard.review.folds import Fold, OutOfFold, candidate_columns, needed_folds
from scorecard.review.monitoring import Monitoring, monitor_sample
from scorecard.review.quality import period_table
from scorecard.review.rejects import RejectSensitivity, reject_sensitivity
from scorecard.review.sizes import Sizes, sizes_in_folds, sizes_on_test

FITTING, TEST = "fitting", "test"


class ReviewSamples:
    """The rows and the tests, how they relate, and the one sample that the headline figures rest on."""

    def __init__(
        self, card: Card, rows: Rows, test: Rows | Mapping[str, Rows] | None, oversampled: bool | None
    ) -> None:
        # What is declared of the tests takes nothing from what is known of the fitting sample.
        self.own = Sample.of(card, rows, oversampled=oversampled if test is None else oversampled or None)
        own = known_alone(self.own)
        self.own_name = FITTING if own.overlap == "same" else "held out" if own.held_out else "given"
        tables = {} if test is None else named_samples(test)
        if tables is None:
            tables = {TEST: test}
        if taken := tables.keys() & {self.own_name, CROSS_VALIDATION}:
            raise OptionError(f"The name {min(taken)!r} is taken. Give that test sample another.")
        tests = {name: Sample.of(card, table, oversampled=oversampled) for name, table in tables.items()}
        self.named = {self.own_name: self.own, **tests}
        self.repeats = repeats(self.own) if own.overlap != "none" else None
        copied = self.repeats.columns if self.repeats else ()
        self.shared = {name: sharing(self.own, sample, copied) for name, sample in tests.items()}
        if own.overlap == "contains":
            # A test is held out if it has no row of a table that includes the fitting sample.
            compared = {name: shared_rows(self.own, sample) for name, sample in tests.items()}
            self.shared |= {name: each for name, each in compared.items() if each.held_out}
        self.shared[self.own_name] = own
        # An unchecked test beside the whole file may be any part of it, while cross-validation is honest.
        self.held_out = [
            name
            for name, shared in self.shared.items()
            if shared.held_out or (shared.overlap == "none" and own.overlap == "none")
        ]
        self.folds: list[Fold] = []
        self.out_of_fold: OutOfFold | None = None
        self.fold_failure = ""

    @property
    def _can_shrink(self) -> bool:
        features = self.own.card.features
        return bool(features) and not any(feature.slope for feature in features)

    def cross_validate(self) -> None:
        sample = self.repeats.sample if self.repeats else self.own
        try:
            self.folds = needed_folds(sample, sketched=self._can_shrink)
            self.out_of_fold = OutOfFold.joining(sample, self.folds)
        except ScorecardError as error:
            self.fold_failure = str(error)

    @property
    def headline_name(self) -> str:
        """The first sample with both outcomes, and of those the first that is known to be held out."""

        def merit(name: str) -> tuple[bool, bool]:
            return bool(self.named[name].totals.row_pairs.all()), self.shared[name].held_out

        return max(self.held_out, key=merit, default=CROSS_VALIDATION)

    @property
    def headline(self) -> Sample | None:
        return self.named[self.headline_name] if self.held_out else self.out_of_fold

    def fairness(self, groups: Columns, cutoff: float | None) -> tuple[Fairness | None, str]:
        """Of the protected groups unless others are named, and the sample that it was measured on."""
        columns = protected_columns(self.own.card, self.own.table) if groups is None else column_names(groups)
        name = next((name for name in self.held_out if self._has(name, columns)), self.own_name)
        if not columns:
            return None, name
        return fairness_of_sample(self.named[name].with_everyone(), columns, cutoff), name

    def test_periods(self) -> pd.DataFrame | None:
        if self.own.is_fitting_sample and self.held_out:
            return period_table(self.named[self.headline_name].with_outcomes())
        return None

    def policy(self) -> Policy | None:
        card, sample = self.own.card, self.headline
        if sample and card.cutoff and all(has_column(sample.table, column) for column in card.inputs):
            return policy_of(sample)
        return None

    @property
    def _can_refit(self) -> bool:
        needed = [*candidate_columns(self.own), *self.own.card.target.role_columns]
        return self.own.is_fitting_sample and self._has(self.own_name, needed)

    def rejects(self, gain: float, loss: float) -> RejectSensitivity | None:
        if self.own.rejected_rows and self._can_refit:
            return reject_sensitivity(self.own.card, self.own.table, gain=gain, loss=loss)
        return None

    def _has(self, name: str, columns: list[str]) -> bool:
        return all(has_column(self.named[name].table, column) for column in columns)

    def drift(self, thresholds: Thresholds) -> dict[str, Monitoring]:
        """Of the held-out samples, and of later loans to the same customers."""
        names = [*self.held_out, *(name for name, each in self.shared.items() if each.overlap == "customers")]
        limits = thresholds.shared_by(len(names))
        return {name: monitor_sample(self.named[name], None, limits, self.shared[name]) for name in names}

    def sizes(self) -> Sizes | None:
        if not (self._can_shrink and self._can_refit):
            return None
        if self.folds:
            return sizes_in_folds(self.folds)
        name = self.headline_name
        if self.held_out and self._has(name, candidate_columns(self.own)):
            return sizes_on_test(self.own, self.named[name], name)
        return None
