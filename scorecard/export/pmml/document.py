"""The card as a PMML 4.4 Scorecard."""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from scorecard.card.card import Card
from scorecard.card.feature import POINTS_LIMIT, Slope
from scorecard.card.reasons import Method
from scorecard.errors import OptionError, listed, warn
from scorecard.export.lookups import Branch, Lookup, fingerprints, lookups_of, policy_results
from scorecard.export.naming import Names
from scorecard.export.pmml.elements import (
    DerivedFields,
    Operand,
    apply,
    as_document,
    first_of,
    if_present,
    node,
    output,
    ref,
    typed,
)
from scorecard.export.pmml.inputs import Input
from scorecard.export.pmml.reasons import RESULTS, ReasonOutputs


def to_pmml(
    card: Card,
    *,
    method: Method = "average",
    text: str | Iterable[str] | None = None,
    rename: Mapping[str, str] | None = None,
) -> str:
    """Write the card as a PMML 4.4 Scorecard that gives what `Card.assess` does.

    Parameters
    ----------
    card : Card
        The card to export.
    method : {"average", "cutoff"}, default "average"
        The baseline of the reasons, as in `Card.reasons`.
    text : str or list of str, optional
        The numeric variables that arrive as text, such as "83.70%". Only these are parsed. By default they
        are those that were text in fitting. Under a decimal comma, a bare "1.234" is scored only if its
        variable is named here, since the double 1.234 reaches the document as the same text.
    rename : dict, optional
        The input field's name for a variable or a rule's column.

    Returns
    -------
    str
        The document. Its outputs are `score` and `probability`; `grade`, `decision` and the first `rule`
        that is met, where the card has them; `reason_1` to `reason_4`; and `reason_code_1` to
        `reason_code_4`, which hold "no_reason" where there is none. All are missing for a row that the
        card refuses.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> card.fingerprint in sc.to_pmml(card)
    True
    """
    lookups = lookups_of(card, method, text, rename)
    results = ["score", "probability", *policy_results(card), *RESULTS]
    for name in sorted(set(lookups.columns) & set(results)):
        raise OptionError(
            f"The PMML has its own field {name!r}. Give the variable another name there: "
            f"rename={{{name!r}: 'input_{name}'}}."
        )
    if text is None and (doubtful := [own.name for own in lookups.variables if _is_bare_with_comma(own)]):
        warn(
            f"PMML cannot tell the text 1.234, which is 1234 in {listed(doubtful)}, from the double 1.234, "
            "so it gives neither a score. If only text will be sent, name the variables in text=."
        )
    derived = DerivedFields(Names([*lookups.columns, *results]))
    target = derived.names.new("total_points")
    variables = [Input(lookup, derived, text is not None) for lookup in lookups.variables]
    rules = [Input(lookup, derived, text is not None) for lookup in lookups.rules]
    shifts = [variable.derive("log_odds", _shift(variable), "double") for variable in variables]
    ranking = ReasonOutputs(variables)
    characteristics = [_characteristic(own, shift, ranking) for own, shift in zip(variables, shifts)]
    outputs = _score_outputs(card, shifts, derived.names) + _decision_outputs(card, rules) + ranking.outputs()

    inputs = [node("MiningField", name=column) for column in lookups.columns]
    scorecard = node(
        "Scorecard",
        node("MiningSchema", *inputs, node("MiningField", name=target, usageType="target")),
        node("Output", *outputs),
        node("LocalTransformations", *derived.elements),
        node("Characteristics", *characteristics, ranking.last_characteristic()),
        modelName=f"scorecard {card.fingerprint}",
        functionName="regression",
        initialScore=card.base_points,
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="mean" if method == "average" else "other",
    )
    fields = [node("DataField", name=column, **typed("string")) for column in lookups.columns]
    dictionary = node("DataDictionary", *fields, node("DataField", name=target, **typed("double")))
    header = node("Header", node("Application", name="scorecard"), description=fingerprints(card))
    root = node("PMML", header, dictionary, scorecard, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    return as_document(root)


def _is_bare_with_comma(lookup: Lookup) -> bool:
    rule = lookup.number_rule
    return bool(rule and lookup.is_text and rule.decimal == "," and not (rule.symbol or rule.unit))


def _sloped(variable: Input, per_unit: float, slope: Slope) -> Element:
    return apply("*", per_unit, apply("-", ref(variable.number), slope.centre))


def _shift(variable: Input) -> Element:
    def shift(branch: Branch) -> Operand:
        if branch.slope is None:
            return branch.log_odds
        return apply("+", branch.log_odds, _sloped(variable, branch.slope.log_odds, branch.slope))

    return variable.giving(shift)


def _characteristic(variable: Input, shift: str, ranking: ReasonOutputs) -> Element:
    # A refused row has no shift, and a missing partial score makes the score missing.
    is_refused = node("SimplePredicate", field=shift, operator="isMissing")
    refusal = node("ComplexPartialScore", ref(shift))
    attributes = [node("Attribute", is_refused, refusal)]
    for branch in variable.lookup.branches:
        if branch.points is None:
            continue
        attribute = node("Attribute", variable.predicate(branch))
        if branch.gap_group:
            attribute.set("reasonCode", ranking.group_codes[branch.gap_group])
        if branch.slope:
            exact = apply("+", _sloped(variable, branch.slope.points, branch.slope), 0.5)
            held = apply("max", apply("min", exact, POINTS_LIMIT), -POINTS_LIMIT)
            attribute.append(node("ComplexPartialScore", apply("+", branch.points, apply("floor", held))))
        else:
            attribute.set("partialScore", str(branch.points))
        attributes.append(attribute)
    name = variable.lookup.name
    baseline = round(variable.lookup.baseline + variable.lookup.tie_break, 8)
    return node("Characteristic", *attributes, name=name, reasonCode=name, baselineScore=baseline)


def _score_outputs(card: Card, shifts: list[str], names: Names) -> list[Element]:
    """The score, the probability and any grade."""
    log_odds = names.new("log_odds")
    summed = apply("sum", card.base_log_odds, 0.0, *map(ref, shifts))
    probability = apply("/", 1.0, apply("+", 1.0, apply("exp", apply("*", -1.0, ref(log_odds)))))
    outputs = [
        node("OutputField", name="score", feature="predictedValue", **typed("double")),
        output(log_odds, if_present("score", summed), "double", isFinalResult="false"),
        output("probability", if_present("score", probability), "double"),
    ]
    if card.grades:
        *safer, riskiest = card.grades
        limits = [(apply("lessOrEqual", ref(log_odds), grade.log_odds_limit), grade.name) for grade in safer]
        outputs.append(output("grade", if_present("score", first_of(limits, riskiest.name)), "string"))
    return outputs


def _decision_outputs(card: Card, rules: list[Input]) -> list[Element]:
    """The decision and the first rule that is met, where the card has a policy."""
    if card.cutoff is None:
        return []
    met = [rule.derive("meets", rule.giving(lambda branch: branch.points), "double") for rule in rules]
    unknown = [(apply("isMissing", ref(field)), None) for field in ("score", *met)]
    is_met = [apply("equal", ref(field), 1) for field in met]
    bands = [(apply("greaterOrEqual", ref("score"), card.cutoff.score), "approve")]
    if card.cutoff.refer is not None:
        bands.append((apply("greaterOrEqual", ref("score"), card.cutoff.refer), "refer"))
    decision = first_of([*unknown, *((test, "decline") for test in is_met), *bands], "decline")
    outputs = [output("decision", decision, "string")]
    if rules:
        names = [(test, rule.lookup.name) for test, rule in zip(is_met, rules)]
        outputs.append(output("rule", first_of([*unknown, *names], None), "string"))
    return outputs
