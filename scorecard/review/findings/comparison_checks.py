"""Findings and the verdict on a challenger, which may be a card beside the score in use."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scorecard.review.findings.records import Conclusion, Finding
from scorecard.text import between, counted, gini, p_text, signed

if TYPE_CHECKING:
    from scorecard.review.comparison import Comparison

_LEVEL = 0.05
"""One test, which agrees with the 95% interval beside it."""


def comparison_findings(result: "Comparison") -> Iterator[Finding]:
    champion, challenger = result.names
    if result.in_sample:
        message = "A card was fitted on these loans, which flatters it."
        yield Finding("medium", "not_validated", "", message, "Compare again on held-out loans.", "summary")
    elif math.isnan(result.gini_difference):
        message = "These loans are all good or all bad, so they cannot test a ranking."
        yield Finding("high", "not_validated", "", message, "Give loans with both outcomes.", "summary")
    if result.p_value < _LEVEL and result.gini_difference < 0:
        message = (
            f"Gini is {gini(result.challenger.gini)} for {challenger}, against {gini(result.champion.gini)} "
            f"for {champion} ({p_text(result.p_value)})."
        )
        yield Finding("high", "worse_ranking", "", message, f"Keep {champion}.", "summary")
    if result.unknown_swapped_in:
        message = (
            f"Only {challenger} approves {counted(result.unknown_swapped_in, 'applicant')} whose outcome "
            "nobody knows, so the loss avoided leaves out their risk."
        )
        yield Finding("low", "unknown_swaps", "", message, "Watch those loans closely at first.", "swaps")


def comparison_conclusion(result: "Comparison") -> Conclusion:
    findings = result.findings
    champion, challenger = result.names
    if untested := next((each for each in findings if each.check == "not_validated"), None):
        headline = f"These loans cannot settle whether {challenger} is better than {champion}."
        return Conclusion(findings.severity, headline, (untested.message, untested.action))
    if result.p_value < _LEVEL:
        side = "better" if result.gini_difference > 0 else "worse"
        headline = f"By more than chance, {challenger} ranks loans {side} than {champion}."
    else:
        headline = f"The data cannot tell whether {challenger} ranks loans better than {champion}."
    bounds = between(result.gini_difference_low, result.gini_difference_high, gini)
    difference = f"The difference in Gini is {signed(result.gini_difference, 3)} ({bounds})."
    return Conclusion(findings.severity, headline, (difference, result.loss_words))
