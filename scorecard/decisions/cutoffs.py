"""What each cut-off approves and earns. Approved means a score at or above the cut-off."""

import math
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.tally import KeyedTally
from scorecard.card.card import Card
from scorecard.card.policy import whole_score
from scorecard.data.columns import as_printed, numbers_of
from scorecard.data.frames import Rows
from scorecard.data.outcome import Outcome
from scorecard.errors import DataError, OptionError
from scorecard.metrics.risks import ratio
from scorecard.population.overlap import known_alone, sample_notes
from scorecard.population.sample import Sample, Scored, applicant_profile
from scorecard.text import lines, shown

USUAL_APPROVAL = 0.8
GAIN, LOSS = 1.0, 5.0
_WIDEST_FILLED = 5000
_ROWS_PRINTED = 12


@dataclass(frozen=True, eq=False, repr=False)
class Cutoffs:
    """What `cutoffs` returns.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per `cutoff`. `approved` and `approval_rate` count every applicant, and `unknown` is how many
        of the approved have no known outcome, as rejects have not. The rest is of known outcomes alone:
        `bads`, `bad_rate`, `declined_bad_rate`, the approved `good_amount` and `bad_amount` (counts, without
        an amount column), `profit`, and `profit_per_applicant` with a known outcome.
    best : int
        The lowest cut-off with the highest profit on these rows.
    gain, loss, amount
        As given.
    rows_without_target : int
        The rows whose target is empty or indeterminate.
    notes : tuple of str
        Whether the card has seen the rows, and how they are weighted.

    Examples
    --------
    >>> import scorecard as sc
    >>> loans = sc.demo_data()
    >>> result = sc.cutoffs(sc.fit(loans, "Status", "bad"), loans)
    >>> float(result.table["approval_rate"].iloc[0])
    1.0
    """

    table: pd.DataFrame
    gain: float
    loss: float
    best: int
    rows_without_target: int
    amount: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def terms(self) -> str:
        """The gain and the loss in words."""
        if self.amount is None:
            return f"a gain of {self.gain:g} per good and a loss of {self.loss:g} per bad"
        gain, loss = 100 * self.gain, 100 * self.loss
        return f"a gain of {gain:g}% of {self.amount} on a good and a loss of {loss:g}% on a bad"

    def __repr__(self) -> str:
        spaced = np.arange(len(self.table)) % (len(self.table) // _ROWS_PRINTED + 1) == 0
        is_printed = spaced | (self.table["cutoff"] == self.best)
        table = self.table[is_printed].drop(columns=["good_amount", "bad_amount"])
        best = f"With {self.terms}, profit is highest at the cut-off {self.best}"
        if not self.table["unknown"].any():
            return lines(best, *self.notes, shown(table.drop(columns="unknown")))
        counting = "Approvals count every applicant; bad rates and profit count known outcomes"
        return lines(best, counting, *self.notes, shown(table))


def stated_cutoff(card: Card, cutoff: float | None) -> int | None:
    """The lowest approved whole score: the caller's, or else the card's."""
    if cutoff is not None:
        return whole_score("cutoff", cutoff)
    return card.cutoff.score if card.cutoff else None


def cutoff_approving(scores: KeyedTally, rate: float) -> float:
    """The cut-off whose approval rate is nearest to `rate`."""
    approved = np.append(np.cumsum(scores.tally.share[::-1])[::-1], 0)
    candidates = np.append(scores.keys, scores.keys[-1] + 1)
    return float(candidates[np.round(np.abs(approved - rate), 12).argmin()])


def working_cutoff(card: Card, cutoff: float | None) -> int:
    """The stated cut-off, or else the one that approves four in five of the fitting table's applicants."""
    stated = stated_cutoff(card, cutoff)
    return int(cutoff_approving(applicant_profile(card)[0], USUAL_APPROVAL)) if stated is None else stated


def require_gain_and_loss(gain: float, loss: float, amount: str | None = None) -> None:
    for name, size in (("gain", gain), ("loss", loss)):
        if not isinstance(size, Real) or not 0 <= float(size) < math.inf:
            raise OptionError(f"{name} cannot be {size!r}. Give an amount per loan, zero or more.")
    if amount is not None and loss > 1:
        raise OptionError(
            f"With amount={amount!r}, gain and loss are shares of it, and a loss of {loss:g} is more than "
            "the whole. Give both as shares, such as gain=0.1 and loss=0.6."
        )


def weighted_by_amount(card: Card, outcome: Outcome, amounts: "pd.Series[float]") -> Outcome:
    """The outcome with each row's weight multiplied by its amount."""
    sizes = as_printed(numbers_of(amounts, card.number_rule(str(amounts.name))))
    if (unusable := ~(np.isfinite(sizes) & (sizes >= 0))).any():
        row = int(unusable.argmax())
        held = "a gap" if np.isnan(sizes[row]) else f"{sizes[row]:g}"
        raise DataError(
            f"The amount column {amounts.name!r} holds {held} in row {amounts.index[row]}. "
            "Give every loan an amount, zero or more."
        )
    return replace(outcome, sampling=sizes if outcome.sampling is None else sizes * outcome.sampling)


def _reaching(scores: KeyedTally, cutoffs: Integers) -> Floats:
    """The goods and the bads at or above each cut-off."""
    pairs = np.pad(scores.tally.weight_pairs, ((0, 0), (0, 1)))
    from_the_top = np.cumsum(pairs[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(from_the_top[:, np.searchsorted(scores.keys, cutoffs)])


def cutoffs_from(
    scores: KeyedTally,
    gain: float,
    loss: float,
    rows_without_target: int,
    unknown: KeyedTally,
    amounts: tuple[str, KeyedTally] | None = None,
) -> Cutoffs:
    """From tallies by score: of the known outcomes, the other applicants, and a column's known amounts."""
    amount, money = amounts or (None, scores)
    require_gain_and_loss(gain, loss, amount)
    keys = (scores + unknown).keys
    keys = np.append(keys, keys[-1] + 1)
    # An older card's slope can put a score a million points from the rest.
    cutoff = np.arange(keys[0], keys[-1] + 1) if keys[-1] - keys[0] <= _WIDEST_FILLED else keys
    goods, bads = _reaching(scores, cutoff)
    good_amount, bad_amount = _reaching(money, cutoff)
    known = goods + bads
    approved = known + _reaching(unknown, cutoff).sum(axis=0)
    profit = gain * good_amount - loss * bad_amount
    columns = {
        "cutoff": cutoff,
        "approved": approved,
        "approval_rate": approved / approved[0],
        "bads": bads,
        "bad_rate": ratio(bads, known),
        "declined_bad_rate": ratio(bads[0] - bads, known[0] - known),
        "profit": profit,
        "profit_per_applicant": profit / known[0],
        "unknown": approved - known,
        "good_amount": good_amount,
        "bad_amount": bad_amount,
    }
    # Below the lowest score with a known outcome, nothing says that approving pays.
    best = cutoff[np.where(cutoff < scores.keys[0], -np.inf, profit).argmax()]
    return Cutoffs(pd.DataFrame(columns), gain, loss, int(best), rows_without_target, amount)


def _by_score(
    card: Card, amount: str | None, scored: Scored, frame: pd.DataFrame
) -> tuple[KeyedTally, KeyedTally, KeyedTally]:
    """The known outcomes, the other applicants, and the known outcomes' amounts."""
    is_known = scored.known
    outcome, scores = scored.outcome[is_known], scored.score[is_known]
    money = outcome if amount is None else weighted_by_amount(card, outcome, frame[amount][is_known])
    unknown = scored.outcome[~is_known].tally_by(scored.score[~is_known])
    return outcome.tally_by(scores), unknown, money.tally_by(scores)


def cutoffs_of(
    sample: Sample, gain: float, loss: float, amount: str | None = None, announce: bool = False
) -> Cutoffs:
    """`cutoffs` on rows that are already read. Their unseen values are told of only to `announce` them."""
    require_gain_and_loss(gain, loss, amount)
    measure = partial(_by_score, sample.card, amount)
    known, unknown, money = sample.with_everyone().total(measure, [amount] if amount else [], announce)
    amounts = (amount, money) if amount else None
    return cutoffs_from(known, gain, loss, sample.rows_without_target, unknown, amounts)


def cutoffs(
    card: Card,
    rows: Rows,
    gain: float = GAIN,
    loss: float = LOSS,
    amount: str | None = None,
    oversampled: bool | None = None,
) -> Cutoffs:
    """Approval rate, bad rate and profit at each whole score. Decline rules are left to `policy`.

    Parameters
    ----------
    card : Card
        The card that scores the rows.
    rows : table
        Applicants with their outcomes. Rejects count in approval rates.
    gain, loss : float, default 1 and 5
        The gain on an approved good loan, and the loss on an approved bad one.
    amount : str, optional
        A column of amounts. `gain` and `loss` are then shares of each loan's amount.
    oversampled : bool, optional
        Whether bads were oversampled as in the fitting sample. By default, only it and its hold-out were.

    Examples
    --------
    >>> import scorecard as sc
    >>> loans = sc.demo_data()
    >>> result = sc.cutoffs(sc.fit(loans, "Status", "bad"), loans, gain=0.15, loss=0.6, amount="Amount")
    >>> 480 < result.best < 560
    True
    """
    sample = Sample.of(card, rows, oversampled=oversampled)
    result = cutoffs_of(sample, gain, loss, amount, announce=True)
    return replace(result, notes=sample_notes(sample, known_alone(sample)))
