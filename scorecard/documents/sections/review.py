"""The model review: a body that leads with what the meeting decides, then the appendix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from scorecard.card.card import Card
from scorecard.documents.calculator import calculator_data
from scorecard.documents.elements import Element, Heading, Live, Section
from scorecard.documents.profiles import profiles
from scorecard.documents.sections import (
    comparison,
    cutoffs,
    drift,
    fairness,
    points,
    record,
    rejects,
    selection,
    summary,
    training,
    validation,
    variables,
)
from scorecard.documents.sections.glossary import glossary
from scorecard.documents.sections.verdicts import About, variable_anchor
from scorecard.documents.sections.vintages import vintage_sections
from scorecard.population.vintages import Vintages
from scorecard.review.dossier import Dossier
from scorecard.review.findings.records import Finding

BODY = {
    "summary": "Verdict",
    "population": "The population",
    "validation": "How well it predicts",
    "incumbent": "Against the score in use",
    "cutoff": "Choosing a cut-off",
    "policy": "What the policy decides",
    "grades": "Rating grades",
    "drivers": "What drives the score",
    "variables": "Each variable",
    "points": "The points table",
    "calculator": "What if?",
    "fairness": "Groups of applicants",
    "rejects": "Rejected applicants",
    "limitations": "Assumptions and limitations",
    "plan": "Monitoring plan",
    "governance": "Purpose and oversight",
    "sign-off": "Sign-off",
}
APPENDIX = {
    "data": "Data and its quality",
    "vintages": "The outcome window",
    "selection": "The long list",
    "stability": "Stability",
    "sensitivity": "Sensitivity",
    "reject-points": "Other assumptions on rejects",
    "gains": "Gains and lift",
    "bins": "Bins and odds ratios",
    "example": "From log-odds to points: a worked example",
    "reasons": "Reasons given to applicants",
    "crosscheck": "Checks of the fit",
    "record": "The record",
}


def _anchors(parts: Mapping[str, Sequence[Element]]) -> set[str]:
    inner = {element.anchor for elements in parts.values() for element in elements}
    return {"summary"} | inner | {key for key, elements in parts.items() if elements}


def _evidence(card: Card, anchors: set[str], finding: Finding) -> str:
    """A finding on one variable's bins leads to that variable. One without evidence here, to the record."""
    if finding.section == "variables" and finding.variable in card.names:
        return variable_anchor(card, finding.variable)
    return finding.section if finding.section in anchors else "record"


def _vintages(result: Vintages) -> Iterator[Element]:
    for index, section in enumerate(vintage_sections(result)):
        if index:
            yield Heading(section.heading)
        yield from section.elements


def review_sections(
    dossier: Dossier, about: About, written: Mapping[str, Sequence[Element]], vintages: Vintages | None
) -> list[Section]:
    """Those that have something to show. `written` is the analyst's text on the topics of governance."""
    card, headline = dossier.card, dossier.headline
    shown = profiles(card)
    made: dict[str, Iterable[Element]] = {
        "population": summary.population(dossier),
        "validation": validation.validation(dossier),
        "incumbent": comparison.incumbent(dossier.incumbent) if dossier.incumbent else [],
        "cutoff": cutoffs.cutoff(dossier, dossier.cutoffs) if dossier.cutoffs else [],
        "policy": cutoffs.policy(dossier.policy) if dossier.policy else [],
        "grades": validation.grades(dossier),
        "points": points.points(card, shown),
        "fairness": fairness.fairness(dossier, dossier.fairness) if dossier.fairness else [],
        "rejects": rejects.rejects(card, dossier.rejects) if dossier.rejects else [],
        "limitations": record.limitations(dossier),
        "plan": record.monitoring_plan(dossier),
        "governance": record.governance(about, written),
        "sign-off": record.sign_off(card),
        "data": [*selection.data_quality(card, dossier.quality), *selection.card_notes(card)],
        "vintages": _vintages(vintages) if vintages else [],
        "selection": selection.long_list(card),
        "stability": drift.stability(dossier),
        "sensitivity": selection.sensitivity(card, dossier.sensitivity),
        "reject-points": rejects.reject_points(card, dossier.rejects) if dossier.rejects else [],
        "gains": validation.gains(dossier.headline_name, headline) if headline else [],
        "reasons": points.reasons(card),
        "crosscheck": training.crosscheck(card, dossier.crosscheck),
        "record": record.record(card, about),
    }
    if card.features:
        made |= {
            "drivers": [*selection.drivers(dossier), *selection.smaller_cards(dossier.sizes)],
            "variables": variables.variables(dossier, shown),
            "calculator": [Live("review/calculator.html", {"calculator": calculator_data(card)})],
            "bins": variables.bin_details(dossier, shown),
            "example": points.worked_example(card, shown),
        }
    parts = {key: list(elements) for key, elements in made.items()}
    parts["summary"] = list(summary.summary(dossier, about, partial(_evidence, card, _anchors(parts))))
    # Grades are for the meeting only if they are the card's own master scale.
    appendix = set(APPENDIX) if card.grades else {*APPENDIX, "grades"}
    sections = [
        Section(key, heading, parts[key], appendix=key in appendix)
        for key, heading in (BODY | APPENDIX).items()
        if parts.get(key)
    ]
    return [*sorted(sections, key=lambda section: section.appendix), glossary("review")]
