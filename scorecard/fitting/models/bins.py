"""The bins model: an effect per bin, shrunk as the smooth model's are.

The prior is the smooth model's own, applied to the bins. It is centred so that each bin expects the bads that
the smooth model gives it, which keeps the luck that placed a cut out of the points. The smooth model cannot
see a cut inside one of its classes, so such manual bins have a prior centred on no effect.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecard.blocks.arrays import Floats, Integers
from scorecard.fitting.models.estimation import Fit
from scorecard.fitting.models.projected import Projected
from scorecard.fitting.models.set_points import with_fixed_points
from scorecard.fitting.models.terms import Terms, reference_bin
from scorecard.fitting.smooth.model import APART_VARIANCE
from scorecard.fitting.variables.bases import basis_of
from scorecard.fitting.variables.variable import Variable

_ROOM_FOR_JUMPS = 4.0
"""An analyst cuts inside a class where risk may jump, so that prior is twice as wide as the smooth one."""


class _Shrunk(NamedTuple):
    """Terms, with the coefficients and the reference bin's shift that the projection gives them."""

    terms: Terms
    coef: Floats
    at_reference: float


class Bins(Projected):
    def propose(self, struck_out: Collection[str]) -> list[Terms]:
        """The checks see each variable as one term: its effect in the projection."""
        return [Terms.single(variable, self.effect(variable)) for variable in self.project(struck_out)]

    def rough_coef(self, proposal: Sequence[Terms]) -> Floats:
        return np.append(self.smooth.mean_log_odds, np.ones(len(proposal)))

    def _prior_covariance(self, variable: Variable) -> Floats:
        """Bins by bins."""
        classes, smooth = variable.classes, self.smooth
        apart = variable.ordinary + np.flatnonzero(variable.filled[variable.ordinary :])
        basis = basis_of(variable.tally, variable.ordinary, apart, classes.has_order)
        # A variable that faded is here at the analyst's wish, and must not look certain to have no effect.
        shared = max(smooth.shared_variance[variable.name], smooth.typical_variance)
        if variable.splits_a_class:
            shared *= _ROOM_FOR_JUMPS
        own = np.full(len(variable.tally), APART_VARIANCE)
        np.maximum.at(
            own, variable.bin_of_class[classes.apart], smooth.variances[variable.name][classes.basis.shared :]
        )
        variances = np.append(np.full(basis.shared, shared), own[apart])
        return np.asarray(basis.loading * variances @ basis.loading.T)

    def _contrasts(self, terms: Terms) -> Floats:
        """The matrix from the bins' effects to the coefficients, but for those of points that were set."""
        if not terms.fixed:
            contrasts = terms.design.T.copy()
            contrasts[:, reference_bin(terms.variable, self.work.recipe)] = -contrasts.sum(axis=1)
            return contrasts
        is_free = terms.variable.filled.copy()
        is_free[list(terms.fixed)] = False
        design = terms.design[:, ~terms.is_pinned]
        with_constant = np.column_stack([np.ones(len(design)), design]) * is_free[:, None]
        return np.asarray(np.linalg.pinv(with_constant)[1:])

    def _terms(self, variable: Variable) -> _Shrunk:
        recipe, effect = self.work.recipe, self.effect(variable)
        terms = with_fixed_points(Terms.indicators(variable, recipe), recipe, effect)
        contrasts = self._contrasts(terms)
        shrunk = _Shrunk(terms, contrasts @ effect, effect[reference_bin(variable, recipe)])
        if not variable.varies:
            return shrunk
        free = slice(len(contrasts))
        covariance = contrasts @ self._prior_covariance(variable) @ contrasts.T
        precision = np.linalg.inv(covariance)
        penalty, prior_mean = terms.penalty.copy(), terms.prior_mean.copy()
        penalty[free, free] = (precision + precision.T) / 2 * self.work.sample.design_effect
        if not variable.splits_a_class:
            residual = self.smooth.residual[self.smooth.spans[variable.name]]
            held_back = residual @ terms.design[variable.bin_of_class, free]
            prior_mean[free] = shrunk.coef + covariance @ held_back
        return shrunk._replace(terms=replace(terms, penalty=penalty, prior_mean=prior_mean))

    def _fitted(self, variables: Sequence[Variable]) -> Fit:
        parts = list(map(self._terms, variables))
        intercept = self.smooth.mean_log_odds + sum(part.at_reference for part in parts)
        start = np.concatenate([[intercept], *(part.coef for part in parts)])
        model = [part.terms for part in parts]
        return self.work.estimator.exactly(model, None if self.work.recipe.points else start)

    def _pooling(self, terms: Terms, coef: Floats) -> Integers:
        """Each ordinary bin's new number, once neighbours whose effects step against the trend are joined."""
        variable = terms.variable
        ordinary = slice(variable.ordinary)
        is_step = np.diff((terms.design @ coef)[ordinary]) * np.diff(self.effect(variable)[ordinary]) > 0
        if variable.binning.trend == "none" or variable.is_manual or terms.fixed or not is_step.any():
            is_step[:] = True
        return np.append(0, np.cumsum(is_step))

    def fit(self, proposal: Sequence[Terms], start: Floats) -> Fit:
        """The projection is only a second-order picture, so a small step can turn round in the exact fit."""
        recipe = self.work.recipe
        variables = [terms.variable for terms in proposal]
        while True:
            fit = self._fitted(variables)
            poolings = [self._pooling(terms, fit.coef_of(terms)) for terms in fit.model]
            if all(pooling[-1] == len(pooling) - 1 for pooling in poolings):
                return fit
            variables = [
                variable if pooling[-1] == len(pooling) - 1 else variable.regrouped(pooling, recipe)
                for variable, pooling in zip(variables, poolings)
            ]

    def bin_covariance(self, terms: Terms, coef: Floats) -> Floats:
        """Smoothing blurs a true jump, so how far it moved a range counts as error too."""
        if terms.variable.splits_a_class or not terms.variable.classes.has_order:
            return super().bin_covariance(terms, coef)
        return self.smoothing_error(terms)
