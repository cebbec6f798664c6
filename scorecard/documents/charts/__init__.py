"""Every chart, as a function that returns a matplotlib figure. None uses pyplot.

The modules of this package describe the charts as data, which is what documents hold.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec

from scorecard.documents.charts import drift, effects, outcomes, performance, rejects, training, vintages
from scorecard.documents.elements import Ladder, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Arguments = ParamSpec("_Arguments")


def _drawn(describe: Callable[_Arguments, Ladder | Plot]) -> Callable[_Arguments, "Figure"]:
    @wraps(describe)
    def draw(*args: _Arguments.args, **options: _Arguments.kwargs) -> "Figure":
        from scorecard.documents.drawing.figures import figure_of

        return figure_of(describe(*args, **options))

    signature = inspect.signature(describe).replace(return_annotation="matplotlib.figure.Figure")
    draw.__signature__ = signature  # type: ignore[attr-defined]
    return draw


approval_ratios = _drawn(outcomes.approval_ratios)
bad_rate_by_age = _drawn(vintages.bad_rate_by_age)
bad_rate_by_period = _drawn(drift.bad_rate_by_period)
bins = _drawn(effects.bins)
calibration = _drawn(performance.calibration)
cap = _drawn(performance.cap)
cutoffs = _drawn(performance.cutoffs)
decision_boundary = _drawn(training.decision_boundary)
forest = _drawn(effects.forest)
gini_by_period = _drawn(drift.gini_by_period)
gradient_curve = _drawn(training.gradient_curve)
influence = _drawn(effects.influence)
lift = _drawn(performance.lift)
loss_curve = _drawn(training.loss_curve)
profit = _drawn(performance.profit)
psi_by_period = _drawn(drift.psi_by_period)
reject_assumptions = _drawn(rejects.reject_assumptions)
reject_coverage = _drawn(rejects.reject_coverage)
roc = _drawn(performance.roc)
score_change = _drawn(drift.score_change)
score_drift = _drawn(drift.score_drift)
sizes = _drawn(performance.sizes)
swaps = _drawn(outcomes.swaps)
variable = _drawn(effects.variable)
vintage_curves = _drawn(vintages.vintage_curves)
waterfall = _drawn(outcomes.waterfall)

__all__ = [name for name, chart in globals().items() if hasattr(chart, "__signature__")]
