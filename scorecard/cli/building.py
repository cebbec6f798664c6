"""The commands that build a card: demo, fit, policy and bins."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import scorecard as sc
from scorecard.cli.notation import grades_of, rule_of
from scorecard.cli.options import (
    REPORTS,
    CardFile,
    Cutoff,
    DataFile,
    FileOptions,
    HoldoutOptions,
    PolicyOptions,
    RecipeOptions,
    RecordOptions,
    ReviewOptions,
)
from scorecard.cli.outputs import (
    CARD,
    HOLDOUT,
    HOLDOUT_FILE,
    RECIPE,
    REVIEW,
    Saver,
    announce,
    is_same,
    require_apart,
)
from scorecard.cli.terminal import show, working
from scorecard.errors import CardFileError, DataError, OptionError, listed, warn
from scorecard.files.atomic import all_or_none
from scorecard.files.overwriting import PAGE_FILE

Folder = Annotated[Path, Option(help="The folder for card.json, recipe.toml and review.html.")]
_FOR_FIT = ["scorecard.fitting.fit"]
_FOR_REVIEW = ["scorecard.documents.pages", "scorecard.review.crosscheck.refit"]
_DEMO_LABELS = {
    "Seniority": "Years in the job",
    "Home": "Housing",
    "Time": "Loan term in months",
    "Marital": "Marital status",
    "Records": "Adverse records",
    "Job": "Type of job",
    "Amount": "Amount requested",
    "Price": "Price of the goods",
}


def demo(out: Folder = REPORTS / "demo") -> None:
    """Build and review a card on the bundled loans."""
    from scorecard.cli.evidence import gini_lines
    from scorecard.cli.holdout import split

    PAGE_FILE.require_own(out / REVIEW)
    with working() as progress:
        parts = split(sc.demo_data(), HoldoutOptions("0.2"))
        card = sc.fit(
            parts.fitting,
            "Status",
            "bad",
            labels=_DEMO_LABELS,
            changeable=["Amount", "Time"],
            progress=progress,
        )
        results = gini_lines(card, parts.fitting, {"test": parts.test})
        page = sc.report(card, parts.fitting, parts.test, name="Demo scorecard", progress=progress)
    _deliver(
        out, card, {out / RECIPE: card.recipe.save, out / REVIEW: page.save}, [parts.description, *results]
    )
    show(f"Open the report in a browser: {(out / REVIEW).expanduser().resolve().as_uri()}")


def fit(
    data: DataFile,
    *,
    out: Annotated[
        Path,
        Option(
            help="The folder for card.json, recipe.toml and review.html; or a review.docx in that folder."
        ),
    ] = REPORTS,
    options: RecipeOptions,
    holdout: HoldoutOptions,
    review: ReviewOptions,
    policy: PolicyOptions,
    record: RecordOptions,
    no_report: Annotated[bool, Option("--no-report", help="Write only the card and its recipe.")] = False,
    file: FileOptions,
) -> None:
    """Build a card from past loans, and write its review."""
    from scorecard.card.saving import CARD_FILE
    from scorecard.cli.evidence import gini_lines, held_out_samples, report_options, serious_lines
    from scorecard.cli.holdout import holdout_saver, split, without_period
    from scorecard.cli.inputs import importing_meanwhile, rows_to_fit
    from scorecard.cli.recipes import without_incumbent

    folder, page_file = _folder_and_page(out)
    CARD_FILE.require_own(folder / CARD)
    if not no_report:
        PAGE_FILE.require_own(page_file)
    for path in folder / CARD, folder / RECIPE, folder / HOLDOUT, page_file:
        require_apart(path, [data, record.templates, *(review.test or [])])
    with working() as progress:
        with importing_meanwhile(data, _FOR_FIT if no_report else _FOR_REVIEW):
            rows, recipe = rows_to_fit(data, file, options)
        parts = split(rows, holdout, recipe.customer)
        recipe = without_incumbent(without_period(recipe, parts), review.incumbent)
        in_place = _is_recipe_in_place(options.get("recipe"), folder, recipe)
        card = sc.fit(parts.fitting, recipe=recipe, progress=progress)
        _warn_of_lost_edits(card)
        card = _with_policy(card, parts.fitting, review.cutoff, policy)
        tests = held_out_samples(card, parts, review, file)
        results = [*_changed_variables(card, options.get("recipe")), *gini_lines(card, parts.fitting, tests)]
        savers: dict[Path, Saver] = {} if in_place else {folder / RECIPE: card.recipe.save}
        if holdout.holdout:
            savers[folder / HOLDOUT] = holdout_saver(card, rows, holdout)
        if not no_report:
            arguments = report_options(rows, review, record)
            page = sc.report(card, parts.fitting, tests or None, progress=progress, **arguments)
            savers[page_file] = page.save
            results += serious_lines(page)
    _deliver(folder, card, savers, [parts.description, *results])


def policy(
    card: CardFile,
    data: DataFile,
    *,
    cutoff: Cutoff = None,
    options: PolicyOptions,
    recalibrate: Annotated[
        float | None, Option(metavar="BAD_RATE", help="First move the card to this mean probability on FILE.")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for the new card.  [default: change CARD]")] = None,
    file: FileOptions,
) -> None:
    """Set grades, a cut-off, a refer band and decline rules."""
    from scorecard.card.wording import grade_words
    from scorecard.cli.holdout import holdout_saver, recorded_split
    from scorecard.cli.inputs import rows_to_review

    if cutoff is None and recalibrate is None and options == PolicyOptions():
        raise OptionError("Nothing is to change. Give --grades, --cutoff, --refer, --rules or --recalibrate.")
    card_file = card if out is None else _folder_and_page(out)[0] / CARD
    with working():
        changed = sc.load(card)
        rows = rows_to_review(data, file, changed)
        recorded = recorded_split(changed, card, rows)
        if recalibrate is not None:
            changed = changed.recalibrate(recalibrate, rows)
        changed = _with_policy(changed, rows, cutoff, options)
        lines = [f"Scorecard {changed.fingerprint}, with {changed.base_points} base points"]
        if changed.grades:
            lines.append(f"Grades: {grade_words(changed)}.")
        lines.append(_policy_outcome(changed, rows) if changed.cutoff else "It has no cut-off.")
    savers: dict[Path, Saver] = {card_file: changed.save}
    if recorded:
        savers[card_file.with_name(HOLDOUT)] = holdout_saver(changed, rows, recorded[0])
    _write(savers, [card_file.with_name(REVIEW)] if card_file.name == CARD else [], lines)


def bins(
    data: DataFile,
    variable: Annotated[str, Argument(help="The column to look at.")],
    options: RecipeOptions,
    holdout: HoldoutOptions,
    file: FileOptions,
) -> None:
    """Print one variable's bins, without fitting a card."""
    from scorecard.cli.holdout import NO_HOLDOUT, recorded_split, split
    from scorecard.cli.inputs import rows_to_fit

    with working():
        rows, recipe = rows_to_fit(data, file, options)
        parts = split(rows, holdout, recipe.customer)
        # Bins that are chosen with an eye on the test rows would flatter the next card.
        if (
            holdout == NO_HOLDOUT
            and "recipe" in options
            and (card := options["recipe"].with_name(CARD)).exists()
        ):
            _, parts = recorded_split(sc.load(card), card, rows) or (holdout, parts)
        table = sc.draft(parts.fitting, recipe=recipe).bins(variable)
    counts = dict.fromkeys(("count", "bads"), "{:,.0f}".format)
    table = table[["bin", "kind", "count", "bads", "bad_rate", "woe", "iv"]]
    show(table.to_string(index=False, formatters=counts, float_format="{:.4f}".format))
    if parts.description:
        show(parts.description)


def _warn_of_lost_edits(card: "sc.Card") -> None:
    """Keeping them unasked would make one recipe give different cards here and in Python."""
    candidates = {candidate.name for candidate in card.candidates} - set(card.recipe.exclude)
    if lost := [name for name in card.recipe.bins if name in candidates and name not in card.names]:
        warn(f"The card leaves out {listed(lost)}, despite the manual bins. To prevent that, use keep=.")


def _changed_variables(card: "sc.Card", recipe_file: Path | None) -> list[str]:
    """Against the card beside the recipe, as selection may answer one edit by swapping other variables."""
    if recipe_file is None:
        return []
    try:
        earlier = sc.load(recipe_file.with_name(CARD)).names
    except CardFileError:
        return []
    changes = {
        "gains": [name for name in card.names if name not in earlier],
        "loses": [name for name in earlier if name not in card.names],
    }
    told = " and ".join(f"{verb} {listed(names)}" for verb, names in changes.items() if names)
    remedy = "To hold the variables, use --keep and --variables."
    return [f"Against {recipe_file.with_name(CARD)}, this card {told}. {remedy}"] if told else []


def _with_policy(card: "sc.Card", rows: Any, cutoff: int | None, options: PolicyOptions) -> "sc.Card":
    """The parts of the card's policy that are not given stay as they are."""
    if options.grades:
        card = card.with_grades(grades_of(options.grades))
    if cutoff is None and options.refer is None and options.rules is None:
        return card
    refer, rules = options.refer, card.rules
    if card.cutoff:
        cutoff = card.cutoff.score if cutoff is None else cutoff
        refer = card.cutoff.refer if refer is None else refer
    if cutoff is None:
        raise OptionError("--refer and --rules need a cut-off. Give one with --cutoff.")
    if options.rules is not None:
        rules = tuple(rule_of(text, rows.columns) for text in options.rules if text)
    return card.with_cutoff(cutoff, rows, refer, rules)


def _policy_outcome(card: "sc.Card", rows: Any) -> str:
    """Rows that can set a policy may yet be unfit to measure it, as under unseen="error"."""
    from scorecard.card.wording import policy_words

    try:
        return repr(sc.policy(card, rows))
    except DataError as error:
        warn(f"The policy is set, but cannot be measured on these rows. {error}")
        return "\n".join(policy_words(card))


def _folder_and_page(out: Path) -> tuple[Path, Path]:
    if out.suffix.lower() in PAGE_FILE.suffixes:
        return out.parent, out
    if out.expanduser().is_file() or out.suffix.lower() in (".json", ".toml", ".csv", ".xlsx", ".pdf"):
        raise OptionError(
            f"--out {out} names a file. Give a folder, or a review that ends with .html or .docx."
        )
    return out, out / REVIEW


def _is_recipe_in_place(given: Path | None, out: Path, recipe: "sc.Recipe") -> bool:
    """A recipe that was edited in the output folder is left as it is, so it must describe the new card."""
    from scorecard.card.recipe import resolve_recipe

    if given is None or not is_same(given, out / RECIPE):
        return False
    if resolve_recipe(given, None, None, {"decimal": recipe.decimal}) != recipe:
        raise OptionError(
            f"The options change the recipe, and writing it would overwrite {given}. "
            "Put them in that file, or give another --out."
        )
    return True


def _deliver(folder: Path, card: "sc.Card", savers: dict[Path, Saver], results: list[str]) -> None:
    has_earlier_card = (folder / CARD).expanduser().exists()
    outdated = [folder / HOLDOUT, folder / REVIEW] if has_earlier_card else []
    _write({folder / CARD: card.save} | savers, outdated, [repr(card), "", *filter(None, results)])


def _write(savers: dict[Path, Saver], outdated: list[Path], lines: list[str]) -> None:
    """Write all the files or none, and remove the `outdated` ones that have no successor."""
    removed = [path for path in outdated if path not in savers and path.expanduser().exists()]
    with all_or_none():
        for path, save in savers.items():
            save(path)
        for path in removed:
            (HOLDOUT_FILE if path.name == HOLDOUT else PAGE_FILE).keep_if_edited(path)
    for path in removed:
        path.expanduser().unlink()
    show("\n".join(lines))
    announce(*savers)
    for path in removed:
        show(f"Removed {path}, which belonged to the earlier card")
