"""What may happen to a text file in the way. An untouched earlier result is replaced, one that may hold
changes is first copied, and a file from elsewhere is refused."""

import hashlib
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


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def sealed(text: str, comment: str = "<!-- {} -->") -> str:
    """The text with a last line by which a later run knows that nobody has edited it."""
    return f"{text}\n{comment.format('scorecard ' + _digest(text.encode()))}\n"


def is_sealed(content: bytes) -> bool:
    found = _SEALED.fullmatch(content)
    return found is not None and found[2].decode() == _digest(found[1])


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
        """Copy a file that is about to go to the first free name of `name.1`, `name.2` and so on."""
        file = Path(path).expanduser()
        if not holds_content(file):
            return
        content = file.read_bytes()
        if content == successor or (re.search(self.mark, content) and self.is_untouched(content)):
            return
        numbered = (file.with_name(f"{file.name}.{number}") for number in count(1))
        copy = next(name for name in numbered if not name.exists())
        with replacing(copy) as scratch:
            shutil.copyfile(file, scratch)
        warn(f"The earlier {path} may hold changes by hand. It is kept as {copy}.")

    def write(self, path: PathLike, text: str) -> Path:
        """Write the text atomically, at no cost to the user's own work, and return where."""
        self.require_own(path)
        self.keep_if_edited(path, text.encode())
        return write_text(path, text)


PAGE_FILE = TextFormat((".html", ".htm", ".docx"))
RECIPE_FILE = TextFormat((".toml",), rb"(?m)^\W*target\W*=|^# scorecard ")
