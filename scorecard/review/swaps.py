"""Cut-offs at which two rivals approve alike, and the applicants on whom they then differ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scorecard.blocks.tally import KeyedTally, Tally
from scorecard.decisions.cutoffs import USUAL_APPROVAL, cutoff_approving, working_cutoff
from scorecard.metrics.calibration import bad_rate_intervals
from scorecard.review.rivals import CardRival, Rival, column_among
from scorecard.text import percent, whole

_DECISIONS = ["declined by both", "swapped out", "swapped in", "approved by both"]
SWAPPED_OUT, SWAPPED_IN, BOTH_APPROVE = 1, 2, 3
ROLES = ("champion", "challenger")
CHAMPION, CHALLENGER = range(2)
_Lowest = tuple[float, float]


def _approval_rate(scores: KeyedTally, lowest: float) -> float:
    return float(scores.tally.share[scores.keys >= lowest].sum())


def matched_cutoffs(
    rivals: list[Rival], stated: tuple[Any, Any], scores: list[KeyedTally]
) -> tuple[_Lowest, bool]:
    """Each side's lowest score, which approves as many unless both are given, and whether none was."""
    champion, challenger = (rival.lowest_score(cutoff) for rival, cutoff in zip(rivals, stated))
    assumed = champion is None and (challenger is None or not column_among(rivals))
    if champion is None:
        champion = _champion_cutoff(rivals, challenger, scores)
    if challenger is None or stated[CHALLENGER] is None:
        own_scores = scores[CHALLENGER]
        matched = cutoff_approving(own_scores, _approval_rate(scores[CHAMPION], champion))
        # A card keeps its own cut-off where that approves the very same applicants.
        if challenger is None or _approval_rate(own_scores, challenger) != _approval_rate(
            own_scores, matched
        ):
            challenger = matched
    return (champion, challenger), assumed


def _champion_cutoff(rivals: list[Rival], challenger: float | None, scores: list[KeyedTally]) -> float:
    """Where none is stated. Failing the challenger's, a column leads, as its grades may be few."""
    champion = rivals[CHAMPION]
    if isinstance(champion, CardRival):
        if not column_among(rivals):
            return working_cutoff(champion.card, None)
        if challenger is None:
            challenger = cutoff_approving(scores[CHALLENGER], USUAL_APPROVAL)
    rate = USUAL_APPROVAL if challenger is None else _approval_rate(scores[CHALLENGER], challenger)
    return cutoff_approving(scores[CHAMPION], rate)


def decision_tables(everyone: Tally, known: Tally, effect: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The swap sets, and each side's approvals. `effect` is how far customers inflate a rate's variance."""

    def table(name: str, labels: Sequence[str], share: str, applicants: Tally, loans: Tally) -> pd.DataFrame:
        columns = {
            name: labels,
            "rows": applicants.rows.astype(np.int64),
            "count": applicants.count,
            share: applicants.count / everyone.count.sum(),
            "unknown_rows": (applicants.rows - loans.rows).astype(np.int64),
            "bads": loans.bads,
            "bad_rate": loans.bad_rate,
            **bad_rate_intervals(loans, effect),
        }
        return pd.DataFrame(columns)

    def approved(tally: Tally) -> Tally:
        return Tally.stacked(
            tally[[SWAPPED_OUT, BOTH_APPROVE]].summed(), tally[[SWAPPED_IN, BOTH_APPROVE]].summed()
        )

    return (
        table("decision", _DECISIONS, "share", everyone, known),
        table("card", ROLES, "approval_rate", approved(everyone), approved(known)),
    )


def cutoff_notes(
    challenger: Rival, names: tuple[str, str], lowest: float, assumed: bool, rates: list[float]
) -> list[str]:
    notes = []
    if assumed:
        notes.append(f"No cut-off was stated for {names[CHAMPION]}, so these are an illustration.")
    own = challenger.lowest_score(None)
    if own is not None and own != lowest:
        notes.append(
            f"The challenger's own cut-off, {challenger.cutoff(own)}, was replaced by "
            f"{challenger.cutoff(lowest)} for this comparison."
        )
    if abs(rates[CHAMPION] - rates[CHALLENGER]) > 0.01:
        notes.append(
            f"At these cut-offs {names[CHAMPION]} approves {percent(rates[CHAMPION])} and "
            f"{names[CHALLENGER]} {percent(rates[CHALLENGER])}, so the swap sets differ in size. The loss "
            f"avoided is at the rate of {names[CHAMPION]}, with tied applicants approved by lot."
        )
    return notes


def unknown_notes(names: tuple[str, str], everyone: Tally, known: Tally) -> list[str]:
    unknown_rows, unknown = everyone.rows - known.rows, everyone.count - known.count
    if not unknown_rows.any():
        return []
    notes = [
        f"Rows without an outcome ({whole(unknown_rows.sum())}) count in approval rates and swap sets, "
        "but are left out of Gini, bad rates and the loss avoided."
    ]
    gained = unknown[SWAPPED_IN] - unknown[SWAPPED_OUT]
    if gained > 0 and 0 < (break_even := (known.bads[SWAPPED_OUT] - known.bads[SWAPPED_IN]) / gained) < 1:
        notes.append(
            f"Of those swapped in, {whole(unknown_rows[SWAPPED_IN])} have no outcome, and of those swapped "
            f"out, {whole(unknown_rows[SWAPPED_OUT])}. At these cut-offs {names[CHALLENGER]} has fewer bad "
            f"loans only if under {percent(break_even)} of such applicants go bad."
        )
    return notes
