"""What each bin of a variable does to the log-odds."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.card.tables import count_columns
from scorecard.documents.elements import Element, Heading, Paragraph, Text
from scorecard.documents.profiles import BinRow, VariableProfile, figures_of, profiles
from scorecard.documents.sections.effects import alike_bins, effect_sentences
from scorecard.documents.sections.points import points_words
from scorecard.documents.sections.verdicts import variable_anchor
from scorecard.documents.tables import (
    Column,
    Ladder,
    Mark,
    Table,
    barred,
    bars,
    bounded,
    column,
    dots,
    ranged,
    with_sign,
    words,
)
from scorecard.errors import OptionError, listed, require_choice
from scorecard.review.dossier import Dossier
from scorecard.text import NOTHING, between, p_text, percent, plain, quoted, ratio, signed, whole

_BIN_COLUMNS = ("variable", "bin", "kind", "share", "bad_rate", "woe")
Profiles = Mapping[str, VariableProfile]
_FOREST_ROWS_PER_PAGE = 40
_PREDICTED = "Held-out forecast"


def bins(table: pd.DataFrame) -> Ladder:
    """One variable's bins before any fit: their sizes, bad rates and weights of evidence.

    `table` holds that variable's rows of a table of bins, such as `card.table()`.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.bins(card.table().query("variable == 'Income'"))
    """
    if absent := [name for name in _BIN_COLUMNS if name not in table.columns]:
        raise OptionError(f"The table has no column {listed(absent)}. Pass a table of bins.")
    if len(names := table["variable"].unique()) != 1:
        raise OptionError(
            f"The table holds the bins of {listed(names) or 'nothing'}. Pass one variable's rows."
        )
    seen = table[table["kind"] != "unseen"]
    columns = [
        words(str(names[0]), seen.get("words", seen["bin"])),
        barred("Share of loans", seen["share"], percent, "neutral"),
        barred("Bad rate", seen["bad_rate"], percent, "muted"),
        barred("Weight of evidence (riskier →)", seen["woe"], with_sign(2), None, tick=plain),
    ]
    return Ladder(columns, title=f"{names[0]}: size, bad rate and weight of evidence of each bin")


def _dots(rows: list[BinRow], name: str, zero: float = 0) -> list[Mark]:
    values, lows, highs = (figures_of(rows, name + end) for end in ("", "_low", "_high"))
    return dots(values, lows, highs, zero=zero)


def _along_slope(profile: VariableProfile) -> list[BinRow]:
    """The classes that describe a number. A range has the line's shift at its lowest value."""
    slope, line = profile.feature.slope, profile.bins[0]
    assert slope
    classes = pd.DataFrame(count_columns(*profile.feature.distribution))
    classes = classes.assign(words=slope.classes.words(profile.unit), position=classes.index)
    off_slope = {row.words: row for row in profile.seen[1:]}
    rows = []
    for record in classes[classes["kind"] != "unseen"].to_dict("records"):
        row = BinRow(**{str(name): value for name, value in record.items()})
        if row.kind == "range":
            steps = (max(row.low, slope.lowest) - slope.centre) / profile.step
            row.log_odds = steps * line.log_odds
            ends = np.sort([steps * line.log_odds_low, steps * line.log_odds_high])
            row.log_odds_low, row.log_odds_high = ends
        elif row.words in off_slope:
            row = BinRow(**vars(off_slope[row.words]) | {"position": row.position})
        rows.append(row)
    return rows


def variable_ladder(profile: VariableProfile, held_out: Mapping[str, pd.DataFrame]) -> Ladder:
    """`held_out` has, by sample, the variable's rows of `Validation.bins`. The first is drawn as dots."""
    is_sloped = profile.feature.slope is not None
    rows = _along_slope(profile) if is_sloped else profile.seen
    later = {name: table.iloc[[row.position for row in rows]] for name, table in held_out.items()}
    fitted = figures_of(rows, "bad_rate")
    rates = bars(fitted, tone="neutral")
    for table in list(later.values())[:1]:
        rates += dots(*bounded(table, "bad_rate"), "ink")
    shifts = _dots(rows, "log_odds")
    shift_heading = "Shift at the start of the range" if is_sloped else "Shift in log-odds (riskier →)"
    columns = [
        words("Bin", (row.words for row in rows)),
        barred("Share of loans", figures_of(rows, "share"), percent, "neutral"),
        column("Bad rate in fitting" if later else "Bad rate", fitted, percent, marks=rates),
        *(column(name, table["bad_rate"], percent) for name, table in later.items()),
        column(shift_heading, figures_of(rows, "log_odds"), with_sign(2), marks=shifts, tick=plain),
    ]
    if not is_sloped:
        columns.append(column("Points", figures_of(rows, "points"), signed))
    return Ladder(columns, title=f"{profile.label}: size, bad rate and effect of each bin")


def variable(card: Card, name: str) -> Ladder:
    """The variable `name`: each bin's size, bad rate, shift in log-odds with its 95% interval, and points.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.variable(card, "Income")
    """
    return variable_ladder(profiles(card)[card.feature(name).name], {})


def forest_ladder(shown: Sequence[VariableProfile]) -> Ladder:
    rows: list[BinRow] = []
    cells: list[Text] = []
    headings = []
    for profile in shown:
        compared = [row for row in profile.seen if row.count and not row.reference and not row.sloped]
        against = f", against {quoted(profile.against)}" if compared else ""
        headings.append(len(rows))
        own = [row for row in profile.seen if row.sloped] + compared
        rows += [BinRow(words=profile.label + against), *own]
        cells += [
            "",
            *(ranged(row.odds_ratio, row.odds_ratio_low, row.odds_ratio_high, ratio) for row in own),
        ]
    ratios = _dots(rows, "odds_ratio", zero=1)
    columns = [
        words("Bin", (row.words for row in rows)),
        Column(
            "Odds ratio, with 95% interval (riskier →)", cells, marks=ratios, zero=1, log=True, tick=plain
        ),
    ]
    return Ladder(columns, title="Odds ratios against each variable’s reference", strong=headings)


def forest(card: Card, variables: Sequence[str] | None = None) -> Ladder:
    """Every bin's odds ratio against its variable's reference bin, with 95% intervals.

    `variables` names the variables to show; by default, all.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.forest(card, ["Income", "Records"])
    """
    known = profiles(card)
    names = [variables] if isinstance(variables, str) else variables or card.names
    for name in names:
        require_choice("variable", name, known)
    return forest_ladder([known[name] for name in names])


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
        yield Heading(profile.label, " · ".join(asides), listed=True, anchor=variable_anchor(card, name))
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
