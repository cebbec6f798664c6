"""The development sample as the card remembers it, to set other loans beside."""

import math
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr, ndtri

from scorecard.blocks.arrays import Floats
from scorecard.card.card import Card
from scorecard.logistic.inference import Z_95
from scorecard.metrics.calibration import SLOPE, calibration_line, observed
from scorecard.metrics.customers import widened
from scorecard.metrics.ranking import area_error, gini
from scorecard.metrics.risks import Risks, effective_rows, mean_score, ratio
from scorecard.population.sample import applicant_profile, development_profile


class Baseline:
    """`scores` and `classes` count every applicant. `risks` are those of the fitted loans, by whole score.

    A card knows only how many customers there were, so their rows are taken to tell no more than one.
    """

    def __init__(self, card: Card) -> None:
        self.card = card
        self.scores, self.classes = applicant_profile(card)
        fitted, _ = development_profile(card)
        rows = fitted.tally.rows.sum()
        self.bad_rows = fitted.tally.bad_rows.sum()
        self.rows_per_customer = rows / (card.development.customers or rows)
        log_odds = card.scale.log_odds(fitted.keys[::-1].astype(np.float64))
        self.risks = Risks(log_odds, widened(fitted.tally[::-1], self.rows_per_customer))

    @cached_property
    def mean_score(self) -> float:
        return mean_score(self.scores)

    @cached_property
    def mean_points(self) -> Floats:
        """Per variable. With the base points they sum to the mean score."""
        features = self.card.features
        points = np.array(
            [
                feature.mean_points if feature.slope else tally.share @ feature.points
                for feature, tally in zip(features, self.classes)
            ]
        )
        # A card has a slope's mean points only before rounding and recalibration. Slopes share what is left.
        spread = np.array([feature.influence**2 if feature.slope else 0 for feature in features])
        left_over = self.mean_score - self.card.base_points - points.sum()
        return np.asarray(points + left_over * spread / (spread.sum() or 1))

    @cached_property
    def applicants(self) -> float:
        """As many independent rows as would tell as much about the applicants."""
        return float(effective_rows(self.scores.tally.summed())[0] / self.rows_per_customer)

    @cached_property
    def loans(self) -> float:
        """As many independent rows as would tell as much about the bad rate."""
        return observed(self.risks, self.risks.tally.summed())["effective_rows"]

    @cached_property
    def _line(self) -> dict[str, float]:
        return calibration_line(self.risks, [SLOPE])

    @property
    def is_inferred(self) -> bool:
        """Whether rejects' inferred outcomes moved the card away from those of accepted loans, on purpose."""
        return self.card.estimates.known_coef is not None

    @property
    def level(self) -> float:
        """Observed over predicted bads that inference alone explains, for loans accepted like the fitted."""
        if not self.is_inferred:
            return 1.0
        shift = self.card.anchor.shift if self.card.anchor else 0.0
        tally = self.risks.tally
        return float(tally.bads.sum() / (tally.count @ expit(self.risks.log_odds - shift)))

    @property
    def slope(self) -> float:
        """The calibration slope of such loans."""
        return float(np.nan_to_num(self._line["calibration_slope"], nan=1)) if self.is_inferred else 1.0

    @cached_property
    def gini(self) -> float:
        return gini(self.risks.tally)

    @cached_property
    def gini_error(self) -> float:
        return float(np.nan_to_num(2 * area_error(self.risks.tally)))

    @cached_property
    def slope_error(self) -> float:
        """How far from 1 the card's own calibration slope may be, by chance and by optimism."""
        by_chance = (self._line["calibration_slope_high"] - self._line["calibration_slope"]) / Z_95
        return float(np.nan_to_num(np.hypot(by_chance, ratio(self.optimism, self.gini))))

    @property
    def optimism(self) -> float:
        """By how much the fitting sample's Gini flatters. It is known only to about its own size."""
        return self.gini - self.expected_gini

    @cached_property
    def noise(self) -> float:
        """The variance of a mean difference between bads and goods, in units of the variance within each."""
        return float(sum(1 / outcomes.sum() for outcomes in self.risks.tally.evidence()))

    @property
    def effects(self) -> float:
        """The degrees of freedom: one per slope and per bin but the first, less what shrinkage takes back."""
        covariance = self.card.estimates.covariance_matrix
        total = 0.0
        for feature, span in self.card.term_spans():
            if feature.penalty and len(feature.terms) > 1:
                total += len(feature.terms) - np.sum(covariance[span, span] * feature.penalty)
            else:
                total += np.count_nonzero(feature.counts.tally.rows) - (0 if feature.slope else 1)
        return total

    @cached_property
    def expected_gini(self) -> float:
        """On new loans like the fitted ones: the card's own Gini less its optimism.

        With scores that are normal within each outcome and d apart, AUC is Φ(d/√2). Each estimate adds
        `noise` to d² in sample and nothing outside it, which leaves d − estimates × noise / d. An effect
        takes two estimates: its size, and the choice of its variable and cut.
        """
        if not 0 < self.gini < 1:
            return self.gini
        distance = math.sqrt(2) * ndtri((self.gini + 1) / 2)
        held_out = max(distance - 2 * self.effects * self.noise / distance, 0)
        return float(2 * ndtr(held_out / math.sqrt(2)) - 1)
