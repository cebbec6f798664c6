"""The page that explains one applicant's score."""

from collections.abc import Iterator

import numpy as np

from scorecard.decisions.applicant import DECIDED, Applicant
from scorecard.documents.elements import (
    Beside,
    Element,
    Heading,
    Items,
    KeyFigure,
    KeyFigures,
    Paragraph,
    Section,
    Span,
    Text,
)
from scorecard.documents.sections.record import fingerprints
from scorecard.documents.tables import Column, Ladder, Table, bars, dots, words
from scorecard.text import between, counted, fixed, percent, plain, quoted, signed, whole

_BASELINES = {"average": "all applicants", "cutoff": "those at the cut-off"}


def _odds(log_odds: float) -> str:
    return fixed(np.exp(log_odds), 3) if log_odds < np.log(1e4) else ">10,000"


def waterfall(applicant: Applicant, most: int = 16) -> Ladder:
    """From the portfolio's log-odds to those of a result of `sc.applicant`.

    Beyond the `most` largest, the variables' effects share a row.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.waterfall(sc.applicant(card, loans.iloc[0]))
    """
    base = applicant.waterfall.iloc[0]
    effects = applicant.waterfall[1:].sort_values("log_odds", key=abs, ascending=False, kind="stable")
    labels = [applicant.card.label(name) for name in effects["variable"][:most]]
    shifts = effects["log_odds"].to_numpy(float)
    points = effects["points"].to_numpy(float)
    if len(effects) > most:
        labels.append(f"{len(effects) - most} more")
        shifts = np.append(shifts[:most], shifts[most:].sum())
        points = np.append(points[:most], points[most:].sum())
    levels = base["log_odds"] + np.append(0, np.cumsum(shifts))
    first, last = levels[0], levels[-1]
    steps = bars(np.r_[np.nan, levels[1:], np.nan], np.r_[np.nan, levels[:-1], np.nan])
    totals = np.r_[first, shifts * np.nan, last]
    columns = [
        words("Variable", ["Starting point", *labels, "This applicant"]),
        Column(
            "Log-odds of going bad (riskier →)",
            [fixed(first), *(signed(shift, 2) for shift in shifts), fixed(last)],
            marks=steps + dots(totals, totals, totals, "ink"),
            zero=first,
            tick=plain,
        ),
        Column("Odds", [_odds(first), *(f"× {_odds(shift)}" for shift in shifts), _odds(last)]),
        Column("Points", [whole(base["points"]), *map(signed, points), whole(applicant.score)]),
    ]
    return Ladder(columns, title="From the portfolio to this applicant", strong=(0, len(labels) + 1))


def _key_figures(result: Applicant) -> KeyFigures:
    interval = between(result.probability_low, result.probability_high, percent)
    figures = [
        KeyFigure("Score", whole(result.score), "higher is safer"),
        KeyFigure("Probability of going bad", percent(result.probability), f"95% interval {interval}"),
    ]
    if result.grade:
        figures.append(KeyFigure("Grade", result.grade))
    if result.decision and result.cutoff is not None:
        margin = result.score - result.cutoff
        standing = f"{counted(abs(margin), 'point')} {'below' if margin < 0 else 'above'}" if margin else "at"
        note = f"{'by a rule; ' if result.rules else ''}{standing} the cut-off of {result.cutoff}"
        figures.append(KeyFigure("Decision", DECIDED[result.decision], note))
    return KeyFigures(figures)


def _reasons(result: Applicant) -> Iterator[Element]:
    yield Heading("Weakest points" if result.approved else "Main reasons")
    if result.reasons.empty:
        yield Paragraph("No variable scores a point or more below the average of all applicants.")
        return
    tables = []
    for method, reasons in result.reasons.groupby("method", sort=False):
        ranked = [f"{rank}. {text}" for rank, text in zip(reasons["rank"], reasons["reason"])]
        shortfalls = [fixed(shortfall, 1) for shortfall in reasons["shortfall"]]
        tables.append(
            Table([Column(f"Against {_BASELINES[str(method)]}", ranked), Column("Points short", shortfalls)])
        )
    yield Beside(tables)


def _remedy(result: Applicant) -> Iterator[Element]:
    if result.approved is not False or result.rules:
        return
    yield Heading("What would reach the cut-off")
    yield Paragraph(result.remedy_text)
    items: list[Text] = [
        [
            f"{result.card.label(change['variable'])}: from {change['from']} to ",
            Span(quoted(change["to"])),
            Span(f" earns {counted(change['points_gain'], 'point')}", "aside"),
        ]
        for change in result.changes.to_dict("records")
    ]
    if items:
        yield Items(items)


def _values(result: Applicant) -> Beside:
    """In two halves, so that a card of the default size prints on one sheet."""
    steps = result.waterfall[1:].sort_values("log_odds", key=abs, ascending=False, kind="stable")
    read: list[Text] = [
        [
            f"{result.card.label(name)}: ",
            Span(value or "missing"),
            Span(f" ({words})" if (value or "missing") not in (words, words.split(" (")[0]) else "", "aside"),
        ]
        for name, value, words in zip(steps["variable"], steps["value"], steps["words"])
    ]
    read.insert(0, "Base points")
    points = [whole(result.card.base_points), *map(signed, steps["points"])]
    middle = (len(read) + 1) // 2
    halves = [half for half in (slice(middle), slice(middle, None)) if read[half]]
    return Beside(
        [Table([Column("Value and bin", read[half]), Column("Points", points[half])]) for half in halves]
    )


def applicant_sections(result: Applicant) -> list[Section]:
    card = result.card
    elements: list[Element] = [
        Paragraph(["Applicant: ", Span(result.who or "not named")], "lead"),
        _key_figures(result),
        *(Paragraph(sentence, "verdict", "high") for sentence in [*result.cautions, *result.rule_sentences]),
        *_reasons(result),
        *_remedy(result),
        Heading("From the portfolio to this applicant"),
        waterfall(result),
        Heading("What the card read"),
        _values(result),
        Paragraph(
            f"{fingerprints(card).capitalize()}. A loan is bad if {card.target.bad_words}. The effects are "
            "associations among past loans, not causes. This page holds the applicant’s own data.",
            "note",
        ),
    ]
    return [Section("applicant", "", elements)]
