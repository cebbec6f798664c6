"""Findings that a card shows by itself, without rows."""

import math
from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard.binning.woe import information_value, is_smoothed, woe_variance
from scorecard.blocks.arrays import Flags
from scorecard.blocks.tally import Tally
from scorecard.card.card import Card
from scorecard.card.feature import Feature
from scorecard.card.record import Candidate
from scorecard.card.wording import quoted_bins
from scorecard.data.names import is_age, protected_trait
from scorecard.logistic.inference import Z_95
from scorecard.review.baseline import Baseline
from scorecard.review.findings.records import DEFAULT_THRESHOLDS, Finding, Findings, Severity, Thresholds
from scorecard.text import counted, fixed, gini, joined, p_text, percent, signed

_DOMINANT_SHARE = 2 / 3
_FEWEST_OUTCOMES_FOR_LEAK = 10
_CANCELLING_INFLUENCE = 2.0
_OFFSET_SHIFT = 1.0
_NEUTRAL_SHIFT = 0.1
_DOUBLING = math.log(2)
_CONFIRM = "Confirm that it is known when people apply"


def mean_gap(feature: Feature, tally: Tally) -> tuple[float, float]:
    """A variable's mean log-odds among bads less that among goods, and the variance of that gap."""
    shifts = np.array(feature.log_odds)
    outcomes = np.array(tally.evidence())
    rows = outcomes.sum(axis=1)
    means = outcomes @ shifts / rows
    return float(means[1] - means[0]), float(((outcomes @ shifts**2 / rows - means**2) / rows).sum())


def information(card: Card) -> "pd.Series[float]":
    """Each variable's part of the card's information value: its mean shift among bads less that among goods.

    For a variable alone this is its IV. Unlike that, it grows when another variable brings it out. A slope,
    whose means the card does not hold, is given the IV of its classes.
    """
    tallies = [(feature, feature.distribution[1]) for feature in card.features]
    parts = [information_value(tally) if each.slope else mean_gap(each, tally)[0] for each, tally in tallies]
    return pd.Series(parts, card.names, dtype=float)


def _cancelling(card: Card, baseline: Baseline) -> list[str]:
    """Variables that each move the odds by far more than the whole card does: only their difference tells."""
    risks = baseline.risks
    spread = math.sqrt(risks.tally.share @ (risks.log_odds - risks.tally.share @ risks.log_odds) ** 2)
    names = [each.name for each in card.features if each.influence > max(spread, _CANCELLING_INFLUENCE)]
    return names if len(names) > 1 else []


def _signs_of_leaks(card: Card, limits: Thresholds) -> Iterator[tuple[str, Severity, str]]:
    """A variable, how serious the sign is, and a sentence. The clearest signs come first."""
    parts = information(card).sort_values(ascending=False)
    shares = parts / parts.clip(lower=0).sum()
    baseline = Baseline(card)
    if cancelling := _cancelling(card, baseline):
        message = (
            f"{joined([card.label(name) for name in cancelling])} have huge points that largely cancel, so "
            "their difference foretells the outcome, as that between an amount lent and one repaid would."
        )
        yield str(parts[cancelling].idxmax()), "high", message
    if baseline.gini - Z_95 * baseline.gini_error >= limits.leak_gini:
        name = str(parts.idxmax())
        message = (
            f"A Gini of {gini(baseline.gini)} is too good to be true, and rests most on {card.label(name)}."
        )
        yield name, "high", message
    for name in parts.index:
        dominates = shares[name] >= _DOMINANT_SHARE
        fact = (
            f"{card.label(name)} holds {percent(shares[name], 0)} of the card’s information "
            f"(IV {fixed(parts[name], 1)})"
        )
        if parts[name] >= (limits.dominant_iv if dominates else limits.leak_iv):
            yield name, "high", f"{fact}, which is more than application data can usually tell."
        elif dominates and parts[name] >= limits.dominant_iv / 2 and len(parts) > 1:
            yield name, "medium", f"{fact}, so the card stands or falls with it."


def _too_strong(card: Card, limits: Thresholds) -> Iterator[Finding]:
    rarer = card.development.counts.tally.summed().row_pairs.min()
    if not card.features or rarer < _FEWEST_OUTCOMES_FOR_LEAK:
        return
    told = {candidate.name for candidate in card.candidates if candidate.rule == "leak"}
    for name, severity, message in _signs_of_leaks(card, limits):
        if name not in told:
            told.add(name)
            check = "leak" if severity == "high" else "dominance"
            action = f"Confirm that {card.label(name)} is known when people apply; if not, drop it."
            yield Finding(severity, check, name, message, action, "drivers")


def _of_suspect(card: Card, name: str) -> Finding:
    is_kept = name in card.names
    state = "is in the card" if is_kept else "was left out"
    message = (
        f"{card.label(name)} {state}, and foretells the outcome so well that it may be recorded after it."
    )
    if is_kept:
        return Finding("high", "leak", name, message, f"{_CONFIRM}; if not, drop it.", "selection")
    return Finding("medium", "leak", name, message, f"{_CONFIRM}.", "selection")


def _of_kept(card: Card, candidate: Candidate, limits: Thresholds) -> Iterator[Finding]:
    name, label = candidate.name, card.label(candidate.name)
    if candidate.p_value is not None and candidate.p_value > limits.noise_p_value:
        message = (
            f"{label} does no better than noise, given the other variables ({p_text(candidate.p_value)})."
        )
        yield Finding("medium", "noise", name, message, "Drop it, or record why it stays.", "drivers")
    if candidate.vif is not None and candidate.vif > limits.vif:
        others = joined([card.label(other) for other in candidate.overlaps]) or "other variables"
        message = (
            f"{label} largely repeats {others} (VIF {fixed(candidate.vif, 1)}), so its points are unstable."
        )
        action = "Drop it or one of the variables that it repeats."
        yield Finding("medium", "collinearity", name, message, action, "collinearity")


def _of_meaning(card: Card, name: str) -> Iterator[Finding]:
    label, stated = card.label(name), card.recipe.protected
    trait = protected_trait(name)
    is_protected = bool(trait) if stated is None else name in stated
    if is_protected or trait:
        what = f"records {trait}, going by its name" if trait else "is a protected characteristic"
        message = f"{label} is in the card, and {what}. Many laws forbid scoring by that."
        action = "Drop it, or record the legal basis for using it."
        yield Finding("high" if is_protected else "medium", "protected", name, message, action, "variables")
    elif is_age(name):
        message = f"{label} is in the card. Some laws forbid scoring by age, or any penalty on the oldest."
        action = "Check its points against the rules that apply to you."
        yield Finding("medium", "age", name, message, action, "variables")


def _unsupported(feature: Feature, limits: Thresholds) -> Flags:
    """The bins whose points depend on their own loans, however few those are."""
    rows, shift = feature.counts.tally.rows, np.abs(feature.log_odds)
    if feature.penalty:  # Shrinkage has weighed the evidence, which leaves a doubling of odds on a handful.
        flags = (rows < limits.thin_rows / 3) & (shift >= _DOUBLING)
    else:
        flags = np.array(feature.design).any(axis=1) & (shift >= _NEUTRAL_SHIFT)
    flags[list(feature.fixed)] = False
    return np.asarray(flags & (rows > 0))


def _thin_bins(card: Card, feature: Feature, limits: Thresholds) -> Iterator[Finding]:
    tally = feature.counts.tally
    unsupported, smoothed = _unsupported(feature, limits), is_smoothed(tally)
    # Gaps and codes have no neighbours to lean on, so a doubling of the odds on few loans is in doubt.
    is_code = np.isin(range(len(tally)), list(set(feature.gap_bins) - set(feature.fixed)))
    is_bold_code = is_code & (np.abs(feature.log_odds) >= _DOUBLING)
    lacks_outcomes = unsupported & (tally.row_pairs.min(axis=0) < limits.thin_outcomes)
    is_thin = (tally.rows < limits.thin_rows) & (lacks_outcomes | is_bold_code)
    for check, flags, lack in (
        ("smoothed_bin", unsupported & smoothed, "no goods or no bads"),
        ("thin_bin", is_thin & ~smoothed, "very few goods or bads"),
    ):
        if flags.any():
            bins = quoted_bins(card, feature.name, list(compress(feature.binning.labels, flags)))
            message = (
                f"The points of {card.label(feature.name)} for {bins} rest on "
                f"{counted(tally.rows[flags].sum(), 'loan')}, with "
                f"{lack}{' per bin' if flags.sum() > 1 else ''}."
            )
            yield Finding("low", check, feature.name, message, "Merge with a similar bin.", "variables")


def _separation(card: Card, feature: Feature, terms: list[str], limits: Thresholds) -> Finding:
    name = feature.name
    severity: Severity = "high"
    where = ""
    if name not in terms:
        touched = np.array(feature.design)[:, np.isin(feature.terms, terms)].any(axis=1)
        where = f" ({quoted_bins(card, name, list(compress(feature.binning.labels, np.ravel(touched))))})"
        if feature.counts.tally.rows[touched].sum() < limits.thin_rows:
            severity = "low"
    message = (
        f"{card.label(name)} predicts some loans perfectly{where}, so the size of that effect is unknown."
    )
    action = "Merge those bins, or refit with Firth’s correction."
    return Finding(severity, "separation", name, message, action, "variables")


def _of_terms(card: Card, feature: Feature, span: slice, limits: Thresholds) -> Iterator[Finding]:
    name, label = feature.name, card.label(feature.name)
    estimates = card.estimates
    if terms := [term for term in feature.terms if term in estimates.separated]:
        yield _separation(card, feature, terms, limits)
    if not feature.slope and np.count_nonzero(feature.counts.tally.rows) < 2:
        message = f"{label} has a single bin, so it gives everyone the same points."
        yield Finding("medium", "one_bin", name, message, "Drop it, or give it cuts.", "variables")
    elif any(term in estimates.collinear for term in feature.terms):
        message = f"{label} is an exact combination of other variables, so its points are arbitrary."
        yield Finding("high", "collinearity", name, message, "Drop one of the variables.", "collinearity")
    if feature.terms and feature.has_wrong_sign(estimates.coef[span.start]):
        message = f"{label} has the wrong sign: beside the other variables, its riskier values gain points."
        action = "Drop it or the variable that it overlaps with."
        yield Finding("high", "wrong_sign", name, message, action, "variables")


def _offset_gaps(card: Card, limits: Thresholds) -> Iterator[Finding]:
    """Gaps and codes whose points go far beyond their own bad rate, as when variables' gaps overlap."""
    for feature in card.features:
        woe = np.array(feature.woe)
        excess = np.abs(feature.log_odds - np.clip(feature.log_odds, np.minimum(woe, 0), np.maximum(woe, 0)))
        is_marked = (excess > _OFFSET_SHIFT) & (feature.counts.tally.rows >= limits.thin_rows)
        if marked := [index for index in feature.gap_bins if is_marked[index] and index not in feature.fixed]:
            worst = max(marked, key=lambda index: excess[index])
            tally = feature.counts.tally
            message = (
                f"{card.label(feature.name)} gives {signed(feature.points[worst] - feature.offset)} points "
                f"for {quoted_bins(card, feature.name, [feature.binning.labels[worst]])}, although those "
                f"loans’ bad rate is {percent(tally.bad_rate[worst])}, against "
                f"{percent(tally.summed().bad_rate[0])} overall. The points offset those of other "
                "variables, and may mislead for an applicant with this gap alone."
            )
            action = (
                "Join the bin to another or set its points, so that no one gains by leaving a field empty."
            )
            yield Finding("medium", "offset_gap", feature.name, message, action, "variables")


def _contradicted_points(card: Card, feature: Feature, limits: Thresholds) -> Iterator[Finding]:
    """Points set by judgement on the other side of the average than the bin's loans clearly are."""
    tally = feature.counts.tally
    for index in feature.fixed:
        shift, woe = feature.log_odds[index], feature.woe[index]
        is_clear = ndtr(-abs(woe) / math.sqrt(woe_variance(tally)[index])) < limits.significance
        if shift * woe < 0 and abs(shift) >= limits.reversal and is_clear:
            message = (
                f"The points set for {quoted_bins(card, feature.name, [feature.binning.labels[index]])} of "
                f"{card.label(feature.name)} treat it as {'safer' if shift < 0 else 'riskier'} than average, "
                f"but {percent(tally.bad_rate[index])} of its {counted(tally.rows[index], 'loan')} went bad, "
                f"against {percent(tally.summed().bad_rate[0])} overall."
            )
            severity: Severity = "high" if shift < 0 else "medium"
            action = "Check their sign: more points mean less risk."
            yield Finding(severity, "wrong_sign", feature.name, message, action, "variables")


def _found(card: Card, limits: Thresholds) -> Iterator[Finding]:
    if not card.estimates.converged:
        message = "The fit did not converge, so the points are not the best ones and have no intervals."
        yield Finding(
            "high", "convergence", "", message, "Drop overlapping variables and refit.", "convergence"
        )
    if not card.features:
        message = "The card has no variables, so it gives everyone the same score."
        yield Finding("high", "no_variables", "", message, "Add rows or better candidates.", "selection")
    yield from _too_strong(card, limits)
    for candidate in card.candidates:
        if candidate.rule == "leak":
            yield _of_suspect(card, candidate.name)
        if candidate.name in card.names:
            yield from _of_kept(card, candidate, limits)
    for feature, span in card.term_spans():
        yield from _of_meaning(card, feature.name)
        yield from _of_terms(card, feature, span, limits)
        yield from _contradicted_points(card, feature, limits)
        yield from _thin_bins(card, feature, limits)
    yield from _offset_gaps(card, limits)


def card_findings(card: Card, limits: Thresholds = DEFAULT_THRESHOLDS) -> Findings:
    """Every finding that needs no rows."""
    return Findings.ranked(_found(card, limits))
