"""Rows reduced to a small code per variable. Nothing after this reads the caller's table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.binning.bins import Binning
from scorecard.binning.census import THREADED_ROWS
from scorecard.blocks.arrays import Flags, Floats, Integers, even_spans
from scorecard.blocks.passes import Blocks
from scorecard.blocks.threads import in_threads, thread_count
from scorecard.data.columns import Column, as_printed, numbers_of
from scorecard.data.frames import Rows, is_dask, partitions, select
from scorecard.data.outcome import Outcome, Target

_BLOCK_ROWS = 1 << 17
"""Threads wait for each other between calls, so blocks are long, unless their dense designs forbid it."""
_BLOCK_CELLS = 3 << 20
_GATHERED_BYTES = 1 << 28


class SlopeRange(NamedTuple):
    """For a number that enters as it is: a round value near its median, and round bounds on its values."""

    centre: float
    lowest: float
    highest: float


class Key(NamedTuple):
    """One coding of a variable: by its "classes", its manual "bins", or its "distance" along a slope."""

    name: str
    coding: str = "classes"


class Plan(NamedTuple):
    """A row's code is its bin or, with a slope, its distance from the centre (zero outside the ranges)."""

    key: Key
    binning: Binning
    slope: SlopeRange | None = None


@dataclass(frozen=True, eq=False)
class Coded:
    columns: dict[Key, Any]
    outcome: Outcome

    def __getitem__(self, rows: Any) -> "Coded":
        return Coded({key: column[rows] for key, column in self.columns.items()}, self.outcome[rows])


Reader = Callable[[pd.DataFrame], tuple[Outcome, Flags | None]]
"""The outcome of the rows that count, and which those are."""
Memory = dict[Key, tuple[Plan, Any]]
"""The latest codes under each key, for one table and one reader."""
AtHand = Mapping[str, Column] | None
"""Columns to use in place of the table's."""


def _coded_column(plan: Plan, column: Column) -> Integers | Floats:
    if plan.slope is None or plan.binning.rule is None:
        return plan.binning.assign(column)
    values = as_printed(numbers_of(column, plan.binning.rule))
    on_slope = plan.binning.assign_numbers(values) <= len(plan.binning.cuts)
    return np.where(on_slope, values.clip(plan.slope.lowest, plan.slope.highest) - plan.slope.centre, 0.0)


def _block_rows(outcome: Outcome, terms: int) -> list[Any]:
    """A customer's rows stay in one block, so that sums per customer add up over blocks."""
    per_thread = max(-(-len(outcome) // thread_count()), THREADED_ROWS)
    slices = list(even_spans(len(outcome), min(_BLOCK_ROWS, _BLOCK_CELLS // terms + 1, per_thread)))
    if outcome.customer is None or len(slices) < 2:
        return slices
    block = outcome.customer % np.uint64(len(slices))
    return [rows for number in range(len(slices)) if len(rows := np.flatnonzero(block == number))]


def _code_frame(
    read: Reader,
    plans: Sequence[Plan],
    terms: int,
    memory: Memory | None,
    at_hand: AtHand,
    frame: pd.DataFrame,
) -> list[Coded]:
    outcome, counted = read(frame)
    memory = {} if memory is None else memory
    fresh = [plan for plan in plans if plan.key not in memory or memory[plan.key][0] != plan]
    columns = {plan.key: (at_hand or frame)[plan.key.name] for plan in fresh}

    def code(plan: Plan) -> tuple[Key, tuple[Plan, Any]]:
        column = columns[plan.key]
        return plan.key, (plan, _coded_column(plan, column if counted is None else column[counted]))

    memory.update(in_threads(code, fresh, worthwhile=len(frame) > THREADED_ROWS))
    coded = Coded({plan.key: memory[plan.key][1] for plan in plans}, outcome)
    return [coded[rows] for rows in _block_rows(outcome, terms)]


def encode(
    rows: Rows,
    target: Target,
    plans: Sequence[Plan],
    read: Reader,
    terms: int,
    memory: Memory | None = None,
    at_hand: AtHand = None,
) -> Blocks[Coded]:
    """Blocks that suit a dense design of so many `terms`.

    On Dask `memory` is not used, and the codes stay on the workers unless they are few.
    """
    names = [*(plan.key.name for plan in plans if not at_hand), *target.columns]
    if is_dask(rows):
        memory = None
        if target.customer:
            rows = select(rows, names).shuffle(on=target.customer)
    blocks = partitions(rows, names).keep(partial(_code_frame, read, plans, terms, memory, at_hand))
    row_bytes = sum(8 if plan.slope else 1 for plan in plans)
    is_small = row_bytes * sum(group.rows for group in target.waterfall) <= _GATHERED_BYTES
    return blocks.gathered() if is_small else blocks
