"""Bins from optbinning, toad and scorecardpy, recognised by their shape so that none is imported.

All three close ranges on the left, as cards do.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scorecard.binning.bins import LOWEST
from scorecard.data.categories import OTHER, category_text
from scorecard.errors import OptionError, warn

_RANGE = re.compile(r"[\[(]\s*([-+\w.]+)\s*,\s*([-+\w.]+)\s*\)")
_ELSE = "else"  # in place of one of toad's groups
_JOINER = "%,%"  # between the members of one scorecardpy bin


@dataclass
class _Imported:
    bins: list[Any]
    special: list[Any] = field(default_factory=list)
    join: dict[str, Any] = field(default_factory=dict)


def import_bins(source: Any, variable: str | None = None) -> dict[str, Any]:
    """Another tool's bins as options for `fit`. That tool need not be installed.

    Parameters
    ----------
    source : object
        optbinning's OptimalBinning, BinningProcess or Scorecard, or the table of one; toad's Combiner or its
        export; or the result of scorecardpy's woebin or scorecard.
    variable : str, optional
        The name of a lone binning or table that has none.

    Returns
    -------
    dict
        The options `bins`, `special` and `join`.

    Examples
    --------
    >>> options = sc.import_bins({"Seniority": [1.5, 5.5], "Job": [["fixed"], "else"]})
    >>> sc.fit(sc.demo_data(), "Status", "bad", **options).feature("Seniority").binning.cuts
    [1.5, 5.5]
    """
    found = dict(_variables(source, variable))
    if "" in found:
        raise OptionError("This binning has no variable name. Give one with variable=.")
    return {
        "bins": {name: imported.bins for name, imported in found.items()},
        "special": {name: imported.special for name, imported in found.items() if imported.special},
        "join": {name: imported.join for name, imported in found.items() if imported.join},
    }


def _variables(source: Any, variable: str | None) -> Iterator[tuple[str, _Imported]]:
    if isinstance(source, pd.DataFrame):
        yield from _from_table(source, variable)
    elif hasattr(source, "binning_process_"):
        yield from _variables(source.binning_process_, None)
    elif hasattr(source, "get_binned_variable"):
        for name in source.get_support(names=True):
            yield str(name), _from_optbinning(source.get_binned_variable(name))
    elif hasattr(source, "splits"):
        yield variable or source.name, _from_optbinning(source)
    elif hasattr(source, "export"):
        yield from _variables(source.export(), None)
    elif isinstance(source, Mapping):
        for name, rule in source.items():
            if isinstance(rule, pd.DataFrame):
                yield from _from_table(rule, name)
            else:
                yield name, _from_toad(list(rule))
    else:
        raise OptionError(
            f"Cannot import bins from {type(source).__name__}. Give a fitted binning or its table."
        )


def _from_optbinning(binning: Any) -> _Imported:
    codes = [] if binning.special_codes is None else binning.special_codes
    groups = [list(pd.Series(own)) for own in codes.values()] if isinstance(codes, dict) else [list(codes)]
    return _Imported(
        bins=[list(split) if binning.dtype == "categorical" else float(split) for split in binning.splits],
        special=[code for group in groups for code in group],
        join={category_text(code): group[0] for group in groups for code in group[1:]},
    )


def _from_toad(rule: list[Any]) -> _Imported:
    if not any(pd.api.types.is_list_like(entry) or entry == _ELSE for entry in rule):
        cuts = [float(cut) for cut in rule if not pd.isna(cut)]
        # Unless NaN is itself a split, toad reads a gap as -1.
        return _Imported(cuts, join={"missing": -1.0} if len(cuts) == len(rule) else {})
    groups = list(map(_toad_group, rule))
    if [OTHER] in groups and not any("" in group for group in groups):  # It takes unlisted gaps too.
        groups[groups.index([OTHER])].append("")
    return _Imported(groups)


def _toad_group(group: Any) -> list[str]:
    if pd.api.types.is_list_like(group):
        return ["" if member == "nan" else member for member in map(category_text, group)]
    return [OTHER] if group == _ELSE else _toad_group([group])


def _from_table(table: pd.DataFrame, variable: str | None) -> Iterator[tuple[str, _Imported]]:
    if "Bin" in table:
        warn("optbinning's tables round cuts and omit special codes. Import the object to keep both.")
        table = table[~table["Bin"].map(str).isin(["", "Special", "Missing"])]
    table = table.rename(columns={"Bin": "bin", "Variable": "variable"})
    if "bin" not in table:
        raise OptionError(
            "This table has no column 'bin' or 'Bin'. Give optbinning's or scorecardpy's own table."
        )
    names = table["variable"] if "variable" in table else pd.Series(variable or "", table.index)
    is_special = table.get("is_special_values", pd.Series(False, table.index)).to_numpy(bool)
    for name in names.unique():
        own = (names == name).to_numpy() & table["bin"].notna().to_numpy()
        if own.any():  # scorecardpy's base points have no bin
            yield str(name), _from_labels(table["bin"][own & ~is_special], table["bin"][own & is_special])


def _members(label: Any) -> list[Any]:
    return label.split(_JOINER) if isinstance(label, str) else list(label)


def _from_labels(ordinary: Iterable[Any], special: Iterable[Any]) -> _Imported:
    groups, imported = list(map(_members, ordinary)), _Imported([])
    for first, *others in (sorted(_members(label), key="missing".__eq__) for label in special):
        imported.special += [code for code in (first, *others) if code != "missing"]
        imported.join |= dict.fromkeys(others, first)
    matched = ((_RANGE.fullmatch(str(member)), group) for group in groups for member in group)
    ranges = [(match, group) for match, group in matched if match]
    if not any(match[2] == "inf" for match, _ in ranges):
        imported.bins = [["" if member == "missing" else member for member in group] for group in groups]
        return imported
    imported.bins = sorted(float(match[1]) for match, _ in ranges if math.isfinite(float(match[1])))
    for match, group in ranges:
        if "missing" in group:
            imported.join["missing"] = max(float(match[1]), LOWEST)
    return imported
