"""What a query makes of the score and the log-odds. `score`, `log_odds` and the like name its columns."""

from scorecard.card.card import Card
from scorecard.card.policy import Cutoff
from scorecard.export.sql import layout, literals
from scorecard.export.sql.cases import Case
from scorecard.export.sql.engines import Engine

_LOG_ODDS_LIMIT = 700
"""Some engines raise an error where EXP leaves the range of a double."""


def probability(card: Card, log_odds: str) -> str:
    if any(feature.slope and not feature.slope.stops for feature in card.features):
        log_odds = layout.held(log_odds, str(_LOG_ODDS_LIMIT))
    return f"1 / (1 + EXP(-{log_odds}))"


def grade(engine: Engine, card: Card, log_odds: str) -> str:
    lines = []
    for step in card.grades:
        test = "IS NOT NULL" if step.highest == 1 else f"<= {literals.double(engine, step.log_odds_limit)}"
        remark = literals.comment(f"a probability of up to {step.highest:g}")
        lines.append(f"  WHEN {log_odds} {test} THEN {literals.text(engine, step.name)}  {remark}")
    return layout.NEW_LINE.join(["CASE", *lines, "END"])


def decision(cutoff: Cutoff, score: str, rules: list[Case]) -> str:
    choices = [(_is_unknown(score, rules), "NULL")]
    choices += [(f"{rule.name} = 1", "'decline'") for rule in rules]
    choices.append((f"{score} >= {cutoff.score}", "'approve'"))
    if cutoff.refer is not None:
        choices.append((f"{score} >= {cutoff.refer}", "'refer'"))
    lines = [f"  WHEN {test} THEN {result}" for test, result in choices]
    return layout.NEW_LINE.join(["CASE", *lines, "  ELSE 'decline'", "END"])


def first_rule(engine: Engine, score: str, rules: list[Case]) -> str:
    names = [(f"{rule.name} = 1", literals.text(engine, rule.lookup.name)) for rule in rules]
    return layout.case([(_is_unknown(score, rules), "NULL"), *names])


def _is_unknown(score: str, rules: list[Case]) -> str:
    return " OR ".join(f"{column} IS NULL" for column in (score, *(rule.name for rule in rules)))


def problem(engine: Engine, cases: list[Case]) -> str:
    """The first variable or rule that leaves the row without a result."""
    faults = [
        (f"{case.name} IS NULL", literals.text(engine, case.lookup.name)) for case in cases if case.may_refuse
    ]
    return layout.case(faults) if faults else layout.NO_TEXT
