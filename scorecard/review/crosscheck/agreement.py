"""The card's estimates beside statsmodels', and beside those that no shrinkage has touched."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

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
from scorecard.text import counted, fixed, lines, percent, quoted, shown, whole

if TYPE_CHECKING:
    from scorecard.review.crosscheck.fits import Plain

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
    card: Card, ours: tuple[Floats, Floats], theirs: tuple[Floats, Floats], unit: Floats, notes: list[str]
) -> pd.DataFrame:
    """Each side is the coefficients and their covariance. A term with a note has no error to compare."""
    (coef, covariance), (their_coef, their_covariance) = ours, theirs
    is_sound = np.array(notes) == ""
    errors, their_errors = (
        np.where(is_sound, np.sqrt(np.abs(np.diag(matrix))), np.nan)
        for matrix in (covariance, their_covariance)
    )
    relative = ratio(errors, their_errors) - 1
    apart = ratio(np.abs(covariance - their_covariance), np.outer(their_errors, their_errors))
    errors_agree = (np.abs(relative) <= ERROR_TOLERANCE) & (apart[:, is_sound] <= 2 * ERROR_TOLERANCE).all(
        axis=1
    )
    columns = {
        "coef": coef,
        "coef_statsmodels": their_coef,
        "coef_difference": coef - their_coef,
        "std_error": errors,
        "std_error_statsmodels": their_errors,
        "std_error_difference": relative,
        "agrees": _coef_agree(coef, their_coef, unit) & (errors_agree | ~is_sound),
        "note": notes,
    }
    return pd.DataFrame(columns, index=pd.Index(card.terms, name="term"))


def _card_table(card: Card, theirs: tuple[Floats, Floats], unit: Floats) -> pd.DataFrame:
    notes = dict.fromkeys(card.unsound_terms, "not converged")
    notes |= dict.fromkeys(card.estimates.separated, "separated")
    notes |= dict.fromkeys(card.estimates.collinear, "collinear")
    notes |= {
        term: "set" for each in card.features for term in each.terms[len(each.terms) - len(each.fixed) :]
    }
    ours = np.array(card.estimates.coef), card.estimates.covariance_matrix
    return _side_by_side(card, ours, theirs, unit, [notes.get(term, "") for term in card.terms])


def _plain_table(card: Card, plain: "Plain", unit: Floats, own: pd.DataFrame) -> pd.DataFrame:
    table = _side_by_side(card, plain.ours, plain.theirs, unit, plain.notes)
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


def _solver_words(in_one_call: bool) -> str:
    if in_one_call:
        return "statsmodels' Logit.fit"
    return "statsmodels' Newton solver, with its Logit model's score summed over blocks,"


def term_words(card: Card, term: str) -> str:
    """A term as a reader would say it: its variable's label, and its bin in words."""
    feature = next((each for each in card.features if term in each.terms), None)
    if feature is None:
        return term
    if term == feature.name:
        return card.label(term)
    label = term.removeprefix(f"{feature.name}: ")
    return f"{card.label(feature.name)}: {label_words(card, feature.name, label)}"


def _shrinkage_words(card: Card, table: pd.DataFrame, plain: "Plain") -> str:
    start = "from zero" if plain.from_zero else "from our estimates"
    sentences = [
        f"The same bins were fitted without {' or '.join(_departures(card))}, by this package and by "
        f"{_solver_words(plain.in_one_call)} {start}."
    ]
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


def _compared(card: Card, rows: float, in_one_call: bool) -> str:
    odds, unsound = card.recipe.reject_odds, card.unsound_terms
    additions = {
        "Each row counts by its frequency.": card.target.frequency,
        "Each row counts by its sampling weight.": card.target.weights,
        "The card's own ridge penalty was added, with its size and its centre taken as given.": _is_shrunk(
            card
        ),
        "Points that were set by judgement were held.": any(feature.fixed for feature in card.features),
        "Firth's term was added to the score.": card.recipe.firth,
        f"The rejects' outcomes were inferred anew from statsmodels' own fit to the known ones, at "
        f"{odds or 0:g} times the odds. They count in no error.": card.estimates.known_coef,
        f"No error was compared for {listed(unsound, 20)}.": unsound,
        "The intercept is that before recalibration.": card.recalibration,
    }
    return " ".join(
        [
            f"Starting from zero effects, {_solver_words(in_one_call)} refitted the card's design on "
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


def _differing(table: pd.DataFrame) -> str:
    return listed(table.index[~table["agrees"]])


def crosscheck_sample(sample: Sample) -> Crosscheck:
    """`crosscheck` on rows that are already read."""
    card, problems = sample.card, inconsistencies(sample.card)
    if reason := _other_rows(sample):
        unknown = np.full((len(card.terms),) * 2, np.nan)
        table = _card_table(card, (unknown[0], unknown), np.ones(len(unknown)))
        status: Literal["disagrees", "other_rows"] = "disagrees" if problems else "other_rows"
        return Crosscheck(status, table, "statsmodels refitted nothing.", (*problems, reason))
    if changed := sample.altered_variables:
        problems.append(
            f"The counts per bin of {listed(changed)} are not the card's: bins or values changed."
        )
    from scorecard.review.crosscheck.fits import SecondFits  # statsmodels is slow to load

    fits = SecondFits(sample.as_fitted())
    refitted, unit = fits.as_it_is(), fits.design.unit
    table = _card_table(card, refitted.estimated, unit)
    if not table["agrees"].all():
        problems.append(f"statsmodels' estimates differ for {_differing(table)}.")
    known_coef = card.estimates.known_coef
    if known_coef and not _coef_agree(np.array(known_coef), refitted.known_coef, unit).all():
        problems.append(
            "statsmodels' estimates differ for the known outcomes, from which rejects were inferred."
        )

    plain_table, shrinkage = None, ""
    if _departures(card):
        plain = fits.plain()
        plain_table = _plain_table(card, plain, unit, table)
        shrinkage = _shrinkage_words(card, plain_table, plain)
        if not plain_table["agrees"].all():
            problems.append(
                f"statsmodels' maximum-likelihood estimates differ for {_differing(plain_table)}."
            )
    compared = _compared(card, sample.totals.rows[0], refitted.in_one_call)
    return Crosscheck(
        "disagrees" if problems else "agrees", table, compared, tuple(problems), plain_table, shrinkage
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
