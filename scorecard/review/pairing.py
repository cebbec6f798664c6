"""The same applicants under two rivals, and the sums over them that a comparison needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Flags, Floats
from scorecard.blocks.passes import add
from scorecard.blocks.tally import KeyedTally, Tally
from scorecard.card.card import Card
from scorecard.data.frames import is_dask
from scorecard.data.outcome import Outcome
from scorecard.decisions.cutoffs import weighted_by_amount
from scorecard.metrics import ranking
from scorecard.metrics.ranking import Difference, Spread
from scorecard.metrics.risks import Risks
from scorecard.population.sample import Sample, Scored
from scorecard.review.rivals import CardRival, Rival

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Pairs:
    """A block of applicants. `risks` and `scores` have a row for the champion and one for the challenger.

    `amounts` are zero except for the bad loans.
    """

    risks: Floats
    scores: Floats
    outcome: Outcome
    known: Flags
    amounts: Floats

    def among(self, rows: Flags) -> "Pairs":
        if rows.all():
            return self
        return Pairs(
            self.risks[:, rows],
            self.scores[:, rows],
            self.outcome[rows],
            self.known[rows],
            self.amounts[rows],
        )

    @cached_property
    def with_outcomes(self) -> "Pairs":
        return self.among(self.known)


def _amounts(card: Card, name: str, frame: pd.DataFrame, outcome: Outcome) -> Floats:
    """Only a bad loan needs one."""
    bad = outcome.bad
    amounts = np.zeros(len(bad))
    amounts[bad] = weighted_by_amount(card, Outcome(bad[bad]), frame[name][bad]).sampling
    return amounts


def _pairs(rivals: list[Rival], own: Card, amount: str | None, scored: Scored, frame: pd.DataFrame) -> Pairs:
    """The sample's `own` card is read from `scored`, which under cross-validation is out of fold."""
    sides = [
        (scored.log_odds, scored.score)
        if isinstance(rival, CardRival) and rival.card is own
        else rival.read(frame)
        for rival in rivals
    ]
    risks, scores = (np.array(part, dtype=np.float64) for part in zip(*sides))
    bad = scored.outcome.bad
    amounts = bad.astype(np.float64) if amount is None else _amounts(own, amount, frame, scored.outcome)
    pairs = Pairs(risks, scores, scored.outcome, scored.known, amounts)
    return pairs.among(~np.isnan(scores.sum(axis=0)))


@dataclass(frozen=True, eq=False)
class Paired:
    """Every applicant of the sample whom both rivals score. Rows in memory are paired once."""

    rivals: list[Rival]
    sample: Sample
    amount: str | None

    def _over_blocks(self, measure: Callable[[Pairs], Result]) -> Result:
        pair_up = partial(_pairs, self.rivals, self.sample.card, self.amount)
        columns = [*(name for rival in self.rivals for name in rival.columns), *filter(None, [self.amount])]
        return self.sample.with_everyone().total(lambda *rows: measure(pair_up(*rows)), columns)

    @cached_property
    def _in_memory(self) -> list[Pairs]:
        return self._over_blocks(lambda pairs: [pairs])

    def total(self, measure: Callable[[Pairs], Result]) -> Result:
        if is_dask(self.sample.table):
            return self._over_blocks(measure)
        return reduce(add, map(measure, self._in_memory))

    @cached_property
    def sides(self) -> tuple["Side", ...]:
        """The champion's and the challenger's."""
        return self.total(_sides)


class Side(NamedTuple):
    """One rival's risks of the loans with an outcome, and its scores of those and of all applicants."""

    risks: Risks
    known_scores: KeyedTally
    scores: KeyedTally


def _sides(pairs: Pairs) -> tuple[Side, ...]:
    known = pairs.with_outcomes
    sides = []
    for risk, known_score, score in zip(known.risks, known.scores, pairs.scores):
        known_scores = known.outcome.tally_by(known_score)
        scores = known_scores if known is pairs else pairs.outcome.tally_by(score)
        sides.append(Side(Risks.of(risk, known.outcome), known_scores, scores))
    return tuple(sides)


def decision_tallies(lowest: tuple[float, float], pairs: Pairs) -> tuple[Tally, Tally]:
    """Of all applicants, and of those with an outcome: both decline, swapped out, in, both approve."""

    def tally(rows: Pairs) -> Tally:
        champion, challenger = rows.scores >= np.array(lowest)[:, None]
        return rows.outcome.tally(champion + 2 * challenger, 4)

    return tally(pairs), tally(pairs.with_outcomes)


def gini_difference(paired: Paired) -> Difference:
    """The challenger's less the champion's."""
    old, new = (side.risks for side in paired.sides)

    def spread(pairs: Pairs) -> Spread:
        known = pairs.with_outcomes
        return ranking.placement_spread(old, new, known.risks[0], known.risks[1], known.outcome)

    return ranking.paired_difference(old, new, paired.total(spread))


def _threshold(scores: KeyedTally, count: float) -> tuple[float, float]:
    """The score above which `count` are approved, with the share of those at it that a lottery would pick."""
    at_each = scores.tally.count
    above = at_each.sum() - np.cumsum(at_each)
    place = int(np.argmax(above <= count * (1 + 1e-12)))
    return scores.keys[place], float(np.clip((count - above[place]) / at_each[place], 0, 1))


def loss_avoided(paired: Paired, lowest: float, by_amount: bool) -> tuple[Difference, float]:
    """Bads or their amounts that the challenger avoids, and those that the champion approves.

    Both approve exactly as many of the loans with an outcome: the champion those from `lowest` up.
    """
    champion, challenger = (side.known_scores for side in paired.sides)
    threshold, share = _threshold(challenger, champion.tally.count[champion.keys >= lowest].sum())

    def swaps(known: Pairs) -> tuple[Floats, Floats]:
        """Each loan's loss, and 1 if only the champion approves it or -1 if only the challenger does."""
        old, new = known.scores
        dropped = (old >= lowest) - np.where(new == threshold, share, new > threshold)
        return known.amounts if by_amount else known.outcome.bad, dropped

    def sums(pairs: Pairs) -> tuple[Any, ...]:
        known = pairs.with_outcomes
        losses, dropped = swaps(known)
        weight = known.outcome.row_weights
        loss = weight * losses
        return loss @ (known.scores[0] >= lowest), loss @ dropped, loss @ abs(dropped), weight @ abs(dropped)

    incurred, avoided, swapped_loss, swapped = paired.total(sums)
    usual = swapped_loss / swapped if swapped else 0.0

    def spread(pairs: Pairs) -> Spread:
        """One more swapped loan moves the threshold, and so displaces one with the usual loss."""
        losses, dropped = swaps(pairs.with_outcomes)
        return Spread.of(dropped * (losses - usual), pairs.with_outcomes.outcome)

    squares, rows = paired.total(spread)
    variance = squares.sum() * (rows.effect(rows.log_odds) if rows else 1)
    return Difference(float(avoided), math.sqrt(variance)), float(incurred)
