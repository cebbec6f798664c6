"""A named condition on one column: an exclusion from the population, or a reason to decline."""

import math
import re
from collections.abc import Sequence
from numbers import Real

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import force_setattr

from scorecard.blocks.arrays import Flags
from scorecard.data.categories import category_key, category_text, key_spellings, number_text
from scorecard.data.columns import Column, as_printed, levels_of, numbers_of, storage_of
from scorecard.data.frames import find_columns
from scorecard.data.numbers import NumberRule
from scorecard.errors import OptionError
from scorecard.text import joined

_MOST_VALUES_SHOWN = 12


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A named condition on one column, for `exclusions=` in `fit` and `rules=` in `Card.with_cutoff`.

    A row meets the rule if its value is listed, or lies in the range, or is a gap under `missing=True`.

    Parameters
    ----------
    name : str
        What tables and pages call the rule.
    column : str
        The column that it looks at.
    one_of : list of str or float, default none
        Values that meet it. Case and outer spaces do not matter, and 7 agrees with "7.0".
    below : float, optional
        Numbers under this one meet it.
    at_least : float, optional
        Numbers from this one upwards meet it. With `below`, only the numbers between the two do.
    missing : bool, default False
        Whether a gap meets it.

    Examples
    --------
    >>> import scorecard as sc
    >>> rule = sc.Rule("Very young", "Age", below=21)
    >>> rule.words
    'Age is under 21'
    >>> rule.matches(sc.demo_data().head(3)).tolist()
    [False, False, False]
    """

    name: str
    column: str
    one_of: Sequence[str | int | float | bool] = ()
    below: float | None = None
    at_least: float | None = None
    missing: bool = False

    def __post_init__(self) -> None:
        values = self.one_of if pd.api.types.is_list_like(self.one_of) else [self.one_of]
        texts = [category_text(value) for value in values]
        if isinstance(values, set | frozenset):
            texts.sort()
        force_setattr(self, "column", str(self.column))
        force_setattr(self, "one_of", tuple(dict.fromkeys(filter(None, texts))))
        force_setattr(self, "missing", bool(self.missing) or "" in texts)
        force_setattr(self, "below", self._checked_limit("below", self.below))
        force_setattr(self, "at_least", self._checked_limit("at_least", self.at_least))
        if not isinstance(self.name, str) or not self.name.strip():
            raise OptionError(f"The rule on {self.column!r} needs a name. Give one as the first argument.")
        if not (self.one_of or self.has_range or self.missing):
            raise OptionError(
                f"The rule {self.name!r} has no condition. Give one_of=, below=, at_least= or missing=True."
            )
        if self.below is not None and self.at_least is not None and self.at_least >= self.below:
            raise OptionError(
                f"The rule {self.name!r} asks for numbers that are at least {self.at_least:g} and under "
                f"{self.below:g}, and there are none. For both ends of a range, give two rules."
            )

    def _checked_limit(self, option: str, limit: object) -> float | None:
        if limit is None:
            return None
        if not isinstance(limit, Real) or not math.isfinite(limit):
            raise OptionError(f"The rule {self.name!r} has {option}={limit!r}. Give a finite number.")
        return float(category_text(limit))

    @property
    def has_range(self) -> bool:
        """Whether the rule compares numbers."""
        return self.below is not None or self.at_least is not None

    @property
    def keys(self) -> tuple[str, ...]:
        """Every spelling in lower case of the listed values, such as both "true" and "1"."""
        keys = dict.fromkeys(map(category_key, self.one_of))
        return tuple(spelling for key in keys for spelling in key_spellings(key))

    @property
    def words(self) -> str:
        """The condition as a clause, such as "age is under 18 or missing"."""
        limits = {"at least": self.at_least, "under": self.below}
        bounds = [f"{word} {number_text(limit)}" for word, limit in limits.items() if limit is not None]
        conditions = list(map(str, self.one_of))
        if len(conditions) > _MOST_VALUES_SHOWN:
            conditions = [f"one of {len(conditions):,} listed values"]
        if bounds:
            conditions.append(" and ".join(bounds))
        if self.missing:
            conditions.append("missing")
        return f"{self.column} is {joined(conditions, 'or')}"

    def matches(self, frame: pd.DataFrame, numbers: NumberRule | None = None) -> Flags:
        """Which rows meet the rule.

        Parameters
        ----------
        frame : pandas.DataFrame
            Rows that have the rule's column.
        numbers : NumberRule, optional
            How numbers that are held as text are written. By default they have a decimal point.
        """
        [header] = find_columns(frame.columns, [self.column])
        column = frame[header]
        is_text = storage_of(column) != "number"
        if is_text and not self.has_range:
            return self._is_listed(column)
        met = self._is_listed(column) if self.one_of else np.zeros(len(column), dtype=bool)
        if is_text and met.any():  # A listed word may stand among numbers.
            column = column.mask(met)
        numbers = numbers or NumberRule()
        values = as_printed(numbers_of(column, numbers))
        if self.has_range:
            inside = values >= (-np.inf if self.at_least is None else self.at_least)
            if self.below is not None:
                inside &= values < self.below
            met |= inside & ~np.isin(values, list(numbers.stand_ins.values()))  # Words are in no range.
        if self.missing:
            met |= np.isnan(values)
        return met

    def _is_listed(self, column: Column) -> Flags:
        """Without a step in Python for each value, since a rule may list loans among a million."""
        if column.dtype.kind in "iu":
            whole = [int(key) for key in self.keys if re.fullmatch("-?[0-9]+", key)]
            return np.array(column.isin(whole), dtype=bool)
        levels = levels_of(column)
        keys = pc.ascii_lower(levels.printed())
        wanted = {*self.keys, ""} if self.missing else set(self.keys)
        is_wanted = np.array(pc.is_in(keys, pa.array(wanted, keys.type)), dtype=bool)
        for level in np.flatnonzero(pc.invert(pc.string_is_ascii(keys))):
            is_wanted[level] = category_key(keys[level].as_py()) in wanted
        return np.asarray(is_wanted[levels.codes])
