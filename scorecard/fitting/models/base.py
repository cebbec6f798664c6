"""What a model is asked, and what it has to work with."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.blocks.arrays import Floats
from scorecard.card.recipe import Recipe
from scorecard.fitting.fates import NO_GAIN, Fate
from scorecard.fitting.models.estimation import Estimator, Fit
from scorecard.fitting.models.set_points import with_fixed_points
from scorecard.fitting.models.terms import Terms, positions
from scorecard.fitting.rows.coding import SlopeRange
from scorecard.fitting.rows.sample import CodedSample
from scorecard.fitting.smooth.model import Smooth
from scorecard.fitting.variables.classes import Classes
from scorecard.fitting.variables.variable import Variable


@dataclass(frozen=True, eq=False)
class Work:
    """`offered` are the candidates in order of priority, each with its manual bins or those of its own."""

    recipe: Recipe
    sample: CodedSample
    offered: dict[str, Variable]
    smooth: Callable[[], Smooth]

    @property
    def estimator(self) -> Estimator:
        return Estimator(self.sample, self.recipe.firth)


class Model:
    """By itself it proposes nothing, and fits the constant alone."""

    def __init__(self, work: Work) -> None:
        self.work = work

    @staticmethod
    def slope_of(classes: Classes, recipe: Recipe) -> SlopeRange | None:
        """Where the variable enters as it is, so that its rows' values must be kept."""
        return None

    @staticmethod
    def dense_terms(candidates: Sequence[Classes], recipe: Recipe) -> int:
        """About how wide a design it writes out: a term per variable, or per bin for customers and Firth."""
        variables = min(len(candidates), recipe.max_variables or len(candidates))
        return 1 + variables * (recipe.max_bins if recipe.customer or recipe.firth else 1)

    def propose(self, struck_out: Collection[str]) -> list[Terms]:
        """The variables that it would use, in order of priority, as terms for the checks."""
        return []

    @property
    def reserves(self) -> set[str]:
        """The variables that it may leave out of one proposal and yet bring into the next."""
        return set()

    def rough_coef(self, proposal: Sequence[Terms]) -> Floats:
        return self.work.estimator.roughly(proposal)

    def fit(self, proposal: Sequence[Terms], start: Floats) -> Fit:
        """The card's terms and their estimates, given coefficients near the best for the proposal."""
        model = [
            with_fixed_points(terms, self.work.recipe, terms.design @ start[span])
            for terms, span in zip(proposal, positions(proposal).values())
        ]
        return self.work.estimator.exactly(model, None if self.work.recipe.points else start)

    def bin_covariance(self, terms: Terms, coef: Floats) -> Floats:
        """The error of the bins' shifts beyond what the coefficients' covariance holds."""
        return np.zeros((len(terms.design),) * 2)

    def passed_over(self, name: str) -> Fate:
        """Why it did not propose a variable."""
        return NO_GAIN

    def notes(self) -> list[str]:
        """Sentences to print with the card."""
        return []
