"""How groups of applicants fare under a card. These are facts, not legal verdicts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.blocks.arrays import Floats
from scorecard.blocks.tally import Tally
from scorecard.card.card import Card
from scorecard.data.categories import FEWEST_ROWS_TO_NAME
from scorecard.data.frames import Rows
from scorecard.data.names import protected_trait, says_date
from scorecard.data.numbers import GAP_MARKERS
from scorecard.data.outcome import has_column
from scorecard.decisions.cutoffs import stated_cutoff, working_cutoff
from scorecard.errors import OptionError
from scorecard.logistic.inference import Z_95
from scorecard.metrics.calibration import jeffreys_interval, performance
from scorecard.metrics.customers import widened
from scorecard.metrics.risks import ApplicantSums, banded, effective_rows, mean_score, ratio
from scorecard.population.sample import Sample, Scored, per_group
from scorecard.population.segments import Columns, Grouping, column_names, grouping
from scorecard.text import lines, quoted, shown

FEWEST_ROWS_COMPARED = 30
STANDS_IN = 0.4
"""The association with a group from which a variable is said to stand in for it."""
_LEAST_REFERENCE_SHARE = 0.02
_SIZES = ("rows", "count", "effective_rows", "bads")
_SHOWN_FOR_ANY_GROUP = ["column", "group", "words", "rows", "share", "small", "reference"]
_NO_GROUP = [*GAP_MARKERS, "unknown", "not provided", "not stated"]


@dataclass(frozen=True, eq=False, repr=False)
class Fairness:
    """How each group fares under a card, as `fairness` returns it.

    Attributes
    ----------
    cutoff : int
        The lowest approved score.
    cutoff_assumed : bool
        Whether no cut-off was stated, so that the one approving 80% of the fitting sample serves.
    rows_without_target : int
        The applicants without a known outcome, who count in all but the bad rates and Gini.
    table : DataFrame
        A row per `column` and `group` (also in `words`): its `rows`, `share`, `mean_score`, `approval_rate`,
        `bad_rate`, mean `probability` and `gini`, with 95% intervals as `_low` and `_high`. `score_gap` and
        `approval_ratio` are against the `reference` group. A `small` group, of under 30 rows, has no ratio,
        and one of under five has no figures. Under `customer=`, customers count in place of rows.
    gaps : DataFrame
        Each `variable`'s part (`points_gap`) in the `score_gap` of each `column`'s sizeable `group`s.
    proxies : DataFrame
        Each `variable` whose bins tell much about a `column`: the `group` (in words) that they tell best,
        and their `association` with it, from 0.4 to 1.

    Examples
    --------
    >>> rows = sc.demo_data()
    >>> result = sc.fairness(sc.fit(rows, "Status", "bad"), rows, "Marital")
    >>> int(result.table.set_index("group").loc["married", "rows"])
    3241
    """

    cutoff: int
    cutoff_assumed: bool
    rows_without_target: int
    table: pd.DataFrame
    gaps: pd.DataFrame
    proxies: pd.DataFrame

    @property
    def proxy_sentences(self) -> list[str]:
        """A sentence for each row of `proxies`."""
        return [
            f"{variable} may stand in for {column}: its bins tell who is in the group {quoted(group)} "
            f"(association {association:.2f} out of 1)."
            for column, group, variable, association in self.proxies.itertuples(index=False)
        ]

    def __repr__(self) -> str:
        columns = ["column", "group", "rows", "approval_rate", "approval_ratio", "score_gap", "bad_rate"]
        assumed = " (assumed: none was stated)" if self.cutoff_assumed else ""
        return lines(
            f"Groups at the cut-off {self.cutoff}{assumed}",
            *self.proxy_sentences,
            shown(self.table[[*columns, "probability", "gini"]]),
        )


def protected_columns(card: Card, table: Any) -> list[str]:
    """The table's columns of protected groups, whether or not the card uses them."""
    if card.recipe.protected is not None:
        return [name for name in card.recipe.protected if has_column(table, name)]
    names = sorted(set(map(str, table.columns)) - set(card.target.role_columns))
    return [name for name in names if protected_trait(name) and not says_date(name)]


def _record(profile: ApplicantSums, cutoff: int, whole: Tally) -> dict[str, Any]:
    """`log_variance` is that of the approval rate's logarithm."""
    tally = profile.scores.tally
    decisions = widened(banded(profile.scores, [cutoff]), profile.rows_per_customer)
    rate = float(decisions.share[1])
    declined, approved = decisions.square_pairs.sum(axis=0)
    variance = (declined * rate**2 + approved * (1 - rate) ** 2) / decisions.count.sum() ** 2
    rows = rate * (1 - rate) / variance if variance else effective_rows(decisions.summed())[0]
    low, high = jeffreys_interval(rate, rows)
    return {
        "rows": int(tally.rows.sum()),
        "share": tally.count.sum(),
        "mean_score": mean_score(profile.scores),
        "approval_rate": rate,
        "approval_rate_low": low,
        "approval_rate_high": high,
        # Half a row of each decision keeps a group that is approved throughout from looking certain.
        "log_variance": 1 / (rate * rows + 0.5) - 1 / (rows + 1),
        **{name: value for name, value in performance(profile.risks, whole).items() if name not in _SIZES},
    }


def _group_table(groups: Grouping, profiles: dict[int, ApplicantSums], cutoff: int) -> pd.DataFrame:
    """The reference is the most often approved of the sizeable groups, or else the largest."""
    whole = Tally.stacked(*(profile.risks.tally.summed() for profile in profiles.values())).summed()
    words = groups.words
    table = pd.DataFrame(
        {"column": groups.name, "group": groups.labels[code], "words": words[code]}
        | _record(profile, cutoff, whole)
        for code, profile in profiles.items()
    )
    table["share"] /= table["share"].sum()
    people = table["rows"] / [profile.rows_per_customer for profile in profiles.values()]
    table["small"] = people < FEWEST_ROWS_COMPARED

    is_gap = np.equal(list(profiles), groups.binning.missing_index)
    sizeable = ~table["small"] & (table["share"] >= _LEAST_REFERENCE_SHARE) & ~is_gap
    rate, log_variance = table["approval_rate"], table.pop("log_variance")
    reference = int((rate.where(sizeable) if sizeable.any() else table["rows"]).argmax())
    table["reference"] = table.index == reference
    relative = np.where(table["small"], np.nan, ratio(rate, rate[reference]))
    margin = np.where(table["reference"], 1, np.exp(Z_95 * np.sqrt(log_variance + log_variance[reference])))
    table["approval_ratio"] = relative
    table["approval_ratio_low"] = relative / margin
    table["approval_ratio_high"] = np.where(rate > 0, relative * margin, np.nan)
    table["score_gap"] = table["mean_score"] - table["mean_score"][reference]
    figures = table.columns.difference(_SHOWN_FOR_ANY_GROUP)
    table[figures] = table[figures].mask(people < FEWEST_ROWS_TO_NAME, axis=0)
    return table


def _gap_records(card: Card, table: pd.DataFrame, profiles: list[ApplicantSums]) -> list[tuple[Any, ...]]:
    reference = profiles[int(table["reference"].argmax())]
    return [
        (column, group, variable, gap)
        for column, group, is_small, profile in zip(table["column"], table["group"], table["small"], profiles)
        if not is_small
        for variable, gap in zip(card.names, profile.mean_points - reference.mean_points)
    ]


def _association(by_group: list[Tally]) -> Floats:
    """Per group, Cramér's V between being in it and a variable's class, less what chance gives."""
    count = np.array([tally.count for tally in by_group])
    count = count[:, count.sum(axis=0) > 0]
    class_share = count.sum(axis=0) / count.sum()
    group_share = count.sum(axis=1) / count.sum()
    explained = (count / count.sum(axis=0) - group_share[:, None]) ** 2 @ class_share
    by_chance = (len(class_share) - 1) / effective_rows(Tally.stacked(*by_group).summed())[0]
    beyond_chance: Floats = explained / (group_share * (1 - group_share)) - by_chance
    return np.asarray(np.sqrt(beyond_chance.clip(min=0)))


def _proxy_records(card: Card, table: pd.DataFrame, profiles: list[ApplicantSums]) -> list[tuple[Any, ...]]:
    """Gaps are no group here, or every column that is missing with this one would stand in for it."""
    compared = np.flatnonzero(~table["small"] & ~table["words"].str.lower().isin(_NO_GROUP))
    if len(compared) < 2:
        return []
    sizeable = [profiles[group] for group in compared]
    column = table["column"].iloc[0]
    records = []
    for position, variable in enumerate(card.names):
        association = _association(
            [widened(each.classes[position], each.rows_per_customer) for each in sizeable]
        )
        best = int(association.round(9).argmax())
        if association[best] >= STANDS_IN and variable != column:
            records.append((column, table["words"].iloc[compared[best]], variable, float(association[best])))
    return sorted(records, key=lambda record: -record[-1])


def fairness_of_sample(
    sample: Sample, names: list[str], cutoff: float | None, announce: bool = False
) -> Fairness:
    card = sample.card
    sample = sample.with_everyone()
    lowest = working_cutoff(card, cutoff)
    groupings = [grouping(sample, name) for name in names]

    def by_group(scored: Scored, frame: pd.DataFrame) -> tuple[dict[int, ApplicantSums], ...]:
        return tuple(per_group(groups.assign(frame), scored.profile) for groups in groupings)

    found = sample.total(by_group, names, announce)
    tables, gaps, proxies = [], [], []
    for each, by_code in zip(groupings, found):
        profiles = dict(sorted(by_code.items()))
        table = _group_table(each, profiles, lowest)
        tables.append(table)
        gaps += _gap_records(card, table, list(profiles.values()))
        proxies += _proxy_records(card, table, list(profiles.values()))
    return Fairness(
        cutoff=lowest,
        cutoff_assumed=stated_cutoff(card, cutoff) is None,
        rows_without_target=int(tables[0]["rows"].sum() - sample.totals.rows[0]),
        table=pd.concat(tables, ignore_index=True),
        gaps=pd.DataFrame(gaps, columns=["column", "group", "variable", "points_gap"]),
        proxies=pd.DataFrame(proxies, columns=["column", "group", "variable", "association"]),
    )


def fairness(
    card: Card,
    rows: Rows,
    groups: Columns = None,
    cutoff: float | None = None,
    *,
    oversampled: bool | None = None,
) -> Fairness:
    """Approval rates, calibration and Gini for each group, and the variables that stand in for a group.

    Parameters
    ----------
    card : Card
        The card to judge.
    rows : table
        The applicants. They need no target.
    groups : str or list of str, optional
        The columns that hold the groups, which need not be in the card. By default, the protected columns.
        Numbers with many values go into five bands, and categories of under five rows are pooled.
    cutoff : float, optional
        The lowest approved score. By default the card's, or else the one that approves 80% of its sample.
    oversampled : bool, optional
        Whether the rows hold too many bads by design. By default, only the card's own sample may.

    Returns
    -------
    Fairness

    Examples
    --------
    >>> rows = sc.demo_data()
    >>> card = sc.fit(rows, "Status", "bad")
    >>> sc.fairness(card, rows, ["Marital", "Age"], cutoff=520).table["column"].unique().tolist()
    ['Marital', 'Age']
    """
    sample = Sample.of(card, rows, everyone=True, oversampled=oversampled)
    names = protected_columns(card, sample.table) if groups is None else column_names(groups)
    if not names:
        raise OptionError("Name at least one column of groups, such as groups='sex'.")
    return fairness_of_sample(sample, names, cutoff, announce=True)
