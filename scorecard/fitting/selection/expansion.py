"""The loss expanded to second order around a fit. Selection and p-values then need no more rows.

With working weights W and working response z = η + (y − p)/W, any subset of terms is a weighted
least-squares fit to z, and a variable's Rao score test is that of adding its probe basis B.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from scorecard.blocks.arrays import Floats, spans
from scorecard.blocks.clusters import cluster_sums
from scorecard.data.outcome import Outcome
from scorecard.fitting.models.terms import Terms, design_of, positions
from scorecard.fitting.rows.coding import Coded, Key
from scorecard.fitting.rows.design import Design, term_spans
from scorecard.fitting.rows.sample import CodedSample
from scorecard.fitting.selection.subset import Subset
from scorecard.fitting.variables.classes import Classes
from scorecard.fitting.variables.probes import tamed
from scorecard.logistic.factors import FactorBatch
from scorecard.logistic.loss import RowLosses, row_losses, sigmoid

_CACHED_CELLS = 1 << 18
_SINGLE_PRECISION_CELLS = 3_000_000


class Products(NamedTuple):
    """Under some row weights: X'WX, and for each probed variable X'WB and B'WB."""

    terms: Floats
    cross: dict[str, Floats]
    own: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Expansion:
    """`pull` is X'Wz and `probe_pull` is B'Wz. `squares` is X'X under the rows' own weights.

    `noise` has the pulls' covariances, which differ from `information` under weights or customers.
    """

    spans: dict[str, slice]
    information: Products
    noise: Products
    pull: Floats
    probe_pull: dict[str, Floats]
    squares: Floats

    def subset(self, names: Iterable[str]) -> Subset:
        return Subset(self.information.terms, self.pull, self.spans, names)

    def p_value(self, subset: Subset, name: str) -> float:
        """The score test of adding the variable's probe, or else its own terms, to the others."""

        def parts(products: Products) -> tuple[Floats, Floats]:
            if name in self.probe_pull:
                return products.cross[name], products.own[name]
            span = self.spans[name]
            return products.terms[:, span], products.terms[span, span]

        cross, own = parts(self.information)
        explained = subset.inverse_without(name) @ cross
        pull = self.probe_pull[name] if name in self.probe_pull else self.pull[self.spans[name]]
        variance = own - cross.T @ explained
        if self.noise is not self.information:
            cross, own = parts(self.noise)
            shared = cross.T @ explained
            variance = own - shared - shared.T + explained.T @ self.noise.terms @ explained
        return _chi_square_test(pull - self.pull @ explained, variance, own.diagonal())


def _chi_square_test(score: Floats, variance: Floats, scale: Floats) -> float:
    """Without the directions that other terms already span."""
    root = np.sqrt(np.where(scale > 0, scale, 1))
    sizes, directions = np.linalg.eigh(variance / (root[:, None] * root))
    tested = slice(sizes.searchsorted(1e-5, "right"), None)
    scores = (score / root @ directions)[tested]
    return float(chdtrc(len(scores), scores @ (scores / sizes[tested]))) if len(scores) else 1.0


def _score_noise(log_odds: Floats, terms: RowLosses, outcome: Outcome, typical: Floats) -> Floats:
    """Each row's share of the score's variance under sampling weights: the mean of two unbiased estimates.

    One is the observed w²(y − p)². The other is its expectation, had the row been good or bad and weighted
    as such rows typically are. In a small class they err in opposite directions.
    """
    assert outcome.sampling is not None
    probability = sigmoid(log_odds)
    relative_weight = outcome.sampling / np.where(outcome.bad, typical[1], typical[0])
    expected = terms.variance * relative_weight * ((1 - probability) * typical[1] + probability * typical[0])
    observed = terms.residual**2 / (1 if outcome.frequency is None else outcome.frequency)
    return np.asarray((expected + observed) / 2)


@dataclass(frozen=True, eq=False)
class _Pass:
    """What one pass over the rows needs."""

    design: Design
    coef: Floats
    classes: Design
    probes: dict[str, Floats]
    typical_weight: Floats
    precision: type

    def sums(self, block: Coded) -> dict[str, Any]:
        outcome = block.outcome
        batch, classes = self.design.batch(block), self.classes.batch(block)
        log_odds = batch.log_odds(self.coef)
        terms = row_losses(log_odds, outcome)
        sums: dict[str, Any] = {
            "score": batch.project(-terms.residual),
            "squares": batch.gram(np.ones(len(outcome)) if outcome.weight is None else outcome.weight),
            "information": self._by_class(batch, classes, terms.variance, -terms.residual),
        }
        if outcome.customer is not None:
            sums["customers"] = self._by_customer(block, batch.with_intercept(), terms.residual)
        elif outcome.sampling is not None:
            noise = _score_noise(log_odds, terms, outcome, self.typical_weight)
            sums["noise"] = self._by_class(batch, classes, noise, noise)
        return sums

    def _by_class(
        self, batch: FactorBatch, classes: FactorBatch, weights: Floats, last: Floats
    ) -> tuple[Floats, Floats]:
        """X'WX, and per class the sums of WX and of one more column."""
        weighted: Floats = np.empty((len(weights), batch.terms + 1), self.precision)
        for rows in spans(len(weights), _CACHED_CELLS // batch.terms + 1):
            part = batch.with_intercept(rows, self.precision)
            np.multiply(part, weights[rows, None].astype(self.precision), out=weighted[rows, :-1])
        weighted[:, -1] = last
        return batch.gram(weights), classes.cross(weighted)

    def _by_customer(self, block: Coded, x: Floats, residual: Floats) -> tuple[Any, ...]:
        """The `Products` of customers' summed scores."""
        assert block.outcome.customer is not None
        summing = cluster_sums(block.outcome.customer, sparse.diags_array(residual))
        scores = summing @ x
        cross, own = {}, {}
        for name, probe in self.probes.items():
            probe_scores = summing @ probe[block.columns[Key(name)]]
            cross[name] = scores.T @ probe_scores
            own[name] = probe_scores.T @ probe_scores
        return scores.T @ scores, cross, own


def expand(sample: CodedSample, model: Sequence[Terms], coef: Floats, probed: Sequence[Classes]) -> Expansion:
    """One pass over the rows."""
    totals = sample.totals
    probes = {classes.name: classes.probe for classes in probed}
    class_spans = dict(zip(probes, term_spans(list(map(len, probed)))))
    # Single precision halves the largest cost of a large fit. It touches the p-values' fifth digit only.
    precision = np.float32 if sample.rows * len(probed) > _SINGLE_PRECISION_CELLS else np.float64
    typical_weight = (totals.square_pairs / totals.weight_pairs).ravel()
    design = design_of(model, sample.rows)
    sums = sample.blocks.total(
        _Pass(design, coef, sample.indicators(probed), probes, typical_weight, precision).sums
    )

    def products(gram: Floats, by_class: Floats) -> Products:
        cross = {name: by_class[class_spans[name], :-1].T @ probe for name, probe in probes.items()}
        own = {name: probe.T * by_class[class_spans[name], 0] @ probe for name, probe in probes.items()}
        return Products(gram, cross, own)

    information = noise = products(*sums["information"])
    if "noise" in sums:
        noise = products(*sums["noise"])
    elif "customers" in sums:
        noise = Products(*sums["customers"])
    _, by_class = sums["information"]
    weight, excess = by_class[:, 0], by_class[:, -1]
    class_pull = by_class[:, :-1] @ coef + excess
    unproven = excess - sample.design_effect * tamed(
        excess / sample.design_effect, weight / sample.design_effect
    )
    for span in class_spans.values():
        # What one class gives up is spread over all, or the intercept would hand it back.
        class_pull[span] -= unproven[span] - weight[span] * unproven[span].sum() / weight[0]
    return Expansion(
        spans=positions(model),
        information=information,
        noise=noise,
        pull=information.terms @ coef + sums["score"],
        probe_pull={name: class_pull[class_spans[name]] @ probe for name, probe in probes.items()},
        squares=sums["squares"],
    )
