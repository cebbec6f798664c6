"""One applicant's block of live formulas: the results, then a line per variable and per decline rule."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from scorecard.card.card import Card
from scorecard.card.feature import LEAST_SHORTFALL
from scorecard.card.reasons import MOST_REASONS, Method
from scorecard.export.excel.lines import bin_formulas, bins_column, cell, effect_formulas, of_bin
from scorecard.export.excel.tables import CUTOFF_CELL, FIRST_ROW, REFER_CELL, LookupTables
from scorecard.export.lookups import tie_breaks

_LABELS = {
    "score": "Score",
    "probability": "Probability of bad",
    "grade": "Grade",
    "decision": "Decision",
    "rule": "Declined by rule",
} | {f"reason_{rank}": f"Reason {rank}" for rank in range(1, MOST_REASONS + 1)}
_RESULT = {"bold": True, "align": "left"}
_RESULTS = {"score": _RESULT | {"num_format": "0"}, "probability": _RESULT | {"num_format": "0.00%"}}
_NUMBER_ENTRY = {"bg_color": "#FFF6CC", "border": 1, "border_color": "#D9D9D9", "align": "left"}
_TEXT_ENTRY = _NUMBER_ENTRY | {"num_format": "@"}  # So that 007 stays 007.


class SheetRow(NamedTuple):
    """A sheet row's values and formulas by their header, and the style of the cell under "value".

    Where a cell has both, its value is shown until the workbook is next calculated.
    """

    cells: dict[str, Any]
    formulas: Mapping[str, str] = {}
    style: Mapping[str, Any] = {}


class _Rows(NamedTuple):
    """The sheet rows of one block. `entries` has the row in which each column's value is typed."""

    base: int
    variables: range
    entries: dict[str, int]
    rules: range


class Calculator:
    """Blocks for the `applicants`. Each visible formula also holds the card's own result."""

    def __init__(self, card: Card, tables: LookupTables, applicants: pd.DataFrame, method: Method) -> None:
        self._card = card
        self._tables = tables
        self._applicants = applicants
        placement = card.place(applicants)
        self._results = card.assess_placed(placement, applicants, method).fillna("").to_dict("records")
        self._points = placement.points()
        self._shifts = placement.shifts()
        self._tie_breaks = tie_breaks(card)

    def block(self, applicant: int, top: int, with_expected: bool) -> list[SheetRow]:
        """The lines from sheet row `top` on."""
        card, results = self._card, self._results[applicant]
        first_entry = top + len(results) + 1
        first_rule = first_entry + len(card.inputs)
        rows = _Rows(
            base=first_entry - 1,
            variables=range(first_entry, first_entry + len(card.names)),
            entries={name: row for row, name in enumerate(card.inputs, start=first_entry)},
            rules=range(first_rule, first_rule + len(card.rules)),
        )
        lines = []
        formulas = self._result_formulas(cell("value", top), rows)
        for name, expected in zip(map(str, results), results.values()):
            cells = {"variable": _LABELS[name], "value": expected}
            if with_expected:
                cells |= {"bin": "expected", "points": expected}
            lines.append(SheetRow(cells, {"value": formulas[name]}, _RESULTS.get(name, _RESULT)))
        base = {"variable": "Base points", "points": card.base_points, "log_odds": card.base_log_odds}
        lines.append(SheetRow(base))
        return [*lines, *self._entry_lines(applicant, rows), *self._rule_lines(applicant, rows)]

    def _entry_lines(self, applicant: int, rows: _Rows) -> Iterator[SheetRow]:
        """The variables, and then the columns that only a rule reads."""
        lookups = [located.lookup for located in (*self._tables.variables, *self._tables.rules)]
        numeric = {lookup.column for lookup in lookups if lookup.number_rule}
        for position, (name, value) in enumerate(self._applicants.iloc[applicant].items()):
            cells, formulas = {"variable": name, "value": value}, {}
            if position < len(rows.variables):
                cells["bin"] = lookups[position].branch_of(value).words
                cells["points"] = int(self._points[applicant, position])
                cells["log_odds"] = float(self._shifts[applicant, position])
                formulas = self._variable_formulas(position, rows.variables)
            yield SheetRow(cells, formulas, _NUMBER_ENTRY if name in numeric else _TEXT_ENTRY)

    def _variable_formulas(self, position: int, rows: range) -> dict[str, str]:
        located, row = self._tables.variables[position], rows[position]
        shortfall = _grouped_shortfall(position, rows) if located.lookup.gap_group else cell("under", row)
        return {
            **bin_formulas(located, cell("value", row), row),
            **effect_formulas(located, row),
            "under": f"{of_bin('baseline', row)}-{cell('points', row)}",
            "gap_group": of_bin("gap_group", row),
            "shortfall": f"{shortfall}+{self._tie_breaks[position]:.8f}",
        }

    def _rule_lines(self, applicant: int, rows: _Rows) -> Iterator[SheetRow]:
        for rule, located, row in zip(self._card.rules, self._tables.rules, rows.rules):
            branch = located.lookup.branch_of(self._applicants[rule.column].iloc[applicant])
            cells = {"variable": f"Rule: {rule.name}", "value": rule.words, "bin": branch.words}
            yield SheetRow(cells, bin_formulas(located, cell("value", rows.entries[rule.column]), row))

    def _result_formulas(self, score: str, rows: _Rows) -> dict[str, str]:
        summed = range(rows.base, rows.variables.stop)
        log_odds = f"SUM({_span('log_odds', summed)})"
        # As a sum with the score in it, so that a rule or score that is refused leaves no decision.
        is_met = "+".join([f"0*{score}", *(of_bin("points", row) for row in rows.rules)]) + ">0"
        refer = f'IF(AND(ISNUMBER({REFER_CELL}),{score}>={REFER_CELL}),"refer","decline")'
        first_met = '""'
        for row in reversed(rows.rules):
            first_met = f"IF({of_bin('points', row)}=1,{of_bin('variable', row)},{first_met})"
        return {
            "score": f"SUM({_span('points', summed)})",
            "probability": f"1/(1+EXP(-MAX(-700,MIN(700,{log_odds}))))",
            "grade": _grade(len(self._card.grades), log_odds),
            "decision": f'IF({is_met},"decline",IF({score}>={CUTOFF_CELL},"approve",{refer}))',
            "rule": f'IF({is_met},{first_met},"")',
            **{f"reason_{rank}": _reason(rank, rows.variables) for rank in range(1, MOST_REASONS + 1)},
        }


def _grouped_shortfall(position: int, rows: range) -> str:
    """Of gaps that come together, the first takes all their shortfalls."""
    group = cell("gap_group", rows[position])
    is_first = f"COUNTIF({_span('gap_group', rows[: position + 1])},{group})=1"
    summed = f"SUMIF({_span('gap_group', rows)},{group},{_span('under', rows)})"
    return f"IF({group}=0,{cell('under', rows[position])},IF({is_first},{summed},0))"


def _span(header: str, rows: range) -> str:
    return f"{cell(header, rows[0])}:{cell(header, rows[-1])}"


def _grade(count: int, log_odds: str) -> str:
    """The grade after those whose limit the log-odds exceed. The last has none."""
    passed = f"SUMPRODUCT(--(Grades!$C${FIRST_ROW}:$C${count}<{log_odds}))" if count > 1 else f"0*{log_odds}"
    return f"INDEX(Grades!$A:$A,{FIRST_ROW}+{passed})"


def _reason(rank: int, rows: range) -> str:
    if rank > len(rows):
        return '""'
    shortfall = f"LARGE({_span('shortfall', rows)},{rank})"
    bin_row = f"INDEX({_span('bin_row', rows)},MATCH({shortfall},{_span('shortfall', rows)},0))"
    return f'IF({shortfall}>={LEAST_SHORTFALL},INDEX({bins_column("reason")},{bin_row}),"")'
