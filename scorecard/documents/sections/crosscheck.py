"""The fit beside that of statsmodels, and how the descent went."""

from collections.abc import Iterator

import pandas as pd

from scorecard.card.card import Card
from scorecard.documents.charts.training import gradient_curve, loss_curve
from scorecard.documents.columns import decimals, with_sign, words
from scorecard.documents.elements import Beside, Element, Heading, Paragraph, Span, Table, column
from scorecard.documents.sections.verdicts import verdict
from scorecard.review.crosscheck.agreement import Crosscheck, term_words
from scorecard.review.findings.conclusions import crosscheck_conclusion
from scorecard.text import counted, p_value, precise, tiny


def _term_names(card: Card, table: pd.DataFrame) -> Iterator[str]:
    for term, row in table.to_dict("index").items():
        differs = pd.notna(row["coef_statsmodels"]) and not row["agrees"]
        remark = row["note"] or ("differs" if differs else "")
        name = term_words(card, str(term))
        yield f"{name} ({remark})" if remark else name


def _agreement(card: Card, result: Crosscheck) -> Iterator[Element]:
    table = result.table
    yield Paragraph(result.compared)
    columns = [
        words("Term", _term_names(card, table)),
        column("Coefficient", table["coef"], precise),
        column("statsmodels", table["coef_statsmodels"], precise),
        column("Difference", table["coef_difference"], tiny),
        column("Std. error", table["std_error"], precise),
        column("statsmodels", table["std_error_statsmodels"], precise),
        column("Relative difference", table["std_error_difference"], tiny),
        column("Wald p", card.coefficients()["p_wald"].reindex(table.index), p_value),
    ]
    caption = (
        "These standard errors and the Wald p-value treat the bins as if they had been fixed in advance. "
        "Where they were chosen by looking at the outcomes, both come out too small, even for pure noise. "
        "Rely on the p-values under “What drives the score” and on the odds ratios’ intervals, which allow "
        "for the search."
    )
    yield Table(columns, caption=caption)


def _plain_fit(card: Card, table: pd.DataFrame, shrinkage: str) -> Iterator[Element]:
    yield Heading("Plain maximum likelihood on the same bins")
    yield Paragraph(shrinkage)
    columns = [
        words("Term", _term_names(card, table)),
        column("In the card", table["coef_card"], decimals(3)),
        column("Plain fit", table["coef"], precise),
        column("statsmodels", table["coef_statsmodels"], precise),
        column("Shrinkage", table["shrinkage"], with_sign(3)),
        column("Std. error in the card", table["std_error_card"], decimals(3)),
        column("Plain fit", table["std_error"], precise),
        column("statsmodels", table["std_error_statsmodels"], precise),
    ]
    yield Table(columns, caption="Coefficients, then their standard errors.")


def _convergence(card: Card) -> Iterator[Element]:
    yield Heading("Convergence", "convergence")
    if card.estimates.converged:
        yield Paragraph(
            f"Gradient descent converged in {counted(len(card.estimates.history) - 1, 'step')} of the final "
            "fit. A loss that falls and then levels off is the usual picture. A flat line means that the "
            "descent began close to the best fit. Either way, the gradient should end near zero."
        )
    else:
        yield Paragraph(
            [Span("Gradient descent did not converge", "warning"), ", so no standard error is shown."]
        )
    yield Beside([loss_curve(card), gradient_curve(card)])


def crosscheck(card: Card, result: Crosscheck | None) -> Iterator[Element]:
    yield verdict(crosscheck_conclusion(result))
    if result:
        yield from _agreement(card, result)
    if result and result.plain is not None:
        yield from _plain_fit(card, result.plain, result.shrinkage)
    yield from _convergence(card)
