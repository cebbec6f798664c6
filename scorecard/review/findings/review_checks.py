"""The findings of a whole review: the card's, each held-out sample's, and those on the evidence itself."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scorecard.review.baseline import Baseline
from scorecard.review.findings.card_checks import card_findings
from scorecard.review.findings.records import Finding, Findings, Severity
from scorecard.review.findings.sample_checks import CROSS_VALIDATION, SampleChecks
from scorecard.review.folds import regrouped
from scorecard.text import counted, joined, percent, quoted, whole

if TYPE_CHECKING:
    from scorecard.review.dossier import Dossier

_FOUR_FIFTHS = 0.8
_BY_CUSTOMER = "Split by customer, as hold_out does with customer=."


def _crosscheck(dossier: "Dossier") -> Iterator[Finding]:
    check = dossier.crosscheck
    if check and check.status == "other_rows":
        message = "The fit could not be cross-checked."
        yield Finding("medium", "crosscheck", "", message, " ".join(check.problems), "crosscheck")
    elif check and not check.agrees:
        message = "The cross-check failed: a second calculation does not confirm this card’s numbers."
        action = "Do not use this card: refit it, and cross-check on the rows that it was fitted on."
        yield Finding("high", "crosscheck", "", message, action, "crosscheck")


def _not_validated(dossier: "Dossier") -> Iterator[Finding]:
    if dossier.fold_failure and dossier.card.features:
        message = f"There is no held-out Gini, because cross-validation failed. {dossier.fold_failure}"
        yield Finding("high", "not_validated", "", message, "Give a test sample.", "validation")
    if dossier.has_fitting_sample:
        return
    name, rows = next(iter(dossier.validations.items()))
    message = "The loans given are not the fitting sample, so the fit was not cross-checked"
    if rows.in_sample:
        message = dossier.shared[name].note + _instead(dossier)
    elif dossier.headline and not dossier.headline.held_out:
        message += (
            ", and nothing shows that the loans tested played no part in it. If some did, every figure "
            "flatters the card."
        )
    else:
        message += "."
    action = "Give the fitting sample, and the held-out loans as a test."
    yield Finding("high" if rows.in_sample else "medium", "not_validated", "", message, action, "validation")


def _instead(dossier: "Dossier") -> str:
    return " The headline figures come from cross-validation instead." if dossier.cross_validation else ""


def _shared(dossier: "Dossier") -> Iterator[Finding]:
    instead = _instead(dossier)
    _, *tests = dossier.validations
    for name in tests:
        result, shared = dossier.validations[name], dossier.shared[name]
        part = f"{whole(shared.rows)} of its {counted(result.rows, 'loan')}"
        if shared.overlap in ("customers", "none") and shared.rows:
            message = f"The sample {quoted(name)} shares customers with the fitting sample, in {part}."
            severity: Severity = "medium"
            if result.in_sample:
                severity = "high"
                message += f" That flatters the card.{instead}"
            yield Finding(severity, "shared_customers", "", message, _BY_CUSTOMER, "population", name)
        elif shared.held_out and shared.evidence:
            action = "Give that column in both tables."
            yield Finding("medium", "shared_customers", "", shared.note, action, "population", name)
        elif result.in_sample:
            extent = f" ({part})" if shared.overlap == "some" else ""
            message = (
                f"The loans in the sample {quoted(name)} {result.overlap_words}{extent}, so they cannot test "
                f"the card.{instead}"
            )
            action = "Give the fitting sample and the held-out loans separately."
            if dossier.repeats:
                action = _BY_CUSTOMER
            yield Finding("medium", "not_validated", "", message, action, "validation", name)


def _edited(dossier: "Dossier") -> Iterator[Finding]:
    card = dossier.card
    if dossier.cross_validation and card.recipe.edits:
        message = (
            "The card was edited with all these loans in view, and cross-validation keeps the variables and "
            "cuts that were chosen by hand, so its Gini flatters a little."
        )
        edited = {edit.variable for edit in card.recipe.edits}
        if names := [card.label(name) for name in regrouped(card) if name in edited]:
            message += f" Each fold searched for its own groups of {joined(names)}, so yours are untested."
        action = "Judge the edits on a test sample."
        yield Finding("medium" if names else "low", "not_validated", "", message, action, "validation")


def _repeated(dossier: "Dossier") -> Iterator[Finding]:
    if repeats := dossier.repeats:
        varying = joined([dossier.card.label(name) for name in repeats.varying])
        opening = f"Apart from {varying}, the" if varying else "The"
        message = (
            f"{opening} {whole(repeats.rows)} rows are copies of only {whole(repeats.distinct)} "
            "different ones, far beyond chance. The fit took each for fresh evidence, so its bins are too "
            "fine and its p-values too small."
        )
        if dossier.cross_validation:
            message += " Cross-validation kept copies together."
        action = "Name the column that identifies a customer with customer=, or drop the copies, and refit."
        yield Finding("high", "repeated_rows", "", message, action, "population")


def _without_target(dossier: "Dossier") -> Iterator[Finding]:
    """A test is named only where it leaves out clearly more than the samples before it."""
    least = 0.0
    action = "Unless they are only too recent to have an outcome, check that they resemble the others."
    for name, result in dossier.validations.items():
        left_out = result.rows_without_target
        if (share := left_out / (left_out + result.rows)) > least:
            least = share + dossier.thresholds.without_target_share
            message = (
                f"In the sample {quoted(name)}, {counted(left_out, 'row')} ({percent(share)}) "
                f"{'is' if left_out == 1 else 'are'} neither good nor bad, and left out."
            )
            severity: Severity = "medium" if share >= dossier.thresholds.without_target_share else "low"
            yield Finding(severity, "without_target", "", message, action, "population", name)


def _incumbent(dossier: "Dossier") -> Iterator[Finding]:
    if dossier.incumbent:
        yield from (each._replace(section="incumbent") for each in dossier.incumbent.findings)


def _held_out(dossier: "Dossier") -> Iterator[Finding]:
    baseline = Baseline(dossier.card)
    for name, drift in dossier.drift.items():
        yield from SampleChecks(baseline, name, dossier.validations[name], drift.thresholds).findings(drift)
    if dossier.cross_validation:
        result = dossier.cross_validation.validation
        yield from SampleChecks(baseline, CROSS_VALIDATION, result, dossier.thresholds).findings()


def _groups(dossier: "Dossier") -> Iterator[Finding]:
    card, fairness, name = dossier.card, dossier.fairness, dossier.fairness_sample
    if fairness is None:
        return
    for variable, message in zip(fairness.proxies["variable"], fairness.proxy_sentences):
        action = "Check that it is needed for what it says of risk, and that the law allows it."
        yield Finding("medium", "proxy", variable, message, action, "fairness", name)
    table = fairness.table
    for column, groups in table[table["approval_ratio_high"] < _FOUR_FIFTHS].groupby("column", sort=False):
        message = (
            f"At the cut-off {fairness.cutoff}, applicants whose {card.label(str(column))} is "
            f"{joined([quoted(words) for words in groups['words']], 'or')} are approved under four fifths as "
            "often as the most approved group."
        )
        action = "See which variables make the gap, and whether bad rates bear it out."
        yield Finding("medium", "disparity", str(column), message, action, "fairness", name)


def _rejects(dossier: "Dossier") -> Iterator[Finding]:
    if not dossier.rejects:
        return
    rejected = int(dossier.rejects.coverage["rejected"].sum())
    share = rejected / (rejected + dossier.rejects.coverage["accepted"].sum())
    treatment = "were inferred under an assumption" if dossier.card.recipe.reject_odds else "are unknown"
    message = (
        f"{counted(rejected, 'applicant')} ({percent(share, 0)}) were rejected, and their outcomes "
        f"{treatment}. They count in approval rates, but Gini and bad rates describe accepted loans only."
    )
    is_large = share >= dossier.thresholds.without_target_share
    action = "Choose a cut-off that holds under every plausible assumption about them."
    yield Finding("medium" if is_large else "low", "rejects", "", message, action, "rejects")


def review_findings(dossier: "Dossier") -> Findings:
    found: list[Finding] = []
    for check in _crosscheck, _repeated, _not_validated, _shared, _edited:
        found += check(dossier)
    found += card_findings(dossier.card, dossier.thresholds)
    for check in _incumbent, _held_out, _groups, _rejects, _without_target:
        found += check(dossier)
    return Findings.ranked(found)
