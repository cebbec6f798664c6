"""What a query makes of the score and the log-odds. `score`, `log_odds` and the like name its columns."""

from scorecard.card.card import Card
from scorecard.card.policy import Cutoff
from scorecard.export.sql import layout, literals
from scorecard.export.sql.cases import Case
from scorecard.export.sql.engines import Engine

_LOG_ODDS_LIMIT = 700
"""Some engines raise an error where EXP leaves the range of a double."""


def assessment(engine: Engine, card: Card, score: str, log_odds: str, rules: list[Case]) -> dict[str, str]:
    """The probability, and what the card's grades and policy add, each by its name."""
    is_unbounded = any(feature.slope and not feature.slope.stops for feature in card.features)
    held = layout.held(log_odds, str(_LOG_ODDS_LIMIT)) if is_unbounded else log_odds
    made = {"probability": f"1 / (1 + EXP(-{held}))"}
    if card.grades:
        made["grade"] = _grade(engine, card, log_odds)
    unknown = " OR ".join(f"{column} IS NULL" for column in (score, *(rule.name for rule in rules)))
    met = [(f"{rule.name} = 1", literals.text(engine, rule.lookup.name)) for rule in rules]
    if card.cutoff:
        made["decision"] = _decision(card.cutoff, score, unknown, rules)
    if rules:
        made["rule"] = layout.case([(unknown, "NULL"), *met])
    return made


def _grade(engine: Engine, card: Card, log_odds: str) -> str:
    lines = []
    for step in card.grades:
        test = "IS NOT NULL" if step.highest == 1 else f"<= {literals.double(engine, step.log_odds_limit)}"
        remark = literals.comment(f"a probability of up to {step.highest:g}")
        lines.append(f"  WHEN {log_odds} {test} THEN {literals.text(engine, step.name)}  {remark}")
    return layout.NEW_LINE.join(["CASE", *lines, "END"])


def _decision(cutoff: Cutoff, score: str, unknown: str, rules: list[Case]) -> str:
    choices = [(unknown, "NULL")]
    choices += [(f"{rule.name} = 1", "'decline'") for rule in rules]
    choices.append((f"{score} >= {cutoff.score}", "'approve'"))
    if cutoff.refer is not None:
        choices.append((f"{score} >= {cutoff.refer}", "'refer'"))
    lines = [f"  WHEN {test} THEN {result}" for test, result in choices]
    return layout.NEW_LINE.join(["CASE", *lines, "  ELSE 'decline'", "END"])


def problem(engine: Engine, cases: list[Case]) -> str:
    """The first variable or rule that leaves the row without a result."""
    faults = [
        (f"{case.name} IS NULL", literals.text(engine, case.lookup.name)) for case in cases if case.may_refuse
    ]
    return layout.case(faults) if faults else layout.NO_TEXT
