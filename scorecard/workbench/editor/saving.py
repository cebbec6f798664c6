"""Writing the edited card's files, never over anything but the editor's own untouched ones."""

from collections.abc import Callable, Mapping
from itertools import chain, count
from pathlib import Path

from scorecard.files.atomic import all_or_none
from scorecard.workbench.editor.history import Saved, digest

Savers = Mapping[str, Callable[[Path], object]]


def _is_free(folder: Path, savers: Savers, last: Saved | None) -> bool:
    own = last.files if last and Path(last.folder) == folder else {}
    present = [folder / name for name in savers if (folder / name).exists()]
    return all(path.is_file() and digest(path.read_bytes()) == own.get(path.name) for path in present)


def save_files(wanted: Path, savers: Savers, recipe_digest: str, last: Saved | None) -> Saved:
    """Write all the files or none: in `wanted`, or in a numbered folder there if others are in the way."""
    folders = chain([wanted], (wanted / f"version-{number}" for number in count(2)))
    folder = next(each for each in folders if _is_free(each, savers, last))
    with all_or_none():
        for name, save in savers.items():
            save(folder / name)
    return Saved(str(folder), recipe_digest, {name: digest((folder / name).read_bytes()) for name in savers})
