"""A repayment history reduced to a row per account and the moves between states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Integers
from scorecard.data.categories import category_key, natural_key
from scorecard.data.frames import Rows, is_dask, partitions, select
from scorecard.errors import DataError, OptionError, listed
from scorecard.population.periods import by_text, period_numbers, text_counts

_MOST_STATES = 1000
_MOST_MONTHS = 1200


@dataclass(frozen=True, eq=False)
class Coding:
    """The history's columns, and the numbers that stand for its months and states.

    Months count from the first in the history, and are `step` apart. `labels` has those that occur. The
    states are in order, with the bad ones from `first_bad` on.
    """

    account: str
    month: str
    status: str
    month_of_text: dict[str, int]
    labels: dict[int, Any]
    step: int
    states: list[str]
    first_bad: int

    @property
    def last_month(self) -> int:
        return max(self.labels)


class Reduced(NamedTuple):
    """`blocks` have each account's `first` and `last` month and its `first_bad` one, or NaN."""

    blocks: list[pd.DataFrame]
    moves: Integers
    repeated_rows: int
    missing_months: int


def _values(account: str, month: str, status: str, frame: pd.DataFrame) -> tuple[dict[str, int], ...]:
    for name in (account, month):
        if (gaps := frame[name].isna().to_numpy()).any():
            raise DataError(f"Column {name!r} is empty in row {frame.index[gaps][0]}. Fill or drop it.")
    return text_counts(month, frame), text_counts(status, frame)


def reduce_history(
    history: Rows, account: str, month: str, status: str, bad: Sequence[str]
) -> tuple[Coding, Reduced]:
    names = [account, month, status]
    if len(set(names)) < len(names):
        raise OptionError("account=, month= and status= must name three different columns.")
    table = select(history, names)
    months, statuses = partitions(table, table.columns).total(partial(_values, account, month, status))
    if not months:
        raise DataError("The history has no rows. Give a row for each account and month.")
    if gaps := months.get(""):
        raise DataError(f"Column {month!r} is empty in {gaps:,} rows. Fill or drop them.")
    periods = period_numbers(month, months)
    start, end = min(periods.values()), max(periods.values())
    if end.month - start.month > _MOST_MONTHS:
        raise DataError(
            f"Column {month!r} runs from {start.label} to {end.label}, which are over {_MOST_MONTHS:,} "
            "months apart. Give dates, or whole numbers that count months."
        )
    are_numbers = all(period.label == str(period.month) for period in periods.values())
    month_of_text = {text: period.month - start.month for text, period in periods.items()}
    labels = {
        month_of_text[text]: each.month if are_numbers else each.label for text, each in periods.items()
    }
    states, first_bad = _ordered_states(status, statuses, bad)
    coding = Coding(account, month, status, month_of_text, labels, math.gcd(*labels) or 1, states, first_bad)
    if is_dask(table):  # An account's months must meet in one block.
        table = table.shuffle(account, shuffle_method="tasks")
    return coding, partitions(table, names).total(partial(_reduced, coding))


def _ordered_states(status: str, counts: dict[str, int], bad: Sequence[str]) -> tuple[list[str], int]:
    """Words such as "closed", then arrears by their number, then the bad states; and where those start."""
    spelling = {category_key(text): text for text in sorted(counts, reverse=True) if text}
    if len(spelling) > _MOST_STATES:
        raise DataError(
            f"Column {status!r} has {len(spelling):,} values, past the limit of {_MOST_STATES:,}. "
            "Group them into states such as current, 30, 60 and 90 days late."
        )
    bad_keys = set(map(category_key, bad))

    def rank(key: str) -> tuple[Any, ...]:
        return key in bad_keys, any(map(str.isdigit, key)), not key.startswith("-"), natural_key(key)

    states = [spelling[key] for key in sorted(spelling, key=rank)]
    bad_states = len(bad_keys & spelling.keys())
    if not bad_states:
        raise DataError(
            f"Column {status!r} holds {listed(states, 20) or 'no values'}, not {listed(bad)}. "
            "Give some of those as bad=."
        )
    return states, len(states) - bad_states


def _reduced(coding: Coding, frame: pd.DataFrame) -> Reduced:
    """For a block that holds whole accounts."""
    size = len(coding.states) + 1  # State 0 is an empty status, which any other of that month outranks.
    number_of_key = {category_key(text): number for number, text in enumerate(coding.states, 1)}
    codes, names = pd.factorize(frame[coding.account])
    months = by_text(frame[coding.month], lambda text: coding.month_of_text.get(text, 0), np.int64)
    states = by_text(frame[coding.status], lambda text: number_of_key.get(category_key(text), 0), np.int64)

    # One sort of whole numbers puts the rows in order of account, month and state.
    span = coding.last_month + 1
    cell, state = np.divmod(np.sort((codes * span + months) * size + states), size)
    is_worst = np.diff(cell, append=-1) != 0
    account, month = np.divmod(cell[is_worst], span)
    state = state[is_worst]

    first = month[np.diff(account, prepend=-1) != 0]
    last = month[np.diff(account, append=-1) != 0]
    first_bad = np.full(len(names), np.nan)
    bad_rows = np.flatnonzero(state > coding.first_bad)
    earliest = bad_rows[np.diff(account[bad_rows], prepend=-1) != 0]
    first_bad[account[earliest]] = month[earliest]

    is_move = (np.diff(account) == 0) & (np.diff(month) == coding.step)
    moves = np.bincount((state[:-1] * size + state[1:])[is_move], minlength=size * size).reshape(size, size)
    accounts = pd.DataFrame({"first": first, "last": last, "first_bad": first_bad}, index=names)
    return Reduced(
        [accounts] if len(accounts) else [],
        moves[1:, 1:],
        repeated_rows=len(frame) - len(state),
        missing_months=int(((last - first) // coding.step + 1).sum() - np.count_nonzero(state)),
    )
