"""The samples and texts that a command gives to a review, and the lines that it prints of it."""

from pathlib import Path
from typing import Any

import scorecard as sc
from scorecard.card.card import Card
from scorecard.cli.histories import Study
from scorecard.cli.inputs import rows_to_review
from scorecard.cli.notation import pairs, split_names
from scorecard.cli.options import FileOptions, RecordOptions, ReviewOptions, stated
from scorecard.data.frames import Rows
from scorecard.errors import DataError
from scorecard.population.holdout import Split
from scorecard.text import interval


def held_out_samples(card: Card, parts: Split, review: ReviewOptions, file: FileOptions) -> dict[str, Rows]:
    """One sample is called "test". Among several, a file goes by its name."""
    paths = review.test or []
    distinct = len({path.name for path in paths} - {"test"}) == len(paths)
    samples = {} if parts.test is None else {"test": parts.test}
    samples |= {
        path.name if distinct else str(path.absolute()): rows_to_review(path, file, card) for path in paths
    }
    return {"test": samples.popitem()[1]} if len(samples) == 1 else samples


def gini_lines(card: Card, fitting: Rows, samples: dict[str, Rows]) -> list[str]:
    """The fitting sample takes part so that the others are checked for its rows."""
    if not samples:
        return []
    results = sc.validate(card, {"fitting sample": fitting} | samples).samples
    lines = []
    for name in samples:
        result = results[name]
        gini = interval(result.gini, result.gini_low, result.gini_high)
        caveat = f", which {result.overlap_words}" if result.in_sample else ""
        lines.append(f"Gini ({name}): {gini} on {result.rows:,} rows{caveat}")
    return lines


def serious_lines(page: "sc.Page") -> list[str]:
    return [f"Serious: {found.message}" for found in page.findings or () if found.severity == "high"]


def report_options(rows: Rows, review: ReviewOptions, record: RecordOptions) -> dict[str, Any]:
    """The arguments of `report`, but for the card and its samples."""
    options = stated(review) | stated(record)
    options.pop("test", None)
    options |= {
        name: split_names(options[name], rows.columns) for name in ("by", "groups") if name in options
    }
    if review.vintages:
        options["vintages"] = Study.load(review.vintages).result()
    if review.commentary:
        files = pairs("commentary", review.commentary)
        options["commentary"] = {section: _markdown(Path(name)) for section, name in files}
    return options


def _markdown(path: Path) -> str:
    try:
        return path.expanduser().read_text("utf-8-sig")
    except UnicodeError as error:
        raise DataError(f"Cannot read {path}. Save it as UTF-8 text.") from error
