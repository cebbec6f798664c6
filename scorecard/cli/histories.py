"""The command that turns a repayment history into a target."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from typer import Argument, Option

import scorecard as sc
from scorecard.cli.options import REPORTS, FileOptions, RecordOptions, stated
from scorecard.cli.outputs import announce, page_path, require_apart
from scorecard.cli.terminal import show, working
from scorecard.errors import DataError, OptionError, warn
from scorecard.files.atomic import all_or_none
from scorecard.files.overwriting import TextFormat

if TYPE_CHECKING:
    import pandas as pd

_WINDOW = "outcome_window"
_STUDY_FILE = TextFormat((".json",), rb'^{"history":".*","options":', lambda content: True)


@dataclass(frozen=True)
class HistoryOptions:
    account: Annotated[str, Option(metavar="COLUMN", help="The column that names the account.")]
    month: Annotated[str, Option(metavar="COLUMN", help="The row's month: dates or whole numbers.")]
    status: Annotated[str, Option(metavar="COLUMN", help="The account's state in that month.")]
    bad: Annotated[list[str], Option(metavar="VALUES", help="The states that make an account bad.")]
    window: Annotated[
        int | None, Option(help="The months within which it counts.  [default: where the curves flatten]")
    ] = None


class Study(msgspec.Struct):
    """A run of `vintages`. It is saved beside its page, for a review to include."""

    history: str
    options: HistoryOptions
    file: FileOptions

    @classmethod
    def load(cls, path: Path) -> "Study":
        try:
            return msgspec.json.decode(path.expanduser().with_suffix(".json").read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise OptionError(f"--vintages needs the .json file that `vintages` wrote: {error}") from error

    def result(self) -> "sc.Vintages":
        from scorecard.cli.inputs import read_rows, values_in

        rows = read_rows(Path(self.history), self.file)
        options = stated(self.options)
        options["bad"] = values_in(rows, self.options.status, self.options.bad)
        return sc.vintages(rows, **options)


def vintages(
    history: Annotated[Path, Argument(help="A table with a row per account and month.")],
    *,
    options: HistoryOptions,
    outcomes: Annotated[Path | None, Option(help="A table file for each account's outcome.")] = None,
    join: Annotated[
        Path | None, Option(help="Applications, with the account's column. --outcomes then gets their rows.")
    ] = None,
    customer: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="With --join, add this column. It numbers the applications that differ only by account.",
        ),
    ] = None,
    out: Annotated[Path, Option(help="The .html or .docx file to write.")] = REPORTS / "vintages.html",
    record: RecordOptions,
    file: FileOptions,
) -> None:
    """Turn a repayment history into a window and outcomes."""
    from scorecard.files.writing import require_writable, write

    if (join and not outcomes) or (customer and not join):
        raise OptionError("--customer needs --join, and --join needs a file to write: give --outcomes.")
    path = page_path(out, "vintages.html", [], [history, join])
    if outcomes:
        require_apart(outcomes, [history, join])
        require_writable(outcomes, _WINDOW)
    study = Study(str(history.expanduser().absolute()), options, file)
    study_file = path.with_suffix(".json")
    _STUDY_FILE.require_own(study_file)
    with working() as progress:
        result = study.result()
        page = sc.report(result, progress=progress, **stated(record))
        with all_or_none():
            page.save(path)
            _STUDY_FILE.write(study_file, msgspec.json.encode(study).decode() + "\n")
    show(result)
    announce(path)
    if outcomes:
        table = result.outcomes().reset_index()
        table = _joined(table, join, file, customer) if join else table
        write(table.assign(**{_WINDOW: result.chosen_window}), outcomes)
        announce(outcomes)
        if join:
            fitting = ["fit", str(outcomes), "--target", "outcome", "--bad", "bad", "--good", "good"]
            by_customer = ["--customer", customer] if customer else []
            show(f"Next: scorecard {shlex.join([*fitting, *by_customer, '--vintages', str(study_file)])}")
        else:
            show("It has no predictors yet. To add the applications' columns, give their file with --join.")


def _joined(outcomes: "pd.DataFrame", path: Path, file: FileOptions, customer: str | None) -> "pd.DataFrame":
    """The applications with their outcomes. An account's name is compared as a category is."""
    from scorecard.cli.inputs import read_rows
    from scorecard.data.categories import category_key
    from scorecard.data.frames import as_frame, find_columns

    rows = as_frame(read_rows(path, file))
    if taken := {"outcome", _WINDOW, customer} & set(rows.columns):
        raise DataError(f"{path} already has a column {taken.pop()!r}. Rename it.")
    [account] = find_columns(rows.columns, [outcomes.columns[0]])
    if customer:
        described_by = [name for name in rows.columns if name != account]
        rows[customer] = rows.groupby(described_by, dropna=False, sort=False).ngroup() + 1
    by_account = dict(zip(map(category_key, outcomes.iloc[:, 0]), outcomes["outcome"]))
    keys = list(map(category_key, rows[account]))
    rows["outcome"] = [by_account.get(key, "no history") for key in keys]
    unmatched = len(by_account.keys() - set(keys))
    counts = ", ".join(f"{count:,} {name}" for name, count in rows["outcome"].value_counts().items())
    customers = f" of {rows[customer].max():,} customers" if customer else ""
    show(f"Joined {len(rows):,} applications{customers}: {counts}.")
    if unmatched:
        show(
            f"{unmatched:,} of the {len(by_account):,} accounts above have no application, and are left out."
        )
    if absent := (rows["outcome"] == "no history").sum():
        warn(f"{absent:,} of the {len(rows):,} applications have no history. Their outcome says so.")
    return rows
