"""Writing files so that no failure, mistyped name or wrong extension costs the user a file."""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from scorecard.errors import OptionError, ScorecardError

PathLike = str | os.PathLike[str]

# The date of every part of the archive. Other programs set their own, so it marks an untouched file.
_OWN_DATE = (2000, 2, 20, 20, 2, 20)
_pending: ContextVar[ExitStack | None] = ContextVar("pending", default=None)


def require_extension(path: PathLike, suffixes: Sequence[str]) -> None:
    """Refuse a name whose extension promises another format. A name without one promises nothing."""
    if Path(path).suffix.lower() not in ("", *suffixes):
        raise OptionError(f"Cannot write {path} in that format. End the name with {' or '.join(suffixes)}.")


def holds_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def require_replaceable(path: PathLike, is_own: Callable[[Path], object]) -> None:
    """Refuse a file in the way that may be the user's own work. An Office file is judged by its mark."""
    file = Path(path).expanduser()
    if file.suffix.lower() in (".xlsx", ".docx"):
        is_own = _is_marked
    if holds_content(file) and not is_own(file):
        raise OptionError(
            f"Writing {path} would overwrite a file that scorecard did not write, or that was edited since. "
            "Remove it, or give another name."
        )


def _is_marked(file: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return {part.date_time for part in archive.infolist()} == {_OWN_DATE}
    return False


@contextmanager
def _scratch_for(path: PathLike) -> Iterator[Path]:
    target = Path(path).expanduser().resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent) as folder:
            scratch = Path(folder, Path(path).name)
            yield scratch
            if target.is_file():
                shutil.copymode(target, scratch)
            os.replace(scratch, target)
    except OSError as error:
        raise ScorecardError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended without an error."""
    with ExitStack() as own:
        yield own.enter_context(_scratch_for(path))
        if pending := _pending.get():
            pending.push(own.pop_all())


@contextmanager
def all_or_none() -> Iterator[None]:
    """No file that is written in the block takes its place until the block has ended without an error."""
    with ExitStack() as pending:
        pending.callback(_pending.reset, _pending.set(pending))
        yield


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text, and return where."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
    return Path(path)


def write_marked(content: io.BytesIO, path: Path) -> None:
    """Copy an Office file's parts, with the mark by which it is known to be untouched."""
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(path, "w") as copy:
        for part in source.infolist():
            dated = zipfile.ZipInfo(part.filename, _OWN_DATE)
            dated.compress_type = part.compress_type
            dated.file_size = part.file_size
            with source.open(part) as reading, copy.open(dated, "w") as writing:
                shutil.copyfileobj(reading, writing)


def write_office(path: PathLike, content: io.BytesIO, suffix: str) -> Path:
    """Write a workbook or Word document that was built in memory, and return where."""
    require_extension(path, [suffix])
    require_replaceable(path, _is_marked)
    with replacing(path) as scratch:
        write_marked(content, scratch)
    return Path(path)
