"""Each candidate's fate, and the path of selection, as the card records them."""

from collections.abc import Mapping

from scorecard.card.record import Candidate, Step
from scorecard.fitting.fates import NO_GAIN, NOISE, Fate
from scorecard.fitting.models.base import Model
from scorecard.fitting.selection.vetting import Vetted
from scorecard.fitting.survey.surveyor import Survey
from scorecard.fitting.variables.variable import Variable


def _verdict(name: str, survey: Survey, vetted: Vetted, model: Model) -> Fate:
    recipe = survey.recipe
    if name in vetted.checks.kept:
        if overridden := survey.overridden.get(name):
            return Fate(overridden.rule, f"kept on request, although {overridden.reason}")
        is_asked_for = name in recipe.keep
        return Fate("keep", "kept on request") if is_asked_for else Fate("selected", "passed every check")
    fate = vetted.struck_out.get(name) or model.passed_over(name)
    if fate not in (NOISE, NO_GAIN):
        return fate
    # The reason must agree with the p-value beside the final card, which is the one that is printed.
    return NOISE if vetted.p_values[name] > vetted.checks.p_limit else NO_GAIN


def candidate_records(
    survey: Survey,
    variables: Mapping[str, Variable],
    screened_out: Mapping[str, Fate],
    vetted: Vetted,
    model: Model,
) -> list[Candidate]:
    checks = vetted.checks
    inflation = checks.overlap.inflation(checks.kept)
    partners = checks.overlap.partners(checks.kept)
    records = [Candidate(name, *fate) for name, fate in survey.unusable.items()]
    for name, variable in variables.items():
        fate = screened_out.get(name) or _verdict(name, survey, vetted, model)
        records.append(
            Candidate(
                name,
                *fate,
                iv=model.work.offered[name].iv if variable.slope else variable.iv,
                p_value=vetted.p_values[name],
                vif=inflation.get(name),
                overlaps=partners.get(name, ()),
            )
        )
    return records


def selection_steps(vetted: Vetted) -> list[Step]:
    design_effect = vetted.checks.sample.design_effect
    return [Step(name, gain / design_effect) for name, gain in vetted.checks.subset.forward_path()]
