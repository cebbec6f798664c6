"""What each cut-off would approve and earn, and what the card's policy decides."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from scorecard.decisions.cutoffs import GAIN, LOSS, Cutoffs
from scorecard.decisions.policy import Policy
from scorecard.documents.charts import performance
from scorecard.documents.columns import barred, words
from scorecard.documents.elements import Beside, Element, Heading, Items, Live, Paragraph, Table, column
from scorecard.documents.scales import plot_extents
from scorecard.review.dossier import Dossier
from scorecard.text import fixed, percent, quoted, whole

_PRINTED_APPROVAL_RATES = (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)


def at_cutoff(cutoffs: Cutoffs, cutoff: int) -> dict[Any, Any]:
    """The table's row that approves the same loans. Its last row approves none."""
    table = cutoffs.table
    position = min(int(table["cutoff"].searchsorted(cutoff)), len(table) - 1)
    return table.iloc[position].to_dict()


def _printed(cutoffs: Cutoffs) -> list[int]:
    table = cutoffs.table
    nearest = [(table["approval_rate"] - rate).abs().argmin() for rate in _PRINTED_APPROVAL_RATES]
    return [int(table["cutoff"].iloc[int(position)]) for position in nearest]


def _table(cutoffs: Cutoffs, proposed: int, proposed_word: str, caption: str) -> Table:
    scores = sorted({*_printed(cutoffs), proposed, cutoffs.best})
    marks = [
        [word for at, word in ((proposed, proposed_word), (cutoffs.best, "highest profit")) if at == score]
        for score in scores
    ]
    names = [f"{score} ({', '.join(own)})" if own else score for score, own in zip(scores, marks)]
    steps = pd.DataFrame([at_cutoff(cutoffs, score) for score in scores])
    columns = [
        words("Cut-off", names),
        column("Approved", steps["approval_rate"], percent),
        column("Bad rate of the approved", steps["bad_rate"], percent),
        column("Bad rate of the declined", steps["declined_bad_rate"], percent),
        column("Profit per applicant", steps["profit_per_applicant"], fixed),
    ]
    strong = [position for position, own in enumerate(marks) if own]
    return Table(columns, caption=caption, strong=strong, anchor="cutoff-table")


def _slider(cutoffs: Cutoffs, proposed: int, proposed_word: str, caption: str) -> Live:
    table = cutoffs.table.rename(columns={"good_amount": "good", "bad_amount": "bad"})
    steps = table[["cutoff", "approval_rate", "bad_rate", "declined_bad_rate", "good", "bad"]]
    across, _ = plot_extents(performance.profit(cutoffs), room=0)
    known = table["approved"] - table["unknown"]
    slider = {
        "steps": steps.astype(object).where(steps.notna(), None).to_dict("records"),
        "applicants": float(known.iloc[0]),
        "lowestKnown": int(table["cutoff"][np.isclose(known, known.iloc[0], rtol=1e-12)].max()),
        "lowest": min(int(table["cutoff"].iloc[0]), proposed),
        "highest": max(int(table["cutoff"].iloc[-1]), proposed),
        "proposed": proposed,
        "proposedWord": proposed_word,
        "printed": _printed(cutoffs),
        "gain": float(cutoffs.gain),
        "loss": float(cutoffs.loss),
        "unit": "" if cutoffs.amount is None else f", as a share of {cutoffs.amount}",
        "caption": caption,
        "plotLow": float(across.low),
        "plotHigh": float(across.high),
    }
    return Live("review/slider.html", {"slider": slider})


def cutoff(dossier: Dossier, cutoffs: Cutoffs) -> Iterator[Element]:
    scores = cutoffs.table["cutoff"]
    sentences = [
        "Applicants who score at or above the cut-off are approved.",
        f"These figures are from {quoted(dossier.headline_name)}.",
    ]
    if dossier.card.rules:
        sentences.append("They are of the score alone, before the decline rules.")
    if cutoffs.table["unknown"].iloc[0]:
        sentences.append(
            "Approval rates count every applicant; bad rates and profit count known outcomes alone."
        )
    else:
        sentences.append(
            "They rest on loans that were granted, and say nothing of applicants declined in the past."
        )
    if not scores.iloc[0] <= dossier.cutoff < scores.iloc[-1]:
        span = f"{scores.iloc[0]} to {scores.iloc[-1] - 1}"
        sentences.append(
            f"The cut-off of {dossier.cutoff} lies outside this sample’s scores, which run from {span}."
        )
    caption = f"Profit counts {cutoffs.terms}."
    if (cutoffs.gain, cutoffs.loss) == (GAIN, LOSS):
        caption += " These amounts are placeholders, not the lender’s own."
    proposed_word = "for illustration" if dossier.cutoff_assumed else "proposed"
    yield Paragraph(" ".join(sentences))
    yield _slider(cutoffs, dossier.cutoff, proposed_word, caption)
    yield Beside([performance.cutoffs(cutoffs), performance.profit(cutoffs)])
    yield _table(cutoffs, dossier.cutoff, proposed_word, caption)


def policy(result: Policy) -> Iterator[Element]:
    decisions, rules = result.decisions, result.rules
    yield Items(result.sentences)
    columns = [
        words("Decision", decisions["decision"].str.capitalize()),
        column("Applicants", decisions["count"], whole),
        barred("Share", decisions["share"], percent, "neutral"),
        column("With a known outcome", decisions["known"], whole),
        column("Bad rate", decisions["bad_rate"], percent),
    ]
    yield Table(columns)
    if len(rules):
        yield Heading("What each rule declines")
        yield Paragraph(" ".join(result.rule_sentences))
        columns = [
            words("Rule", rules["rule"]),
            column("Declines", rules["count"], whole),
            column("Share", rules["share"], percent),
            column("Bad rate", rules["bad_rate"], percent),
            column("Beyond the score", rules["beyond_count"], whole),
            column("Their bad rate", rules["beyond_bad_rate"], percent),
            column("By this rule alone", rules["alone_count"], whole),
        ]
        yield Table(
            columns, caption="“Beyond the score” are those whom the score alone would not have declined."
        )
