"""What may happen to a file in the way. An untouched earlier result is replaced, one that may hold
changes is first copied, and a file from elsewhere is refused."""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from scorecard.errors import warn
from scorecard.files.atomic import (
    PathLike,
    holds_content,
    replacing,
    require_extension,
    require_replaceable,
    write_text,
)

_SEALED = re.compile(rb"(.*)\n(?:<!--|#) scorecard ([0-9a-f]{16})(?: -->)?\n", re.DOTALL)
_SECOND = 10**9
_STAMP = 271_000
"""The nanoseconds of an untouched table's time of last change. Any program that saves it sets its own."""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def sealed(text: str, comment: str = "<!-- {} -->") -> str:
    """The text with a last line by which a later run knows that nobody has edited it."""
    return f"{text}\n{comment.format('scorecard ' + _digest(text.encode()))}\n"


def is_sealed(content: bytes) -> bool:
    found = _SEALED.fullmatch(content)
    return found is not None and found[2].decode() == _digest(found[1])


def _keep_copy(path: PathLike) -> None:
    """Copy a file that is about to go to the first free name of `name.1`, `name.2` and so on."""
    file = Path(path).expanduser()
    numbered = (file.with_name(f"{file.name}.{number}") for number in count(1))
    copy = next(name for name in numbered if not name.exists())
    with replacing(copy) as scratch:
        shutil.copyfile(file, scratch)
    warn(f"The earlier {path} may hold changes by hand. It is kept as {copy}.")


def stamp_table(successor: Path, path: PathLike) -> None:
    """Stamp the table that is to replace `path`, and keep the one there if it has lost its stamp.

    A table has no room for a seal, as other programs would read it as a row.
    """
    file = Path(path).expanduser()
    may_be_edited = holds_content(file) and file.stat().st_mtime_ns % _SECOND != _STAMP
    if may_be_edited and not filecmp.cmp(file, successor, shallow=False):
        _keep_copy(path)
    stamped = successor.stat().st_mtime_ns // _SECOND * _SECOND + _STAMP
    os.utime(successor, ns=(stamped, stamped))


@dataclass(frozen=True)
class TextFormat:
    """A kind of file that is written here. Every such file holds the pattern `mark`, edited or not."""

    suffixes: tuple[str, ...]
    mark: bytes = rb"(?i)scorecard"
    is_untouched: Callable[[bytes], bool] = is_sealed

    def require_own(self, path: PathLike) -> None:
        """Refuse a wrong extension, and a file in the way that is no earlier result."""
        require_extension(path, self.suffixes)
        require_replaceable(path, lambda file: re.search(self.mark, file.read_bytes()))

    def keep_if_edited(self, path: PathLike, successor: bytes = b"") -> None:
        file = Path(path).expanduser()
        if not holds_content(file):
            return
        content = file.read_bytes()
        if content != successor and not (re.search(self.mark, content) and self.is_untouched(content)):
            _keep_copy(path)

    def write(self, path: PathLike, text: str) -> Path:
        """Write the text atomically, at no cost to the user's own work, and return where."""
        self.require_own(path)
        self.keep_if_edited(path, text.encode())
        return write_text(path, text)


PAGE_FILE = TextFormat((".html", ".htm", ".docx"))
RECIPE_FILE = TextFormat((".toml",), rb"(?m)^\W*target\W*=|^# scorecard ")
