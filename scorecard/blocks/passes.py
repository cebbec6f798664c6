"""Blocks of rows, in memory or on Dask, and sums over them.

Every statistic is a function of one block plus a way to combine two results, so the same code serves both.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from scorecard.blocks.allocator import reusing_memory
from scorecard.blocks.arrays import spans
from scorecard.blocks.threads import in_threads, serially, single_blas_thread, thread_count

Block = TypeVar("Block", covariant=True)
Result = TypeVar("Result")

_FAN_IN = 8


def add(left: Any, right: Any) -> Any:
    """Sum two results of the same shape: numbers, arrays, or tuples and dicts of them. None adds nothing."""
    if left is None or right is None:
        return right if left is None else left
    if isinstance(left, tuple):
        return getattr(left, "_make", tuple)(map(add, left, right))
    if isinstance(left, dict):
        return left | {key: add(left[key], part) if key in left else part for key, part in right.items()}
    return left + right


def _unchanged(block: Result) -> Result:
    return block


def _in_list(block: Result) -> list[Result]:
    return [block]


def _chain(first: Callable[[Any], Any], second: Callable[[Any], Result], block: Any) -> Result:
    return second(first(block))


def _fold(work: Callable[[Any], Any], combine: Callable[[Any, Any], Any], blocks: Iterable[Any]) -> list[Any]:
    """The combined result in a list, which is empty if there was no block."""
    results = map(work, blocks)
    return [reduce(combine, results, first) for first in results]


def _fold_on_worker(
    work: Callable[[Any], Any], combine: Callable[[Any, Any], Any], *lists: list[Any]
) -> list[Any]:
    with serially(), reusing_memory():
        return _fold(work, combine, (block for blocks in lists for block in blocks))


def _divide_on_worker(divide: Callable[[Any], list[Any]], blocks: list[Any]) -> list[Any]:
    with serially(), reusing_memory():
        return [part for block in blocks for part in divide(block)]


@dataclass(frozen=True)
class Blocks(Generic[Block]):
    """`stored` holds the blocks themselves or, on Dask, one delayed list of blocks per partition."""

    stored: list[Any]
    on_dask: bool = False
    prepare: Callable[[Any], Any] = _unchanged

    def view(self, convert: Callable[[Block], Result]) -> "Blocks[Result]":
        """Blocks converted anew on every pass, so that the converted form is never held whole."""
        return Blocks(self.stored, self.on_dask, partial(_chain, self.prepare, convert))

    @staticmethod
    def chained(first: "Blocks[Result]", second: "Blocks[Result]") -> "Blocks[Result]":
        """The blocks of both, each converted as before."""
        if first.on_dask != second.on_dask:
            first, second = first.gathered(), second.gathered()
        held = [each.keep(_in_list).stored for each in (first, second)]
        return Blocks(held[0] + held[1], first.on_dask)

    def keep(self, divide: Callable[[Block], list[Result]]) -> "Blocks[Result]":
        """New blocks made once and held, on the workers if there are any."""
        work = partial(_chain, self.prepare, divide)
        if not self.on_dask:
            return Blocks([part for parts in in_threads(work, self.stored) for part in parts])
        from dask.base import persist
        from dask.delayed import delayed

        task = delayed(partial(_divide_on_worker, work))
        return Blocks(list(persist(*map(task, self.stored))), on_dask=True)

    def gathered(self) -> "Blocks[Block]":
        """The same blocks in this process, where a pass needs no scheduling."""
        if not self.on_dask:
            return self
        from dask.base import compute

        return Blocks([block for blocks in compute(*self.stored) for block in blocks], prepare=self.prepare)

    def total(
        self, measure: Callable[[Block], Result], combine: Callable[[Result, Result], Result] = add
    ) -> Result:
        """One pass: measure every block and combine the results."""
        work = partial(_chain, self.prepare, measure)
        results: list[Result] = (
            self._dask_fold(work, combine) if self.on_dask else self._thread_fold(work, combine)
        )
        return reduce(combine, results)

    def _thread_fold(self, work: Callable[[Any], Any], combine: Callable[[Any, Any], Any]) -> list[Any]:
        share = -(-len(self.stored) // thread_count())
        shares = [self.stored[span] for span in spans(len(self.stored), share)]
        return [result for [result] in in_threads(partial(_fold, work, combine), shares)]

    def _dask_fold(self, work: Callable[[Any], Any], combine: Callable[[Any, Any], Any]) -> list[Any]:
        from dask.delayed import delayed

        tasks = list(map(delayed(partial(_fold_on_worker, work, combine)), self.stored))
        merge = delayed(partial(_fold_on_worker, _unchanged, combine))
        while len(tasks) > 1:
            tasks = [merge(*tasks[span]) for span in spans(len(tasks), _FAN_IN)]
        with single_blas_thread():
            return list(tasks[0].compute())
