"""Ever smaller cards, read off the projection without a pass over the rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.blocks.arrays import Floats, Integers
from scorecard.data.frames import select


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
