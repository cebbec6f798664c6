"""Decline reasons in PMML: the engine ranks the variables, and outputs give the wording of their bins."""

from xml.etree.ElementTree import Element

from scorecard.card.feature import LEAST_SHORTFALL
from scorecard.card.reasons import MOST_REASONS
from scorecard.export.lookups import Branch
from scorecard.export.naming import Names
from scorecard.export.pmml.elements import Operand, apply, first_of, if_present, node, output, ref, typed
from scorecard.export.pmml.inputs import Input

NO_REASON = "no_reason"
_RANKS = range(1, MOST_REASONS + 1)
RESULTS = [f"{kind}_{rank}" for kind in ("reason", "reason_code", "reason_variable") for rank in _RANKS]


class ReasonOutputs:
    """PMML adds up the shortfalls that share a `reasonCode`.

    So that code is the variable's name, except among gaps that come together, which share one.
    """

    def __init__(self, variables: list[Input]) -> None:
        self._variables = variables
        names = Names(variable.lookup.name for variable in variables)
        self._last_code = names.new(NO_REASON)
        groups = dict.fromkeys(variable.lookup.gap_group for variable in variables)
        self.group_codes = {group: names.new(f"{group} gaps") for group in groups if group}

    def last_characteristic(self) -> Element:
        """It has no points, and always falls short by the least that counts. The reasons end at its rank."""
        nothing = node("Attribute", node("True"), partialScore=0)
        code = self._last_code
        return node("Characteristic", nothing, name=code, reasonCode=code, baselineScore=LEAST_SHORTFALL)

    def outputs(self) -> list[Element]:
        texts, codes = self._wordings("text"), self._wordings("code")
        fields, before = [], "score"
        for rank in _RANKS:
            ranked, reason = f"reason_variable_{rank}", f"reason_{rank}"
            text = if_present(before, _chosen(ranked, texts))
            code = apply("if", apply("isNotMissing", ref(reason)), _chosen(ranked, codes), NO_REASON)
            details = typed("string") | {"feature": "reasonCode", "isFinalResult": "false"}
            fields.append(node("OutputField", name=ranked, rank=rank, **details))
            fields.append(output(reason, text, "string"))
            fields.append(output(f"reason_code_{rank}", if_present("score", code), "string"))
            before = reason
        return fields

    def _wordings(self, part: str) -> dict[str, Operand]:
        """For each `reasonCode`, that part of the `Reason` of the row's bin."""
        wordings: dict[str, Operand] = {}
        in_gaps: dict[str, list[str]] = {code: [] for code in self.group_codes.values()}

        def wording(branch: Branch) -> Operand:
            return str(getattr(branch.reason, part))

        for variable in self._variables:
            own = variable.derive(f"reason_{part}", variable.giving(wording), "string")
            wordings[variable.lookup.name] = ref(own)
            if group := variable.lookup.gap_group:
                if_gap = variable.giving(lambda branch: wording(branch) if branch.gap_group else None)
                in_gaps[self.group_codes[group]].append(variable.derive(f"gap_{part}", if_gap, "string"))
        for code, fields in in_gaps.items():
            wordings[code] = first_of([(apply("isNotMissing", ref(own)), ref(own)) for own in fields], None)
        return wordings


def _chosen(ranked: str, wordings: dict[str, Operand]) -> Element:
    """The wording of the code in the field `ranked`, or missing if that has none."""
    return first_of([(apply("equal", ref(ranked), code), own) for code, own in wordings.items()], None)
