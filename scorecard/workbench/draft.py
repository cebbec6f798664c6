"""Rows and a recipe under revision."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from scorecard.binning.bins import Binning, Code
from scorecard.binning.woe import iv_parts
from scorecard.blocks.tally import Tally
from scorecard.card.card import Card
from scorecard.card.options import Edit, StatedTrend, takes_options
from scorecard.card.recipe import DraftArguments, Recipe, recipe_of_call
from scorecard.card.record import Candidate
from scorecard.card.tables import count_columns
from scorecard.data.categories import category_key, category_text
from scorecard.data.frames import Rows, as_table, find_columns
from scorecard.data.outcome import has_column
from scorecard.errors import OptionError, ScorecardWarning, listed, suggestion, warn
from scorecard.files.atomic import PathLike
from scorecard.fitting.fitter import Fitter
from scorecard.fitting.naming import with_data_names
from scorecard.logistic.loss import sigmoid
from scorecard.population.sample import Sample
from scorecard.population.segments import periods_in
from scorecard.workbench.counting import bin_tallies
from scorecard.workbench.manual import GAPS, Cuts, ManualBins, held_still, stepped_bins, with_entry
from scorecard.workbench.moves import lost_settings, unasked_swaps

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WHOLE_CARD = "(all)"
"""In the record of edits, in the place of a variable."""
PER_BIN_OPTIONS = ("bins", "trend", "join", "reference", "points")


@dataclass(frozen=True, eq=False)
class Draft:
    """Rows and a recipe under revision, from `draft` or `edit`.

    Each edit takes the name of a `variable` and an optional `reason`, a text for the report. It returns a
    new draft whose recipe records it, and adds the variable to `keep`. `fit` makes the card. A bin is named
    by its label, its words, `"missing"`, a code's name, or any value in it.

    Attributes
    ----------
    rows : table
        The fitting sample. Its counts are remembered, so do not change it in place.
    recipe : Recipe
        The options with every edit so far.

    Examples
    --------
    >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
    >>> draft = draft.set_cuts("Seniority", [1, 6], reason="Policy").split("Seniority", 15)
    >>> draft.fit().feature("Seniority").binning.cuts
    [1.0, 6.0, 15.0]
    """

    rows: Rows
    recipe: Recipe
    fitter: Fitter
    # Bins that the analyst has in front of them. A refit after another variable's edit might move them.
    shown: Mapping[str, Binning] = field(default_factory=dict)
    keeps_edited: bool = True
    # The card of this very recipe, if it is at hand.
    fitted: Card | None = None
    # The card that `edit` began with.
    start: Card | None = None

    def fit(self, *, progress: Callable[[str], object] = lambda stage: None, **options: Any) -> Card:
        """Make the card, with `progress` and any `options` as in `sc.fit`.

        Selection runs again for the variables that are not kept. With `variables=`, the other columns stay
        in the card's list of candidates, as left out on request; so do those of the edited card that the rows
        lack. A warning names other variables that edits bring in or drive out, and any recalibration, grades
        or policy of the edited card, which a fit does not make.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> len(draft.fit(max_variables=3).names)
        3
        """
        card = self.fitter.fit(self.recipe.replace(**options), progress)
        if self.start is None:
            return card
        edited = [edit.variable for edit in self.recipe.edits[len(self.start.recipe.edits) :]]
        if not options and (swaps := unasked_swaps(self.start, card, edited)):
            warn(
                f"The refit changed other variables too. {'. '.join(swaps)}. "
                "To prevent that, call fix_card() before the edits."
            )
        if lost := lost_settings(self.start, card):
            warn(
                f"The refit lacks the {lost} of the card that was edited. "
                "Use recalibrate, with_grades or with_cutoff on the new card, in that order."
            )
        absent = [each.name for each in self.start.candidates if not has_column(self.rows, each.name)]
        earlier = (Candidate(name, "excluded", "not among the columns given for an edit") for name in absent)
        return msgspec.structs.replace(card, candidates=(*card.candidates, *earlier))

    def bins(self, variable: str | None = None) -> pd.DataFrame:
        """The bins that `variable` has or would have in the card. Without a name, every candidate's.

        Returns
        -------
        DataFrame
            A row per bin: `variable`, `bin` (its label), `words`, `kind`, `count`, `bads`, `bad_rate`, `woe`,
            `share`, `rows`, the ends `low` and `high`, `smoothed`, and its part of the `iv`.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.bins("Records")["bin"].tolist()
        ['no', 'yes']
        """
        if variable is None:
            names = [candidate.name for candidate in self._card.candidates if candidate.iv is not None]
            return pd.concat(map(self.bins, sorted(names)), ignore_index=True)
        binning = self._binning(variable)
        look = self.fitter.look(self.recipe, binning.name)
        if binning == look.binning:
            return self._count_table(binning, look.tally)
        [(tally, _)] = bin_tallies(self._sample, [binning])
        return self._count_table(binning, tally)

    def fine_classes(self, variable: str) -> pd.DataFrame:
        """The narrow classes of `variable` from which its bins are made.

        Returns
        -------
        DataFrame
            A row per class, with the columns of `bins` and `smooth_bad_rate`: the class's bad rate on a
            smooth curve, which borrows from its neighbours.

        Examples
        --------
        >>> table = sc.draft(sc.demo_data(), "Status", "bad").fine_classes("Age")
        >>> int(table["count"].sum())
        4454
        """
        look = self.fitter.look(self.recipe, self._name(variable))
        return self._count_table(look.fine, look.fine_tally, smooth_bad_rate=sigmoid(look.smooth))

    def by_period(self, variable: str, period: str) -> pd.DataFrame:
        """The bins of `variable` in each period of the column `period`. Dates are grouped by month.

        Returns
        -------
        DataFrame
            A row per period and bin: `period`, then the columns of `bins`, each measured within the period.

        Examples
        --------
        >>> rows = sc.demo_data().assign(year=lambda loans: 2021 + loans.index % 3)
        >>> table = sc.draft(rows, "Status", "bad", exclude=["year"]).by_period("Records", "year")
        >>> table.pivot(index="period", columns="bin", values="bad_rate").shape
        (3, 2)
        """
        binning = self._binning(variable)
        periods = periods_in(self._sample, self._name(period))
        [(_, tallies)] = bin_tallies(self._sample, [binning], periods)
        tables = {label: self._count_table(binning, own) for label, own in tallies.items()}
        return pd.concat(tables, names=["period"]).reset_index("period").reset_index(drop=True)

    def plot(self, variable: str) -> "Figure":
        """A chart of the sizes, bad rates and weights of evidence of the bins of `variable`.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.plot("Age").savefig("age.png")
        """
        from scorecard.documents import charts

        return charts.bins(self.bins(variable))

    def split(self, variable: str, at: Code, reason: str = "") -> "Draft":
        """Add a cut, so that a bin begins `at` this number or ordered category.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Age", [30, 50])
        >>> draft.split("Age", 40).bins("Age")["bin"].tolist()
        ['[-inf, 30)', '[30, 40)', '[40, 50)', '[50, inf)']
        """
        cuts = Cuts(self._binning(variable), self.recipe)
        cut = cuts.new(at)
        bins = cuts.as_option([*cuts.present, cut])
        return self._rebinned(cuts, bins, f"split at {cuts.words(cut)}", reason)

    def move_cut(self, variable: str, cut: Code, to: Code, reason: str = "") -> "Draft":
        """Move the `cut` `to` another value. Gaps, codes and the reference stay with their bins.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Age", [30, 50])
        >>> draft.move_cut("Age", 30, to=25).bins("Age")["bin"].tolist()
        ['[-inf, 25)', '[25, 50)', '[50, inf)']
        """
        cuts = Cuts(self._binning(variable), self.recipe)
        old, new = cuts.place(cut), cuts.new(to)
        if old not in cuts.present:
            hint = suggestion(cut, map(cuts.words, cuts.present))
            raise OptionError(f"Variable {cuts.name!r} has no cut at {cut!r}. {hint}")
        placed = sorted(new if each == old else each for each in cuts.present)
        upper = cuts.present.index(old) + 1
        if placed.index(new) + 1 != upper:
            raise OptionError(
                f"The cut of {cuts.name!r} at {cut!r} cannot pass another. Remove that one first."
            )
        moved = {upper - 1: cuts.anchor(upper - 1), upper: cuts.value(new)}
        change = f"cut moved from {cuts.words(old)} to {cuts.words(new)}"
        return self._rebinned(cuts, cuts.as_option(placed), change, reason, moved)

    def set_cuts(self, variable: str, cuts: Iterable[Code], reason: str = "") -> "Draft":
        """Replace all `cuts`: the numbers or ordered categories at which the second and later bins begin.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.set_cuts("Age", [30, 50]).bins("Age")["bin"].tolist()
        ['[-inf, 30)', '[30, 50)', '[50, inf)']
        """
        scale = Cuts(self._binning(variable), self.recipe)
        placed = [place for place in map(scale.place, cuts) if not math.isinf(place)]
        if placed != sorted(set(placed)):
            raise OptionError(f"The cuts for {scale.name!r} must be in ascending order, each given once.")
        change = f"cuts set to {', '.join(map(scale.words, placed)) or 'none'}"
        return self._rebinned(scale, scale.as_option(placed), change, reason)

    def merge(self, variable: str, first: Code, second: Code, reason: str = "") -> "Draft":
        """Make one bin of the bins `first` and `second`. Ranges must be neighbours.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Age", [30, 50])
        >>> draft.merge("Age", 35, "[50, inf)").bins("Age")["bin"].tolist()
        ['[-inf, 30)', '[30, inf)']
        """
        manual = self._manual(variable)
        binning = manual.binning
        low, high = sorted([binning.find(first), binning.find(second)])
        if low == high:
            raise OptionError(f"In {variable!r}, {first!r} and {second!r} are already in one bin. Name two.")
        lower, upper = binning.bins[low], binning.bins[high]
        change = f"merged {binning.labels[low]} with {binning.labels[high]}"
        if upper.kind != "range" and not manual.categories(upper):
            return self._joined(manual, manual.extras(upper), binning.labels[low], change, reason)
        if not binning.is_numeric:
            groups = list(map(manual.categories, binning.bins))
            groups[low] += groups[high]
            del groups[high]
            return self._rebinned(manual, list(filter(None, groups)), change, reason)
        if lower.high != upper.low:
            raise OptionError(
                f"In {variable!r}, the bins of {first!r} and {second!r} are not neighbours. Use set_cuts."
            )
        return self._rebinned(manual, [cut for cut in binning.cuts if cut != upper.low], change, reason)

    def regroup(self, variable: str, groups: Iterable[Iterable[Any]], reason: str = "") -> "Draft":
        """Set the `groups` of categories. Among them, None means gaps and `"(other)"` all unlisted ones.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.regroup("Job", [["fixed"], ["(other)", None]]).bins("Job")["bin"].tolist()
        ['fixed', 'freelance, others, partime, other, missing']
        """
        stated = [[group] if isinstance(group, str) else list(map(category_text, group)) for group in groups]
        change = "grouped as " + " | ".join(", ".join(name or GAPS for name in group) for group in stated)
        return self._rebinned(self._manual(variable), stated, change, reason)

    def move(self, variable: str, categories: Iterable[Any], to: Code | None, reason: str = "") -> "Draft":
        """Move some `categories` `to` another bin, or with None into a new group.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft = draft.regroup("Job", [["fixed"], ["freelance", "others"], ["partime", None]])
        >>> draft.move("Job", ["others"], to="fixed").bins("Job")["bin"].tolist()
        ['fixed, others', 'freelance', 'partime, missing']
        """
        manual = self._manual(variable)
        binning = manual.binning
        known = {category_key(name): name for group in manual.groups() for name in group}
        wanted = [categories] if isinstance(categories, str) else list(categories)
        if absent := [name for name in wanted if category_key(name) not in known]:
            hint = suggestion(absent[0], known.values())
            raise OptionError(f"Variable {manual.name!r} has no category {listed(absent)}. {hint}")
        leaving = list(dict.fromkeys(known[category_key(name)] for name in wanted))
        groups = [[name for name in manual.categories(bin) if name not in leaving] for bin in binning.bins]
        moved: dict[int, Code] = {index: group[0] for index, group in enumerate(groups) if group}
        host = binning.unseen_index if to is None else binning.find(to)
        if to is not None and not manual.categories(binning.bins[host]):
            raise OptionError(f"In {manual.name!r}, {to!r} is no group of categories. Use join.")
        change = f"moved {', '.join(leaving)} to {', '.join(groups[host][:3]) or 'a new group'}"
        change += ", …" if len(groups[host]) > 3 else ""
        groups[host] += leaving
        return self._rebinned(manual, list(filter(None, groups)), change, reason, moved)

    def fix_bins(self, variable: str, reason: str = "") -> "Draft":
        """Make the present bins manual, so that no later search moves them.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> list(draft.fix_bins("Age").recipe.bins)
        ['Age']
        """
        manual = self._manual(variable)
        return self._rebinned(manual, manual.cuts_or_groups(), "bins fixed as they are", reason)

    def fix_card(self, reason: str = "") -> "Draft":
        """Keep the card's present variables and make all their bins manual, so that edits move no others.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.fix_card().recipe.keep == draft.fit().names
        True
        """
        recipe = held_still(self._card)
        edits = [*recipe.edits, Edit(WHOLE_CARD, "variables kept and bins fixed as they are", reason)]
        return replace(self, recipe=recipe.replace(edits=edits), shown={}, fitted=None)

    def join(self, variable: str, what: Code, to: Code, reason: str = "") -> "Draft":
        """Put `what`, which is `"missing"` or a special code or its name, with the bin `to`.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Income", [100])
        >>> draft.join("Income", "missing", to=50).bins("Income")["bin"].tolist()
        ['[-inf, 100), missing', '[100, inf)']
        """
        manual = self._manual(variable)
        extra = manual.extra_named(what)
        change = f"put {category_text(what)} with {manual.binning.labels[manual.binning.find(to)]}"
        return self._joined(manual, [extra], to, change, reason)

    def separate(self, variable: str, what: Code, reason: str = "") -> "Draft":
        """Give `what`, which is `"missing"` or a special code or its name, a bin of its own again.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Income", [100])
        >>> draft = draft.join("Income", "missing", to=50)
        >>> draft.separate("Income", "missing").bins("Income")["bin"].tolist()
        ['[-inf, 100)', '[100, inf)', 'missing']
        """
        manual = self._manual(variable)
        change = f"gave {category_text(what)} its own bin"
        return self._joined(manual, [manual.extra_named(what)], None, change, reason)

    def set_reference(self, variable: str, bin: Code, reason: str = "") -> "Draft":
        """Choose the `bin` that odds ratios are against.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.set_reference("Records", "yes").recipe.reference
        {'Records': 'yes'}
        """
        manual = self._manual(variable)
        change = f"reference set to {manual.binning.labels[manual.binning.find(bin)]}"
        reference = with_entry(self.recipe.reference, manual.name, manual.lasting(bin, {}))
        return replace(self._edited(manual.name, change, reason, reference=reference), shown=self.shown)

    def set_points(self, variable: str, bin: Code, points: int | None, reason: str = "") -> "Draft":
        """Give a `bin` exactly these `points`; `fit` estimates the rest around them.

        The variable's bins become manual. An edit that changes this bin frees its points, as None does.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> card = draft.set_points("Income", "missing", 0, reason="A fault of the feed").fit()
        >>> card.table().query("variable == 'Income' and bin == 'missing'")["points"].tolist()
        [0]
        """
        manual = self._manual(variable)
        index = manual.binning.find(bin)
        fixed, _ = manual.points_after([index])
        change = f"points of {manual.binning.labels[index]} freed"
        if points is not None:
            fixed[index] = _whole(points)
            change = f"points of {manual.binning.labels[index]} set to {fixed[index]}"
        is_straight = any(each.slope for each in self._card.features if each.name == manual.name)
        stays_straight = is_straight and manual.binning.bins[index].kind != "range"
        bins = None if stays_straight else manual.cuts_or_groups()
        options = manual.options(bins, manual.joins({}), fixed, {})
        return self._edited(manual.name, change, reason, **options, **self._selection(manual.name, keep=True))

    def set_trend(self, variable: str, trend: StatedTrend | None, reason: str = "") -> "Draft":
        """Search for bins again, in place of any manual ones, under this `trend` of risk.

        It is "increasing", "decreasing", "monotone", "peak", "valley" or "none". None lets the data choose.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> draft.set_trend("Income", "decreasing").recipe.trend
        {'Income': 'decreasing'}
        """
        manual = self._manual(variable)
        options = manual.options(None, manual.joins({}), {}, {})
        change = f"trend set to {trend}" if trend else "trend left to the data"
        _, freed = manual.points_after(range(len(manual.binning.bins)))
        trends = with_entry(self.recipe.trend, manual.name, trend)
        return self._edited(manual.name, change + freed, reason, **options, trend=trends)

    def reset(self, variable: str, reason: str = "") -> "Draft":
        """Forget the manual bins, trend, joins, reference and points of `variable`.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").set_cuts("Age", [30, 50])
        >>> draft.reset("Age").recipe.bins
        {}
        """
        name = self._name(variable)
        options = {option: with_entry(getattr(self.recipe, option), name, None) for option in PER_BIN_OPTIONS}
        return self._edited(name, "bins made automatic again", reason, **options)

    def add(self, variable: str, reason: str = "") -> "Draft":
        """Keep `variable` in the card, whatever the screens and the selection say.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> "Marital" in draft.add("Marital", reason="Asked for by the committee").fit().names
        True
        """
        return self._selected(variable, "added", reason, keep=True)

    def drop(self, variable: str, reason: str = "") -> "Draft":
        """Exclude `variable` from the card.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad")
        >>> "Income" in draft.drop("Income", reason="Not verified").fit().names
        False
        """
        return self._selected(variable, "dropped", reason, exclude=True)

    def release(self, variable: str, reason: str = "") -> "Draft":
        """Neither keep nor exclude `variable`: the selection decides.

        Examples
        --------
        >>> draft = sc.draft(sc.demo_data(), "Status", "bad").drop("Income")
        >>> "Income" in draft.release("Income").fit().names
        True
        """
        return self._selected(variable, "left to the selection", reason)

    @cached_property
    def _card(self) -> Card:
        """To look at. What the fit warns of is said when the analyst asks for the card."""
        with warnings.catch_warnings(action="ignore", category=ScorecardWarning):
            return self.fitted or self.fit()

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of(self._card, self.rows, oversampled=False).as_fitted()

    def _count_table(self, binning: Binning, tally: Tally, **more: Any) -> pd.DataFrame:
        columns = count_columns(binning, tally, self._card.target.mean_weight)
        words = binning.words(self.recipe.units.get(binning.name, ""))
        table = pd.DataFrame(columns | {"iv": iv_parts(tally), "words": words} | more)
        return table[table["kind"] != "unseen"].reset_index(drop=True)

    def _name(self, variable: str) -> str:
        return str(find_columns(self.rows.columns, [variable])[0])

    def _binning(self, variable: str) -> Binning:
        name = self._name(variable)
        if name in self.shown:
            return self.shown[name]
        needs_no_fit = name in self.recipe.bins and not self.fitted  # No fit could move manual bins.
        in_card = {} if needs_no_fit else stepped_bins(self._card)
        return in_card.get(name) or self.fitter.look(self.recipe, name).binning

    def _manual(self, variable: str) -> ManualBins:
        return ManualBins(self._binning(variable), self.recipe)

    def _rebinned(
        self, manual: ManualBins, bins: list[Any], change: str, reason: str, moved: Mapping[int, Code] = {}
    ) -> "Draft":
        has_gaps = any("" in group for group in bins if isinstance(group, list))
        joins = manual.joins(moved, without=[GAPS] if has_gaps else [])
        points, freed = manual.points_after(manual.changed_by(bins))
        return self._edited(manual.name, change + freed, reason, **manual.options(bins, joins, points, moved))

    def _joined(
        self, manual: ManualBins, extras: list[Code], to: Code | None, change: str, reason: str
    ) -> "Draft":
        binning = manual.binning
        joins = manual.joins({}, without=extras)
        changed = {index for index, bin in enumerate(binning.bins) if set(extras) & set(manual.extras(bin))}
        # Gaps that the search itself has placed would be placed again, unless the bins become manual.
        was_placed = any(binning.bins[index].kind in ("range", "category") for index in changed)
        if to is not None:
            if (host := binning.find(to)) in changed:
                raise OptionError(f"In {manual.name!r}, {listed(extras)} is in the bin {to!r} already.")
            changed.add(host)
            joins |= dict.fromkeys(map(category_text, extras), manual.lasting(to, {}))
        is_manual = was_placed or manual.name in self.recipe.bins
        points, freed = manual.points_after(changed)
        options = manual.options(manual.cuts_or_groups() if is_manual else None, joins, points, {})
        return self._edited(manual.name, change + freed, reason, **options)

    def _selection(self, name: str, keep: bool = False, exclude: bool = False) -> dict[str, list[str]]:
        options = {}
        for option, is_listed in {"keep": keep, "exclude": exclude}.items():
            names = dict.fromkeys([*getattr(self.recipe, option), name])
            options[option] = [each for each in names if is_listed or each != name]
        return options

    def _selected(self, variable: str, change: str, reason: str, **fate: bool) -> "Draft":
        name = self._name(variable)
        return replace(self._edited(name, change, reason, **self._selection(name, **fate)), shown=self.shown)

    def _edited(self, name: str, change: str, reason: str, **options: Any) -> "Draft":
        if self.keeps_edited:
            options = self._selection(name, keep=True) | options
        recipe = self.recipe.replace(edits=[*self.recipe.edits, Edit(name, change, reason)], **options)
        return replace(self, recipe=recipe, shown=with_entry(self.shown, name, None), fitted=None)

    def __repr__(self) -> str:
        edits = [f"{edit.variable}: {edit.change}" for edit in self.recipe.edits]
        return f"Draft for {self.recipe.target!r}, to be fitted with .fit(). Edits: {listed(edits) or 'none'}"


def _whole(points: object) -> int:
    with suppress(ValueError):
        if (number := float(str(points))).is_integer():
            return int(number)
    raise OptionError(f"Points cannot be {points!r}. Give a whole number.")


@takes_options(DraftArguments)
def draft(
    rows: Rows,
    target: str | None = None,
    bad: object = None,
    *,
    recipe: Recipe | PathLike | None = None,
    **options: Any,
) -> Draft:
    """Start from the options of `fit`, to look at bins and edit them before making a card.

    Parameters
    ----------
    rows : table
        Past loans, as a pandas, Polars, Arrow or Dask table.
    target : str, optional
        The column with the outcome. Needed unless `recipe` names it.
    bad : value or list of values, optional
        The target's bad value or values. Not needed for 0/1 or booleans.
    recipe : Recipe or path, optional
        Options to start from, or a TOML file of them. Those given here override them.

    Returns
    -------
    Draft

    Examples
    --------
    >>> sc.draft(sc.demo_data(), "Status", "bad").bins("Records")["bin"].tolist()
    ['no', 'yes']
    """
    table = as_table(rows)
    resolved = with_data_names(recipe_of_call(recipe, target, bad, **options), list(table.columns))
    return Draft(table, resolved, Fitter(table))


def edit(card: Card, rows: Rows) -> Draft:
    """Start from a card's recipe and bins.

    Parameters
    ----------
    card : Card
        The card to revise. It is left as it is.
    rows : table
        The loans that it was fitted on.

    Returns
    -------
    Draft

    Examples
    --------
    >>> rows = sc.demo_data()
    >>> card = sc.edit(sc.fit(rows, "Status", "bad"), rows).drop("Age", reason="Policy").fit()
    >>> "Age" in card.names
    False
    """
    return replace(draft(rows, recipe=card.recipe), shown=stepped_bins(card), start=card)
