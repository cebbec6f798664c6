"""Fuzzy augmentation: each reject enters as part bad and part good, at a multiple of the known odds."""

from dataclasses import replace
from functools import partial

import numpy as np

from scorecard.blocks.arrays import Floats
from scorecard.blocks.passes import Blocks
from scorecard.data.frames import Rows
from scorecard.data.outcome import State
from scorecard.fitting.models.base import Fit
from scorecard.fitting.models.terms import Formula
from scorecard.fitting.rows.coding import Coded, Key, Plan, encode
from scorecard.fitting.rows.design import Design, Part
from scorecard.fitting.rows.sample import CodedSample
from scorecard.logistic.descent import descend
from scorecard.logistic.factors import FactorBatch
from scorecard.logistic.loss import sigmoid


def _inferred(design: Design, known_coef: Floats, odds: float, block: Coded) -> FactorBatch:
    batch = design.batch(block)
    bad = sigmoid(batch.log_odds(known_coef) + np.log(odds))
    return replace(batch, outcome=replace(batch.outcome, bad=bad))


def with_rejects(fit: Fit, formula: Formula, rows: Rows, sample: CodedSample, odds: float) -> Fit:
    """The fit moved to the optimum of known and inferred outcomes. Its Hessian is that of the known alone.

    `formula` has the fit's terms with their whole designs, since a reject may fall in a bin without loans.
    """
    plans, parts = [], []
    for terms in formula:
        variable = terms.variable
        plans.append(Plan(Key(terms.name, "bins"), variable.binning))
        parts.append(Part(plans[-1].key, terms.design, has_slope=variable.slope is not None))
        if variable.slope:
            plans.append(Plan(Key(terms.name, "distance"), variable.binning, variable.slope))
    rejects = encode(rows, sample.target, plans, len(fit.separated), among=[State.REJECTED])
    inferred = rejects.view(partial(_inferred, Design(parts, sample.rows), fit.solution.coef, odds))
    everyone = Blocks.chained(fit.objective.batches, inferred)
    solution = descend(replace(fit.objective, batches=everyone), fit.solution.coef)
    hessian = fit.objective.at(solution.coef, True, solution.estimable).hessian
    assert hessian is not None
    return replace(fit, solution=replace(solution, hessian=hessian))
