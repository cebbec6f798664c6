"""What a model document must say, made from the card's own facts. None of it claims compliance."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from scorecard.card.card import Card
from scorecard.card.feature import Feature
from scorecard.review.baseline import Baseline
from scorecard.review.findings.records import Thresholds
from scorecard.text import (
    abridged,
    between,
    counted,
    fixed,
    gini,
    joined,
    percent,
    percent_tick,
    plain,
    quoted,
    whole,
)

if TYPE_CHECKING:
    from scorecard.review.dossier import Dossier

_NAMED = 6
_FEWEST_BADS_PER_EFFECT = 10
_UNSEEN_WORDS = {
    "average": "is scored as average risk",
    "worst": "is scored as the variable’s worst bin",
    "error": "is refused",
}


def _labels(card: Card, features: list[Feature]) -> str:
    return abridged([card.label(feature.name) for feature in features], _NAMED, "more variables")


def _level(card: Card) -> str:
    fitted = percent(card.development.counts.tally.summed().bad_rate[0])
    if card.anchor:
        return (
            f"The bad rate to come is {percent(card.anchor.bad_rate)}, to which the card was recalibrated "
            f"from the fitted {fitted}. Only the level was moved, so differences in risk are taken to be "
            "unchanged."
        )
    if card.recipe.bad_rate:
        return (
            "Bad loans were oversampled at random: the portfolio’s bad rate is "
            f"{percent(card.recipe.bad_rate)}, not the fitted {fitted}."
        )
    weighted = f", after weighting by {card.target.weights}" if card.target.weights else ""
    return (
        f"The fitted loans’ bad rate, {fitted}{weighted}, is the portfolio’s: bad loans were not oversampled."
    )


def assumptions(dossier: "Dossier") -> Iterator[str]:
    card, target = dossier.card, dossier.card.target
    loans = counted(card.development.counts.tally.rows.sum(), "loan")
    yield f"Future applicants resemble the {loans} that the card was fitted on, and meet like conditions."
    yield f"A loan is bad if {target.bad_words}, and every fitted loan had enough time to become so."
    yield _level(card)
    if card.features:
        yield (
            f"Each of the card’s {counted(len(card.features), 'variable')} is known when people apply, and "
            "will be recorded as it was in fitting."
        )
        yield "Effects add up: a variable’s points are the same whatever the others are."
    if card.development.customers:
        yield (
            f"The {counted(card.development.customers, 'customer')} are independent of each other. Errors "
            "and tests allow for their having several rows."
        )
    else:
        yield "Each row is a different customer, independent of the others."
    if card.recipe.reject_odds:
        yield (
            f"A rejected applicant’s odds of going bad are {plain(card.recipe.reject_odds)} times those of "
            "an accepted one with the same values. No data can confirm that factor."
        )
        factor = fixed(1 / Baseline(card).level)
        yield f"Under that assumption the card predicts {factor} times the bad rate that accepted loans had."
    if with_gaps := [feature for feature in card.features if feature.gap_bins]:
        yield f"Gaps and codes in {_labels(card, with_gaps)} will arise for the same reasons as in fitting."
    if judged := [feature for feature in card.features if feature.fixed]:
        yield f"The points set by judgement in {_labels(card, judged)} are right. They rest on no estimate."
    if dossier.cutoffs:
        yield f"Profit is reckoned with {dossier.cutoffs.terms}."


def _ageing(dossier: "Dossier") -> str:
    """Whether the test can show how the card ages, by the first column of dates that both samples have."""
    subject = f"The sample {quoted(dossier.headline_name)}"
    if dossier.headline_periods is not None:
        both = dossier.headline_periods.merge(dossier.quality.periods, on="column", suffixes=("", "_fitted"))
        for span in both.to_dict("records"):
            fitted = f"the fitted loans ({span['first_fitted']} to {span['last_fitted']})"
            runs = f"{subject} runs from {span['first']} to {span['last']} by {span['column']}"
            if span["first"] > span["last_fitted"]:
                return f"{runs}, after {fitted}. It shows how the card ages only that far."
            return f"{runs}, not wholly after {fitted}, so it is no test of how the card ages."
    return f"{subject} shows how the card ages only if its loans are later than the fitted ones."


def _evidence_limits(dossier: "Dossier") -> Iterator[str]:
    result = dossier.headline
    if result is None:
        yield "The card has not been tested on loans that it had not seen."
        return
    if dossier.cross_validation:
        yield (
            "There was no test sample. Cross-validation tests the way in which the card was built, on loans "
            "from the same time, so it cannot show how the card will age."
        )
    else:
        yield _ageing(dossier)
    if not math.isnan(result.gini_low):
        yield (
            f"The Gini rests on {counted(result.bad_rows, 'bad loan')}, and is known only to lie from "
            f"{between(result.gini_low, result.gini_high, gini)}."
        )


def _population_limits(card: Card) -> Iterator[str]:
    rows = {group.name: group.rows for group in card.target.waterfall}
    if rejected := rows.get("rejected"):
        told = (
            "were inferred, not observed" if card.recipe.reject_odds else "are unknown, and none was inferred"
        )
        yield (
            f"The outcomes of the {counted(rejected, 'rejected applicant')} {told}. Gini and bad rates "
            "describe accepted loans only, and risk may be understated where few were accepted."
        )
    else:
        yield (
            "The data names no rejected applicants, so the card is untested on those whom earlier policy "
            "declined."
        )
    if indeterminate := rows.get("indeterminate"):
        yield (
            f"{counted(indeterminate, 'row')} without a good or bad outcome took no part, and clear "
            "cases are easier to rank than those."
        )
    if card.target.exclusions:
        names = joined([quoted(rule.name) for rule in card.target.exclusions])
        yield f"The card does not apply to those excluded as {names}."


def limitations(dossier: "Dossier") -> Iterator[str]:
    card = dossier.card
    yield from _evidence_limits(dossier)
    yield from _population_limits(card)
    rarer = card.development.counts.tally.summed().row_pairs.min()
    effects = round(Baseline(card).effects)
    if rarer < _FEWEST_BADS_PER_EFFECT * effects:
        yield (
            f"{counted(effects, 'effect')} were estimated from only {whole(rarer)} loans of the rarer "
            "outcome, so a refit on other loans may choose other variables and bins."
        )
    if dossier.cross_validation and len(dossier.cross_validation.folds) > 1:
        shares = dossier.cross_validation.variables["share"]
        if doubtful := [feature for feature in card.features if shares[feature.name] <= 0.5]:
            yield (
                "Half or more of the cards rebuilt in cross-validation did without "
                f"{_labels(card, doubtful)}."
            )
    if card.features:
        yield (
            f"A category or a gap that fitting never saw {_UNSEEN_WORDS[card.recipe.unseen]}, and nothing is "
            "known of risk beyond a number’s fitted range."
        )
    if dossier.fairness is None:
        yield "No groups of applicants were compared, so nothing here shows how the card treats them."
    if dossier.cutoff_assumed:
        yield f"No cut-off was stated. Figures at the cut-off {dossier.cutoff} are an illustration."


def monitoring_plan(card: Card, limits: Thresholds) -> pd.DataFrame:
    """What `monitor` checks in each period under these thresholds."""
    expected = Baseline(card).expected_gini
    serious = f"serious from {percent_tick(limits.severe_share)}"
    unseen = percent_tick(limits.unseen_share)
    low_gini, severe_gini = (gini(expected - times * limits.gini_fall) for times in (1, 2))
    miss, severe_miss = (percent_tick(times * limits.bad_rate_error) for times in (1, 3))
    slopes, severe_slopes = (
        between(1 - off, 1 + off) for off in (limits.slope_error, 4 * limits.slope_error)
    )
    rows = [
        (
            "Drift",
            "PSI of the score and of each variable, against the applicants at development",
            f"{plain(limits.psi)} or more; serious from {plain(limits.severe_psi)}",
            "Find out whether the applicants or the data feed changed",
        ),
        (
            "New values",
            "Rows with a value that fitting seldom or never saw",
            f"{unseen} or more; {serious}",
            "Map them to known values, or refit",
        ),
        (
            "Gaps",
            "The change in the share of rows in which a variable is missing",
            f"{percent_tick(limits.gap_share)} or more ({unseen} if it had none); {serious}",
            "Check the data feed",
        ),
        (
            "Range",
            "Rows with a number outside the fitted range",
            f"{percent_tick(limits.outside_share)} or more; {serious}",
            "Check units and codes",
        ),
        (
            "Ranking",
            f"Gini, against the {gini(expected)} to be expected from the fitting sample",
            f"{low_gini} or less; serious from {severe_gini}",
            "Check outcomes and feed, then rebuild",
        ),
        (
            "Bad rate",
            "The observed rate’s miss, as a share of the predicted rate",
            f"{miss} or more; serious from {severe_miss}",
            "Check that the loans have matured, then recalibrate",
        ),
        (
            "Calibration slope",
            "Over all periods together",
            f"Outside {slopes}; serious outside {severe_slopes}",
            "Refit",
        ),
    ]
    if card.rules:
        measure = "The share of applicants who meet each rule, against the other periods"
        trigger = f"Up or down by a factor of {plain(limits.rule_factor)}; serious from twice that"
        rows.append(("Decline rules", measure, trigger, "Check the codes and units of the rule’s column"))
    return pd.DataFrame(rows, columns=["check", "measure", "trigger", "action"])
