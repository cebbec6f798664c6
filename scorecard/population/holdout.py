"""Setting rows aside for a test. The same rows always split in the same way, in whatever order they come."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats
from scorecard.data.columns import as_printed, numbers_of
from scorecard.data.customers import Hashes, value_hashes
from scorecard.data.frames import Rows, as_table, find_columns, is_dask, partitions
from scorecard.data.numbers import NumberRule
from scorecard.errors import DataError, OptionError, warn
from scorecard.population.periods import by_text, period_numbers, text_counts
from scorecard.population.row_keys import each_partition, mixed, row_keys, with_each_partition

_ORIGIN = "held_out_from"
_NO_COINCIDENCE = 1e-6


class Split(NamedTuple):
    """The two parts, the column of periods that made them, if one did, and the split in words."""

    fitting: Rows
    test: Rows = None
    column: str | None = None
    description: str = ""


def hold_out(
    rows: Rows,
    by: str | float = 0.3,
    last: int | None = None,
    *,
    customer: str | None = None,
    frequency: str | None = None,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split the rows into those to fit and those to test: at random, or by time.

    A row's side in a random split follows from its values, so a sorted copy of the table splits alike. Rows
    that are equal far beyond chance are taken for copies of one loan, and stay together.

    Parameters
    ----------
    rows : pandas, Polars, Arrow or Dask table
        The loans.
    by : float or str, default 0.3
        The share to hold out at random, or the column that holds each row's period: dates, which go by
        month, quarters such as 2024Q1, or whole numbers.
    last : int, optional
        With a column, how many of its last periods to hold out.
    customer : str, optional
        The column that names each row's customer. No customer is then on both sides. In a split by time,
        the late rows of customers who also have early ones are in neither part, with a warning.
    frequency : str, optional
        The column that counts equal rows. A random split then parts each count, as if rows were repeated.
    seed : int, default 0
        Another number gives another random split, independent of this one.

    Returns
    -------
    fitting, test : pandas or Dask DataFrame

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> fitting, test = sc.hold_out(loans, 0.3)
    >>> len(fitting) + len(test) == len(loans)
    True
    """
    parts = split(rows, by, last, customer, seed, frequency)
    return parts.fitting, parts.test


def split(
    rows: Rows,
    by: str | float,
    last: int | None,
    customer: str | None = None,
    seed: int = 0,
    frequency: str | None = None,
) -> Split:
    """As `hold_out`, with a description."""
    table = as_table(rows)
    customers = None if customer is None else find_columns(table.columns, [customer])[0]
    if isinstance(by, str):
        if last is None or last < 1:
            raise OptionError(f"Say how many periods of {by!r} to hold out, as in last=3.")
        return _by_period(table, by, last, customers)
    if not 0 < by < 1 or last is not None:
        raise OptionError(f"Cannot hold out {by:g}. Give a share between 0 and 1, or a column with last=.")
    keys = row_keys(table) if customers is None else _customer_keys(table, customers)
    draws = _draws(keys, seed)
    unit = "" if customers is None else f", by {customers}"
    description = f"Held out at random{unit}: {by * 100:g}%"
    if frequency is None or customers is not None:
        fitting = with_each_partition(table, lambda frame, drawn: frame[drawn >= by], draws)
        test = with_each_partition(table, lambda frame, drawn: frame[drawn < by], draws)
        return _linked(table, Split(fitting, test, None, description), by_lot=customers is None)
    [column] = find_columns(table.columns, [frequency])
    fitting = with_each_partition(table, partial(_counted_part, column, by, is_held=False), draws)
    test = with_each_partition(table, partial(_counted_part, column, by, is_held=True), draws)
    return _linked(table, Split(fitting, test, None, description))


def _draws(keys: list[Hashes], seed: int) -> list[Floats]:
    """Uniform from 0 to 1. A part of an earlier split lacks one end of that range, and so draws again."""
    keys = [mixed(part, seed % 2**32) for part in keys]
    distinct = pd.unique(np.concatenate(keys)) / 2.0**64
    count = len(distinct)
    chance_of_so_narrow = count * np.ptp(distinct) ** (count - 1) if count else 1
    if chance_of_so_narrow < _NO_COINCIDENCE:
        return _draws(keys, seed)
    return [part / 2.0**64 for part in keys]


def _counted_part(column: Any, share: float, frame: pd.DataFrame, draws: Floats, is_held: bool) -> Any:
    """Each row with as many of its copies as fall on one side."""
    from scipy.stats import binom  # slow to load

    copies = as_printed(numbers_of(frame[column], NumberRule()))
    if len(wrong := copies[~(copies >= 0) | (copies != np.floor(copies))]):
        raise DataError(f"Column {column!r} holds {wrong[0]:g}. Give each row a whole count, zero or more.")
    held = np.asarray(binom.ppf(1 - draws, copies, share))
    part = frame.copy(deep=False)
    part[column] = (held if is_held else copies - held).astype(np.int64)
    return part[part[column] > 0]


class _Origin(str):
    """The two parts of a split, carried in the test's `attrs` through filters and sorts.

    It is an empty text so that pandas can save those attrs. The link does not outlive the process.
    """

    parts: tuple[Rows, Rows]
    by_lot: bool

    def __deepcopy__(self, memo: object) -> "_Origin":
        return self

    def __reduce__(self) -> tuple[type[str], tuple[()]]:
        return str, ()

    def __eq__(self, other: object) -> bool:
        """pandas keeps the attrs of joined tables if they are equal."""
        return self is other

    __hash__ = object.__hash__


def origin_of(table: Any) -> tuple[Rows, Rows] | None:
    """The fitting part and the test, if the table stems from a test that `hold_out` made."""
    origin = getattr(table, "attrs", {}).get(_ORIGIN)
    return origin.parts if isinstance(origin, _Origin) else None


def is_drawn_by_row(table: Any) -> bool:
    """Whether the table stems from a test for which `hold_out` drew whole rows at random."""
    return origin_of(table) is not None and bool(table.attrs[_ORIGIN].by_lot)


def _customer_keys(table: Any, column: Any) -> list[Hashes]:
    """A row that names no customer has a key of its own."""
    named = each_partition(table[[column]], lambda frame: value_hashes(frame[column]))
    if not any(gaps.any() for _, gaps in named):
        return [hashes for hashes, _ in named]
    return [np.where(gaps, own, hashes) for (hashes, gaps), own in zip(named, row_keys(table))]


def _by_period(table: Any, name: str, last: int, customers: Any) -> Split:
    [header] = find_columns(table.columns, [name])
    column = str(header)
    counts = partitions(table, [column]).total(partial(text_counts, column))
    if gaps := counts.pop("", 0):
        raise DataError(f"Column {column!r} is empty in {gaps:,} rows. Fill or drop them.")
    period_of = period_numbers(column, counts)
    periods = sorted(set(period_of.values()))
    if last >= len(periods):
        raise OptionError(
            f"Column {column!r} has {len(periods)} periods, so holding out {last} leaves none. Give fewer."
        )
    wanted = {text for text, period in period_of.items() if period >= periods[-last]}
    late = each_partition(table[[header]], lambda frame: by_text(frame[header], wanted.__contains__, bool))
    description = f"Held out by {column}: {', '.join(period.label for period in periods[-last:])}"
    held = late
    if customers is not None:
        keys = _customer_keys(table, customers)
        earlier = np.concatenate([part[~flags] for part, flags in zip(keys, late)])
        held = [flags & ~pd.Index(part).isin(earlier) for part, flags in zip(keys, late)]
        description += _left_out_words(customers, sum(map(np.sum, late)), sum(map(np.sum, held)))
    fitting = with_each_partition(table, lambda frame, flags: frame[~flags], late)
    test = with_each_partition(table, lambda frame, flags: frame[flags], held)
    return _linked(table, Split(fitting, test, column, description))


def _left_out_words(customers: Any, late: int, held: int) -> str:
    if not held:
        raise DataError(
            f"Every customer in {customers!r} of the last periods has earlier rows too, so none is left for "
            "a test. Hold out more periods, or a random share."
        )
    if late == held:
        return ""
    warn(
        f"{late - held:,} of the {late:,} rows of the last periods belong to customers who have earlier rows "
        "too. They are in neither part, since the card will have seen those customers."
    )
    return f", less {late - held:,} rows of earlier customers"


def _linked(table: Any, parts: Split, by_lot: bool = False) -> Split:
    """The test remembers its fitting part, and whether whole rows were drawn `by_lot`."""
    fitting, test = parts.fitting, parts.test
    inherited = {key: value for key, value in getattr(table, "attrs", {}).items() if key != _ORIGIN}
    fitting.attrs = test.attrs = inherited
    origin = _Origin()
    origin.parts = (fitting, test if is_dask(test) else test.copy(deep=False))
    origin.by_lot = by_lot
    test.attrs = inherited | {_ORIGIN: origin}
    return parts
