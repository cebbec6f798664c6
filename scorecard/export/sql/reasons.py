"""The stages of a query that rank an applicant's decline reasons."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from scorecard.card.card import Card
from scorecard.card.feature import LEAST_SHORTFALL
from scorecard.card.reasons import MOST_REASONS, Method
from scorecard.export.branches import Branch
from scorecard.export.lookups import tie_breaks
from scorecard.export.sql import layout, literals
from scorecard.export.sql.cases import Case
from scorecard.export.sql.stages import Field, Stages

WORDINGS = {"reason": "text", "reason_code": "code"}
"""How the columns of the result begin, and the part of a `Reason` that they hold."""


class _Contender(NamedTuple):
    """A variable that can be a reason. `in_gap`, `shortfall` and the `wordings` are columns."""

    case: Case
    baseline: float
    tie_break: float
    in_gap: str
    shortfall: str
    wordings: dict[str, str]


def reason_columns(prefixes: Sequence[str]) -> list[str]:
    return [f"{prefix}_{rank}" for prefix in prefixes for rank in range(1, MOST_REASONS + 1)]


def _can_be_reason(branch: Branch, baseline: float) -> bool:
    if branch.points is None:
        return False
    return bool(branch.slope or branch.gap_group) or round(baseline - branch.points, 6) >= LEAST_SHORTFALL


class ReasonStages:
    """`prefixes` are any keys of `WORDINGS`. Some fields are made `from_inputs`, and some `from_points`."""

    def __init__(
        self, stages: Stages, card: Card, method: Method, variables: list[Case], prefixes: Sequence[str]
    ) -> None:
        self._stages = stages
        self._engine = stages.engine
        self._prefixes = prefixes
        self._ranks = [stages.new_name(f"shortfall_{rank}") for rank in range(1, MOST_REASONS + 1)]
        self._contenders = [
            _Contender(
                case=case,
                baseline=baseline,
                tie_break=tie_break,
                in_gap=stages.new_name(f"in_gap_{case.lookup.column}"),
                shortfall=stages.new_name(f"shortfall_of_{case.lookup.column}"),
                wordings={own: stages.new_name(f"{own}_for_{case.lookup.column}") for own in prefixes},
            )
            for case, baseline, tie_break in zip(variables, card.baseline(method), tie_breaks(card))
            if prefixes and any(_can_be_reason(branch, baseline) for branch in case.lookup.branches)
        ]
        self.from_inputs: list[Field] = []
        self.from_points: list[Field] = []
        for contender in self._contenders:
            self._add_bin_fields(contender)
        note = "The reason that each bin gives, if it falls short."
        self.from_inputs = _noted(self.from_inputs, note)
        self.from_points = _noted(self.from_points, note) + self._shortfall_fields()

    def _add_bin_fields(self, contender: _Contender) -> None:
        case = contender.case
        for prefix, name in contender.wordings.items():
            wording = partial(self._wording, contender.baseline, WORDINGS[prefix])
            distinct = set(map(wording, case.lookup.branches)) - {"NULL"}
            if len(distinct) == 1:
                self.from_points.append(Field(name, distinct.pop()))
            elif by_points := case.by_points(wording):
                self.from_points.append(Field(name, by_points))
            else:
                self.from_inputs.append(Field(name, case.by_tests(wording)))
        if case.lookup.gap_group:
            in_gap = case.by_tests(lambda branch: "1" if branch.gap_group else "0")
            self.from_inputs.append(Field(contender.in_gap, in_gap))

    def _wording(self, baseline: float, part: str, branch: Branch) -> str:
        if not _can_be_reason(branch, baseline):
            return "NULL"
        return literals.text(self._engine, getattr(branch.reason, part))

    def _shortfall_fields(self) -> list[Field]:
        fields = [Field(each.shortfall, self._shortfall(each)) for each in self._contenders]
        note = "The points under each variable's baseline. The eighth decimal ranks ties in the card's order."
        if any(each.case.lookup.gap_group for each in self._contenders):
            note += "\nGaps that come together are one reason: the first takes the others' shortfalls."
        return _noted(fields, note)

    def _shortfall(self, contender: _Contender) -> str:
        def under(each: _Contender, tie_break: float = 0.0) -> str:
            return f"{literals.double(self._engine, round(each.baseline + tie_break, 8))} - {each.case.name}"

        own, group = under(contender, contender.tie_break), contender.case.lookup.gap_group
        if not group:
            return own
        members = [each for each in self._contenders if each.case.lookup.gap_group == group]
        position = members.index(contender)
        choices = [(f"{contender.in_gap} = 0", own)]
        choices += [(f"{earlier.in_gap} = 1", "0") for earlier in members[:position]]
        later = [f"{each.in_gap} * ({under(each)})" for each in members[position + 1 :]]
        return layout.case(choices, layout.total([own, *later]))

    def add_ranking(self) -> None:
        """A stage per rank, which finds the greatest shortfall under that of the rank before."""
        shortfalls = [each.shortfall for each in self._contenders]
        around, each_term = self._engine.greatest

        def greatest(terms: Sequence[str]) -> str:
            return around.format(layout.commas(map(each_term.format, terms)))

        left = shortfalls
        for rank in self._ranks[: len(shortfalls)]:
            self._stages.add("card_ranks", [["*"], Field(rank, layout.in_groups(greatest, left))], once=True)
            left = [layout.case([(f"{shortfall} < {rank}", shortfall)], "0") for shortfall in shortfalls]

    def results(self, score: str) -> dict[str, str]:
        """Each column of reasons by its name."""
        results = {}
        for prefix in self._prefixes:
            wordings = [(each.shortfall, each.wordings[prefix]) for each in self._contenders]
            for position, rank in enumerate(self._ranks):
                counts = f"{score} IS NOT NULL AND {rank} >= {LEAST_SHORTFALL}"
                reason = layout.case([(counts, layout.case(wordings, of=rank))])
                results[f"{prefix}_{position + 1}"] = reason if position < len(wordings) else layout.NO_TEXT
        return results


def _noted(fields: list[Field], note: str) -> list[Field]:
    return [field._replace(note=note) for field in fields[:1]] + fields[1:]
