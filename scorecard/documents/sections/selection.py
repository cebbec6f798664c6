"""Which variables the card holds, how much each matters, and what became of the other candidates."""

from collections.abc import Iterator

from scorecard.card.card import Card
from scorecard.documents.elements import Beside, Element, Heading, Items, Paragraph
from scorecard.documents.plots import Axis, Line, Plot
from scorecard.documents.tables import Ladder, Table, barred, column, decimals, with_sign, words
from scorecard.review.dossier import Dossier
from scorecard.review.findings.card_checks import information
from scorecard.review.quality import Quality
from scorecard.review.sensitivity import Sensitivity
from scorecard.review.sizes import Sizes
from scorecard.text import counted, fixed, gini, joined, p_value, percent, plain, signed, whole


def influence(card: Card, most: int = 20) -> Ladder:
    """The `most` variables that move the log-odds furthest, by the standard deviation of their shifts.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad")
    >>> figure = sc.charts.influence(card)
    """
    features = sorted(card.features, key=lambda feature: -feature.influence)[:most]
    shifts = [feature.influence for feature in features]
    columns = [
        words("Variable", (card.label(feature.name) for feature in features)),
        barred("Typical shift in log-odds, up or down", shifts, fixed, "safe", tick=plain),
    ]
    return Ladder(columns, title="How far each variable moves the risk")


def sizes(result: Sizes) -> Plot:
    """For a result of `sc.sizes`: held-out Gini, with its 95% interval, against the number of bins.

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> figure = sc.charts.sizes(sc.sizes(card, loans))
    """
    table = result.table
    line = Line(table["bins"], table["gini"], style="marked", low=table["gini_low"], high=table["gini_high"])
    return Plot(
        Axis("Bins in the card", plain, low=0, whole=True),
        Axis(f"Gini of ever smaller cards ({result.sample})", plain),
        [line],
        description="Gini on held-out loans against the number of bins",
        caption="Where the curve is flat, more bins add little.",
    )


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


def smaller_cards(result: Sizes | None) -> Iterator[Element]:
    if result is None or len(result.table) < 2:
        return
    table = result.table
    yield Heading("Would a smaller card do?", anchor="sizes")
    columns = [
        column("Variables", table["variables"], lambda count: plain(round(count, 1))),
        column("Bins", table["bins"], whole),
        column("Gini", table["gini"], gini),
    ]
    yield Beside([sizes(result), Table(columns, caption=" ".join(result.notes))])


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
        yield Heading("Notes from the fit", anchor="notes")
        yield Items(card.notes)


def data_quality(card: Card, quality: Quality) -> Iterator[Element]:
    table = quality.table.sort_values("in_card", ascending=False, kind="stable")
    yield Paragraph(" ".join(quality.sentences))
    columns = [
        words("Variable", map(card.label, table["variable"])),
        column("In the card", table["in_card"], lambda is_kept: "yes" if is_kept else "no"),
        column("Missing", table["missing"], percent),
        words("Values", table["values"]),
    ]
    if table["coded"].any():
        coded = [
            f"{codes} ({percent(share)})" if share else ""
            for codes, share in zip(table["codes"], table["coded"])
        ]
        columns.append(words("Special codes", coded))
    yield Table(columns)


def sensitivity(card: Card, result: Sensitivity) -> Iterator[Element]:
    if result.table.empty:
        return
    table = result.table
    illustration = ", which is an illustration," if result.cutoff_assumed else ""
    yield Paragraph(
        "What happens if one variable goes missing or shifts for every applicant, with all else as it is. "
        f"Today the cut-off of {result.cutoff}{illustration} approves {percent(result.approval_rate)} "
        "of the rows given."
    )
    scenarios = (f"{card.label(name)}: {change}" for name, change in zip(table["variable"], table["change"]))
    yield Table(
        [
            words("Scenario", scenarios),
            column("Change in mean score", table["score_change"], with_sign(1)),
            column(
                "Change in approval rate",
                table["approval_change"],
                lambda share: f"{signed(100 * share, 1)} pp",
            ),
            column("Decisions that change", table["decisions_changed"], percent),
        ],
        caption="A change in the approval rate is in percentage points (pp).",
    )
