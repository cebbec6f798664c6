"""Which variables the card holds, and what each does."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from scorecard.card.card import Card
from scorecard.documents.charts import performance
from scorecard.documents.charts.effects import forest_ladder, variable_ladder
from scorecard.documents.columns import decimals, words
from scorecard.documents.elements import Beside, Column, Element, Heading, Items, Paragraph, Table, column
from scorecard.documents.profiles import BinRow, VariableProfile
from scorecard.documents.sections.effects import alike_bins, effect_sentences
from scorecard.documents.sections.points import points_words
from scorecard.documents.sections.verdicts import variable_anchor
from scorecard.review.dossier import Dossier
from scorecard.review.findings.card_checks import information
from scorecard.review.sizes import Sizes
from scorecard.text import (
    NOTHING,
    between,
    counted,
    fixed,
    gini,
    joined,
    p_text,
    p_value,
    percent,
    plain,
    quoted,
    ratio,
    signed,
    whole,
)

Profiles = Mapping[str, VariableProfile]
_FOREST_ROWS_PER_PAGE = 40
_PREDICTED = "Held-out forecast"


def drivers(dossier: Dossier) -> Iterator[Element]:
    card = dossier.card
    yield Paragraph(
        "The card adds up one effect for each variable. The p-value is the chance that a useless variable "
        "would look this good. It allows for the search for bins, which makes the usual test far too easy to "
        "pass."
    )
    table = card.variables().loc[card.names]
    overlaps = {each.name: joined([card.label(name) for name in each.overlaps]) for each in card.candidates}
    columns = [
        words("Variable", table["label"]),
        column("p-value", table["p_value"], p_value),
        column("Typical shift in log-odds", table["influence"], fixed),
        column("Information value", table["iv"], decimals(3)),
        column("Part of the card’s information", information(card), decimals(3)),
        column("Overlap (VIF)", table["vif"], decimals(1)),
    ]
    if any(overlaps[name] for name in card.names):
        columns.append(words("Overlaps most with", (overlaps[name] for name in card.names)))
    caption = "The information value is the variable’s alone. Its part in the card allows for the others."
    yield Table(columns, caption=caption, anchor="collinearity")


def sizes(result: Sizes | None) -> Iterator[Element]:
    if result is None or len(result.table) < 2:
        return
    table = result.table
    yield Heading("Would a smaller card do?", "sizes")
    columns = [
        column("Variables", table["variables"], lambda count: plain(round(count, 1))),
        column("Bins", table["bins"], whole),
        column("Gini", table["gini"], gini),
    ]
    yield Beside([performance.sizes(result), Table(columns, caption=" ".join(result.notes))])


def _held_out_bins(dossier: Dossier) -> dict[str, pd.DataFrame]:
    """By the heading of their column, the headline sample first."""
    names = sorted(dossier.drift, key=lambda name: name != dossier.headline_name)
    if names:
        is_alone = names == [dossier.headline_name] and dossier.validations[names[0]].held_out
        headings = ["Held out"] if is_alone else [f"In {name}" for name in names]
        return {heading: dossier.validations[name].bins for heading, name in zip(headings, names)}
    if dossier.headline is None:
        return {}
    # Cross-validation's loans are the fitted ones, so only its predictions are news.
    bins = dossier.headline.bins
    return {_PREDICTED: bins.assign(bad_rate=bins["probability"], bad_rate_low=math.nan)}


def _variable_notes(card: Card, profile: VariableProfile) -> Iterator[str]:
    if profile.feature.slope:
        yield f"This number enters as a straight line through {profile.against}."
    for edit in card.recipe.edits:
        if edit.variable == profile.feature.name:
            yield f"Edited by hand: {edit.change} ({edit.reason or 'no reason given'})."


def variables(dossier: Dossier, shown: Profiles) -> Iterator[Element]:
    card, held_out = dossier.card, _held_out_bins(dossier)
    sentences = [
        "Each chart shows how many loans fall in each bin, how many of them went bad, and how far the bin "
        "shifts the log-odds with the other variables held equal. Lines and brackets are 95% intervals."
    ]
    if _PREDICTED in held_out:
        sentences.append(
            "Without a test sample, the held-out loans are fitted ones that were set aside in turn. Their "
            "bad rates cannot confirm the bins, but their predicted rates come from cards rebuilt without "
            "them. The ring on the bar of each bad rate is that prediction."
        )
        if card.recipe.reject_odds:
            sentences.append("It includes what was assumed of the rejects, which the observed rates do not.")
    elif held_out:
        sample = quoted(min(dossier.drift, key=lambda name: name != dossier.headline_name))
        sentences.append(
            f"On the bar of each fitted bad rate, the dot is the bad rate in the sample {sample}."
        )
    if card.target.weights:
        sentences.append("Shares and rates are weighted.")
    yield Paragraph(" ".join(sentences))
    candidates = {candidate.name: candidate for candidate in card.candidates}
    for name, profile in shown.items():
        asides = [] if profile.label == name else [name]
        if (tested := candidates[name].p_value) is not None:
            asides.append(p_text(tested))
        yield Heading(profile.label, variable_anchor(card, name), " · ".join(asides), listed=True)
        yield Paragraph(effect_sentences(profile))
        yield variable_ladder(
            profile, {key: bins[bins["variable"] == name] for key, bins in held_out.items()}
        )
        if notes := " ".join(_variable_notes(card, profile)):
            yield Paragraph(notes, "note")


def _bounds(row: BinRow, profile: VariableProfile) -> str:
    if row.reference:
        return "reference"
    if row.position in profile.feature.fixed:
        return "set by judgement"
    return between(row.odds_ratio_low, row.odds_ratio_high, ratio) if row.count else "not seen in fitting"


def _bin_notes(profile: VariableProfile, alike: Sequence[str]) -> Iterator[str]:
    if len(alike) > 2:
        yield f"The data cannot tell {len(alike)} pairs of neighbours apart, so read the trend."
    elif alike:
        yield f"Neighbours that the data cannot tell apart: {'; '.join(alike)}."
    if any(row.smoothed for row in profile.bins):
        yield "† This bin has no good or no bad loans, so its WoE is smoothed."
    estimated = [row for row in profile.seen if row.count and row.position not in profile.feature.fixed]
    if any(math.isnan(row.log_odds_low) for row in estimated):
        yield (
            "Some intervals are missing: the fit gives no valid error for a bin that predicts its loans "
            "perfectly or repeats another, or where it did not converge."
        )


def _bin_table(
    card: Card, profile: VariableProfile, held_out: Mapping[str, pd.DataFrame], caption: str
) -> Table:
    rows = profile.bins
    rates = [Column("Bad rate", [percent(row.bad_rate) for row in rows])]
    for heading, bins in {} if profile.feature.slope else held_out.items():
        own = bins.loc[bins["variable"] == profile.feature.name, "bad_rate"]
        rates.append(column(heading, own.iloc[[row.position for row in rows]], percent))
    columns = [
        words(profile.label, (f"{row.words} †" if row.smoothed else row.words for row in rows)),
        Column("Loans", [whole(row.count) for row in rows]),
        Column("Bad", [whole(row.bads) for row in rows]),
        *rates,
        Column("WoE", [signed(row.woe, 2) if row.count and not row.sloped else NOTHING for row in rows]),
        Column("Odds ratio", [ratio(row.odds_ratio) if row.count else NOTHING for row in rows]),
        Column("95% interval", [_bounds(row, profile) for row in rows]),
        Column("Points", [points_words(card, profile, row) for row in rows]),
    ]
    return Table(columns, caption=caption, strong=[at for at, row in enumerate(rows) if row.reference])


def _forests(shown: Profiles) -> list[list[VariableProfile]]:
    """Groups of variables whose forest plots each fit on a printed page."""
    pages: list[list[VariableProfile]] = []
    for profile in shown.values():
        if not pages or sum(len(each.seen) for each in (*pages[-1], profile)) > _FOREST_ROWS_PER_PAGE:
            pages.append([])
        pages[-1].append(profile)
    return pages


def bin_details(dossier: Dossier, shown: Profiles) -> Iterator[Element]:
    card, held_out = dossier.card, _held_out_bins(dossier)
    alike = alike_bins(dict(shown), card.neighbours())
    for name, profile in shown.items():
        yield _bin_table(card, profile, held_out, " ".join(_bin_notes(profile, alike[name])))
    yield Heading("The odds ratios side by side")
    yield Paragraph(
        "Right of 1 is riskier than the variable’s reference, and left is safer. A line that crosses 1 may "
        "be chance."
    )
    yield from map(forest_ladder, _forests(shown))


def long_list(card: Card) -> Iterator[Element]:
    table = card.variables().sort_values("kept", ascending=False, kind="stable")
    fates = [
        "In the card" if kept else reason[:1].upper() + reason[1:]
        for kept, reason in zip(table["kept"], table["reason"])
    ]
    yield Paragraph(f"Of {counted(len(table), 'candidate')}, the card holds {len(card.features)}.")
    yield Table(
        [
            words("Candidate", table["label"]),
            column("Information value", table["iv"], decimals(3)),
            column("p-value", table["p_value"], p_value),
            words("In the card, or why not", fates),
        ]
    )
    path = card.path()
    if len(path):
        yield Heading("The order of selection")
        columns = [
            words("Variable", (f"{step}. {card.label(name)}" for step, name in path["variable"].items())),
            column("Evidence added (χ²)", path["gain"], lambda gain: fixed(gain, 1)),
            column("Evidence so far", path["cumulative_share"], lambda share: percent(share, 0)),
        ]
        caption = (
            "The variables added best first, and what each tells beyond those before it. These figures take "
            "the bins as given, so they rank the variables and do not test them."
        )
        yield Table(columns, caption=caption)


def card_notes(card: Card) -> Iterator[Element]:
    if card.notes:
        yield Heading("Notes from the fit", "notes")
        yield Items(card.notes)
