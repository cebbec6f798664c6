"""The hold-out options, applied and recorded, so that no command passes fitted rows off as a test."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from scorecard.card.card import Card
from scorecard.card.loading import load
from scorecard.card.recipe import Recipe
from scorecard.cli.inputs import rows_to_review
from scorecard.cli.notation import share_of
from scorecard.cli.options import FileOptions, HoldoutOptions
from scorecard.cli.outputs import HOLDOUT, HOLDOUT_FILE, Saver
from scorecard.data.frames import Rows, find_columns, is_dask
from scorecard.errors import CardFileError, DataError, OptionError, ScorecardError, warn
from scorecard.population import holdout
from scorecard.population.holdout import Split
from scorecard.population.sample import Sample

NO_HOLDOUT = HoldoutOptions()


class _HoldoutRecord(msgspec.Struct):
    """What `fit` held out, and the shape of the table that it split."""

    fingerprint: str
    options: HoldoutOptions
    rows: int | None = None
    columns: list[str] = []


def _share_or_column(text: str, last: int | None) -> float | str:
    with suppress(ValueError):
        return text if last else share_of(text)
    return text


def split(rows: Rows, options: HoldoutOptions, customer: str | None = None) -> Split:
    if options.holdout is None:
        if options.last:
            raise OptionError("--last needs the column of periods. Name it with --holdout.")
        return Split(rows)
    return holdout.split(rows, _share_or_column(options.holdout, options.last), options.last, customer)


def _resolved(options: HoldoutOptions, rows: Rows) -> HoldoutOptions:
    """In one spelling, so that 30% equals 0.3 and a column's name is the table's own."""
    if options.holdout is None:
        return options
    by = _share_or_column(options.holdout, options.last)
    return HoldoutOptions(
        str(find_columns(rows.columns, [by])[0] if isinstance(by, str) else by), options.last
    )


def without_period(recipe: Recipe, parts: Split) -> Recipe:
    """Later periods are never seen in fitting, so their column cannot be a variable."""
    if parts.column is None or parts.column in recipe.exclude:
        return recipe
    if parts.column.casefold() in map(str.casefold, [*recipe.keep, *(recipe.variables or [])]):
        raise OptionError(
            f"{parts.column!r} holds out the test, so it cannot be a variable. Take it off the list."
        )
    return recipe.replace(exclude=[*recipe.exclude, parts.column])


def holdout_saver(card: Card, rows: Rows, options: HoldoutOptions) -> Saver:
    record = _HoldoutRecord(card.fingerprint, options, len(rows), list(rows.columns))
    return partial(HOLDOUT_FILE.write, text=msgspec.json.encode(record).decode() + "\n")


def _record_of(card: Card, card_file: Path) -> _HoldoutRecord | None:
    path = card_file.expanduser().with_name(HOLDOUT)
    if not path.exists():
        return None
    try:
        record = msgspec.json.decode(path.read_bytes(), type=_HoldoutRecord)
    except msgspec.DecodeError as error:
        raise CardFileError(f"{path} is damaged: {error}. Remove it, and give --holdout.") from error
    return record if record.fingerprint == card.fingerprint else None


def _is_fitting_sample(card: Card, rows: Rows) -> bool:
    with suppress(DataError):
        return Sample.of(card, rows).is_fitting_sample
    return False


def _split_as_recorded(card: Card, record: _HoldoutRecord, rows: Rows) -> Split:
    """A random split goes by the rows' content, so columns that were added since must not take part."""
    if is_dask(rows) or not record.columns or not set(record.columns) < set(rows.columns):
        return split(rows, record.options, card.recipe.customer)
    parts = split(rows[record.columns], record.options, card.recipe.customer)
    assert parts.test is not None
    test = rows.loc[parts.test.index]
    test.attrs = parts.test.attrs
    return parts._replace(fitting=rows.loc[parts.fitting.index], test=test)


def recorded_split(card: Card, card_file: Path, rows: Rows) -> tuple[HoldoutOptions, Split] | None:
    """What `fit` held out, if these are the rows that it split, in whatever order."""
    record = _record_of(card, card_file)
    if record is None or record.rows not in (None, len(rows)):
        return None
    with suppress(ScorecardError):
        parts = _split_as_recorded(card, record, rows)
        if _is_fitting_sample(card, parts.fitting):
            return _resolved(record.options, rows), parts
    return None


def spelled(options: HoldoutOptions) -> str:
    return f"--holdout {options.holdout}" + (f" --last {options.last}" if options.last else "")


def honest_split(cards: dict[Path, Card], rows: Rows, given: HoldoutOptions) -> tuple[HoldoutOptions, Split]:
    """The hold-out that was given, or else the one of fitting. No card may have been fitted on its rows."""
    given = _resolved(given, rows)
    records = {path: recorded_split(card, path, rows) for path, card in cards.items()}
    chosen, parts = next(filter(None, records.values()), (given, None))
    if parts is None or given not in (NO_HOLDOUT, chosen):
        chosen, parts = given, split(rows, given, next(iter(cards.values())).recipe.customer)
    for path, card in cards.items():
        if (record := records[path]) and record[0] != chosen:
            raise OptionError(
                f"The card {path} was fitted on these rows with {spelled(record[0])}, so {spelled(chosen)} "
                "does not give its test rows. Use the same hold-out throughout."
            )
        if record:
            continue
        if chosen.holdout:
            _require_unseen_test(path, card, rows, chosen, parts)
        elif (other := _record_of(card, path)) and other.rows in (None, len(rows)):
            warn(
                f"The card {path} was fitted with {spelled(other.options)}, but these rows do not split as "
                "those did. If they include its fitting sample, the figures flatter it."
            )
    return chosen, parts


def opened(card_file: Path, data: Path, file: FileOptions, given: HoldoutOptions) -> tuple[Card, Rows, Split]:
    """A saved card, a file's rows, and their `honest_split`."""
    card = load(card_file)
    rows = rows_to_review(data, file, card)
    return card, rows, honest_split({card_file: card}, rows, given)[1]


def _require_unseen_test(path: Path, card: Card, rows: Rows, chosen: HoldoutOptions, parts: Split) -> None:
    if _is_fitting_sample(card, parts.fitting):
        return
    if _is_fitting_sample(card, rows):
        raise OptionError(
            f"The card {path} was fitted on all of these rows, so none of them is a test. "
            f"Fit it again with {spelled(chosen)}."
        )
    if parts.column is None:
        raise OptionError(
            f"{spelled(chosen)} does not part these rows into the fitting sample of {path} and the rest, so "
            "the test may hold fitted rows. Give the file it was fitted on, or new rows without --holdout."
        )


def rows_to_judge(card: Card, card_file: Path, rows: Rows, given: HoldoutOptions) -> Rows:
    """The held-out rows, or all of them if none are held out."""
    if given == NO_HOLDOUT:
        return rows
    if given.last:
        return split(rows, given).test
    return honest_split({card_file: card}, rows, given)[1].test
