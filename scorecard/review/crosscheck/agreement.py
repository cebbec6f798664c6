"""The card's estimates beside statsmodels', and beside those that no shrinkage has touched."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Flags, Floats
from scorecard.card.card import Card
from scorecard.card.wording import label_words
from scorecard.data.frames import Rows
from scorecard.errors import listed
from scorecard.metrics.risks import ratio
from scorecard.population.sample import Sample
from scorecard.review.crosscheck.consistency import inconsistencies
from scorecard.review.crosscheck.design import Estimated
from scorecard.text import counted, fixed, lines, percent, quoted, shown, whole

COEF_TOLERANCE = 1e-7
ERROR_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Crosscheck:
    """What `crosscheck` found.

    Attributes
    ----------
    status : {"agrees", "disagrees", "other_rows"}
        The last means that the rows are not the fitting sample, so nothing was refitted.
    table : pandas.DataFrame
        The fit as it is, by term: `coef`, `coef_statsmodels`, `coef_difference`, `std_error`,
        `std_error_statsmodels`, `std_error_difference` (relative), `agrees` and a `note`.
    compared : str
        Exactly what was compared.
    problems : tuple of str
        A sentence for each fault.
    plain : pandas.DataFrame or None
        The maximum-likelihood fit of the same bins, by this package and by statsmodels, in the columns of
        `table`, with the card's own `coef_card` and `std_error_card` and the `shrinkage`: the card's
        coefficient less this one. None if the card is such a fit itself.
    shrinkage : str
        How the card differs from `plain`, in words.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> sc.crosscheck(sc.fit(loans, "Status", "bad"), loans).status
    'agrees'
    """

    status: Literal["agrees", "disagrees", "other_rows"]
    table: pd.DataFrame
    compared: str
    problems: tuple[str, ...]
    plain: pd.DataFrame | None = None
    shrinkage: str = ""

    @property
    def agrees(self) -> bool:
        """Whether the card was refitted, and nothing differed."""
        return self.status == "agrees"

    def __repr__(self) -> str:
        verdict = {"agrees": "agrees", "disagrees": "DISAGREES", "other_rows": "not possible"}[self.status]
        parts = [f"Cross-check with statsmodels: {verdict}", *self.problems, self.compared]
        if self.status != "other_rows":
            parts.append(shown(self.table, index=True))
        if self.plain is not None:
            columns = ["coef_card", "coef", "coef_statsmodels", "std_error", "std_error_statsmodels", "note"]
            parts += [
                f"\nBy plain maximum likelihood\n{self.shrinkage}",
                shown(self.plain[columns], index=True),
            ]
        return lines(*parts)


def _coef_agree(ours: Floats, theirs: Floats, unit: Floats) -> Flags:
    # An intercept far outside the data magnifies the slopes' rounding, so a large one is judged relatively.
    allowed = COEF_TOLERANCE * np.append(np.fmax(1, abs(theirs[0])), 1 / unit[1:])
    return np.asarray(np.abs(ours - theirs) <= allowed)


def _side_by_side(
    card: Card, ours: Estimated, theirs: Estimated, unit: Floats, notes: list[str]
) -> pd.DataFrame:
    """A term with a note has no error to compare."""
    is_sound = np.array(notes) == ""
    errors, their_errors = (
        np.where(is_sound, np.abs(np.diag(each.covariance)) ** 0.5, np.nan) for each in (ours, theirs)
    )
    relative = ratio(errors, their_errors) - 1
    apart = ratio(np.abs(ours.covariance - theirs.covariance), np.outer(their_errors, their_errors))
    covariances_agree = (apart[:, is_sound] <= 2 * ERROR_TOLERANCE).all(axis=1)
    errors_agree = (np.abs(relative) <= ERROR_TOLERANCE) & covariances_agree
    columns = {
        "coef": ours.coef,
        "coef_statsmodels": theirs.coef,
        "coef_difference": ours.coef - theirs.coef,
        "std_error": errors,
        "std_error_statsmodels": their_errors,
        "std_error_difference": relative,
        "agrees": _coef_agree(ours.coef, theirs.coef, unit) & (errors_agree | ~is_sound),
        "note": notes,
    }
    return pd.DataFrame(columns, index=pd.Index(card.terms, name="term"))


def _card_table(card: Card, theirs: Estimated, unit: Floats) -> pd.DataFrame:
    notes = dict.fromkeys(card.unsound_terms, "not converged")
    notes |= dict.fromkeys(card.estimates.separated, "separated")
    notes |= dict.fromkeys(card.estimates.collinear, "collinear")
    for feature in card.features:
        notes |= dict.fromkeys(feature.terms[len(feature.terms) - len(feature.fixed) :], "set")
    ours = Estimated(np.array(card.estimates.coef), card.estimates.covariance_matrix)
    return _side_by_side(card, ours, theirs, unit, [notes.get(term, "") for term in card.terms])


def _beside_the_card(table: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    # A separated term runs off to infinity, and is only where the descent stopped.
    has_no_estimate = table["note"].isin(["separated", "not converged"])
    table.loc[has_no_estimate, ["coef", "coef_statsmodels", "coef_difference"]] = np.nan
    table.loc[has_no_estimate, "agrees"] = True
    return table.assign(
        coef_card=own["coef"], std_error_card=own["std_error"], shrinkage=own["coef"] - table["coef"]
    )


def _is_shrunk(card: Card) -> bool:
    """Whether any term but those of set points is penalised."""
    free = [
        np.diag(each.penalty)[: len(each.terms) - len(each.fixed)] for each in card.features if each.penalty
    ]
    return any(diagonal.any() for diagonal in free)


def _departures(card: Card) -> list[str]:
    """What sets the card apart from a plain maximum-likelihood fit."""
    causes = {
        "shrinkage": _is_shrunk(card),
        "Firth's term": card.recipe.firth,
        "reject inference": card.estimates.known_coef,
    }
    return [cause for cause, applies in causes.items() if applies]


def term_words(card: Card, term: str) -> str:
    """A term as a reader would say it: its variable's label, and its bin in words."""
    feature = next((each for each in card.features if term in each.terms), None)
    if feature is None:
        return term
    if term == feature.name:
        return card.label(term)
    label = term.removeprefix(f"{feature.name}: ")
    return f"{card.label(feature.name)}: {label_words(card, feature.name, label)}"


def _shrinkage_words(card: Card, table: pd.DataFrame, solver: str) -> str:
    departures = " or ".join(_departures(card))
    sentences = [f"The same bins were fitted without {departures}, by this package and by {solver}."]
    effects = table.iloc[1:].query("note == ''")
    if len(effects):
        moves = (effects["shrinkage"] / effects["std_error"]).abs()
        term = moves.idxmax()
        narrowing = (effects["std_error_card"] / effects["std_error"]).median()
        sentences.append(
            f"The card's coefficients lie a median of {fixed(moves.median())} standard errors from these, "
            f"and its standard errors are {percent(narrowing, 0)} of these. The furthest is "
            f"{quoted(term_words(card, str(term)))}, at {fixed(moves.max())} standard errors."
        )
    if separated := int((table["note"] == "separated").sum()):
        sentences.append(
            f"For want of goods or of bads, this fit has no estimate for {counted(separated, 'term')}."
        )
    return " ".join(sentences)


def _error_words(card: Card) -> str:
    is_penalised = any(feature.penalty for feature in card.features)
    if not (card.target.customer or card.target.weights):
        return "the inverse penalised Hessian" if is_penalised else "the inverse of X'WX"
    sandwich = "the HC0 sandwich"
    if card.target.customer:
        sandwich = f"the sandwich clustered by {card.target.customer}, corrected as under cov_type='cluster'"
    return f"{sandwich}, with the penalty in both its bread and its meat" if is_penalised else sandwich


def _compared(card: Card, rows: float, solver: str) -> str:
    odds, unsound = card.recipe.reject_odds, card.unsound_terms
    is_shrunk = _is_shrunk(card)
    additions = {
        "Each row counts by its frequency.": card.target.frequency,
        "Each row counts by its sampling weight.": card.target.weights,
        "The card's own ridge penalty was added, with its size and its centre taken as given.": is_shrunk,
        "Points that were set by judgement were held.": any(feature.fixed for feature in card.features),
        "Firth's term was added to the score.": card.recipe.firth,
        f"The rejects' outcomes were inferred anew from statsmodels' own fit to the known ones, at "
        f"{odds or 0:g} times the odds. They count in no error.": card.estimates.known_coef,
        f"No error was compared for {listed(unsound, 20)}.": unsound,
        "The intercept is that before recalibration.": card.recalibration,
    }
    return " ".join(
        [
            f"Starting from zero effects, {solver} refitted the card's design on "
            f"{whole(rows)} rows, with the bins taken as given.",
            f"Coefficients must agree to {COEF_TOLERANCE:g} (a slope: per standard deviation), and standard "
            f"errors, from {_error_words(card)}, to {ERROR_TOLERANCE:g} of their size.",
            *(sentence for sentence, applies in additions.items() if applies),
            "The WoE, shifts, points and base were recomputed from the counts and coefficients.",
        ]
    )


def _other_rows(sample: Sample) -> str | None:
    """Why these are not the rows that the card was fitted on, if they are not."""
    card, given = sample.card, sample.totals
    fitting = card.development.counts.tally.summed()
    if not sample.is_fitting_sample:
        return (
            f"These {whole(given.rows[0])} rows are not the fitting sample of {whole(fitting.rows[0])} rows: "
            "their counts per bin differ. Give the rows that the card was fitted on."
        )
    if not np.allclose(given.bad_rate, fitting.bad_rate, rtol=1e-7):
        return f"These rows lack the fitting sample's weights in {card.target.weights!r}. Give them too."
    if card.target.customer and not sample.reader.target.customer:
        return f"These rows lack the fitting sample's customers in {card.target.customer!r}. Give them too."
    rejects = [group.count for group in card.target.waterfall if group.name == "rejected"]
    if card.estimates.known_coef and any(rejects) and not sample.rejected_rows:
        return "These rows lack the rejects that the card was fitted on. Give them too."
    return None


def crosscheck_sample(sample: Sample) -> Crosscheck:
    """`crosscheck` on rows that are already read."""
    card, problems = sample.card, inconsistencies(sample.card)
    if reason := _other_rows(sample):
        unknown = np.full((len(card.terms),) * 2, np.nan)
        table = _card_table(card, Estimated(unknown[0], unknown), np.ones(len(unknown)))
        compared = "statsmodels refitted nothing."
        return Crosscheck("disagrees" if problems else "other_rows", table, compared, (*problems, reason))
    from scorecard.review.crosscheck.fits import SecondFits  # statsmodels is slow to load

    if changed := listed(sample.altered_variables):
        problems.append(f"The counts per bin of {changed} are not the card's: bins or values changed.")
    fits = SecondFits(sample.as_fitted())
    unit = fits.design.unit
    refitted, their_known = fits.as_it_is()
    table = _card_table(card, refitted, unit)
    if differing := listed(table.index[~table["agrees"]]):
        problems.append(f"statsmodels' estimates differ for {differing}.")
    if (known := card.estimates.known_coef) and not _coef_agree(np.array(known), their_known, unit).all():
        problems.append(
            "statsmodels' estimates differ for the known outcomes, from which rejects were inferred."
        )

    plain, shrinkage = None, ""
    if _departures(card):
        ours, theirs, notes = fits.plain()
        plain = _beside_the_card(_side_by_side(card, ours, theirs, unit, notes), table)
        shrinkage = _shrinkage_words(card, plain, theirs.solver)
        if differing := listed(plain.index[~plain["agrees"]]):
            problems.append(f"statsmodels' maximum-likelihood estimates differ for {differing}.")
    compared = _compared(card, sample.totals.rows[0], refitted.solver)
    return Crosscheck(
        "disagrees" if problems else "agrees", table, compared, tuple(problems), plain, shrinkage
    )


def crosscheck(card: Card, rows: Rows) -> Crosscheck:
    """Have statsmodels refit the card's design on its fitting sample, and compare.

    The fit is checked as it is, with its weights, penalty, customers and inferred rejects. Where that is
    not plain maximum likelihood, the same bins are also fitted that way, by both programs. The check shows
    that the card is consistent with its rows; it takes the bins and the penalty as given.

    Parameters
    ----------
    card : Card
        The card to check.
    rows : pandas, Polars, Arrow or Dask table
        The table that it was fitted on.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> check = sc.crosscheck(sc.fit(loans, "Status", "bad"), loans)
    >>> check.agrees, bool(check.plain["agrees"].all())
    (True, True)
    """
    return crosscheck_sample(Sample.of(card, rows))
