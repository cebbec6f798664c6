"""Ever smaller cards, read off the projection without a pass over the rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.blocks.arrays import Floats, Integers
from scorecard.data.frames import select
from scorecard.fitting.models.bins import Bins

_NEXT_SIZE = 0.7


@dataclass(frozen=True, eq=False)
class Sketch:
    """`effects` has, for each variable, its fine classes and the shift in log-odds of each."""

    bins: int
    intercept: float
    effects: list[tuple[Binning, Floats]]

    @property
    def variables(self) -> int:
        return len(self.effects)

    def log_odds(self, frame: pd.DataFrame, codes: dict[str, Integers]) -> Floats:
        """Sketches of one fit share `codes`, in which each column is placed once."""
        log_odds = np.full(len(frame), self.intercept)
        for binning, effect in self.effects:
            if binning.name not in codes:
                codes[binning.name] = binning.assign(select(frame, [binning.name])[binning.name])
            log_odds += effect.take(codes[binning.name])
        return log_odds


def sketches_of(model: Bins, struck_out: Collection[str]) -> list[Sketch]:
    projection, smooth = model.projection, model.smooth
    model.project(struck_out)
    found: list[Sketch] = []
    while projection.card and (not found or projection.bins < found[-1].bins):
        effects = [(smooth.candidates[name].binning, projection.effects[name]) for name in projection.card]
        found.append(Sketch(projection.bins, smooth.mean_log_odds, effects))
        projection.shrink_to(max(int(projection.bins * _NEXT_SIZE), 2))
    return found
