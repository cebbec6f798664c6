"""A bank's house style: templates, colours and Word styles."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from scorecard.errors import OptionError
from scorecard.files.atomic import PathLike

Palette = Mapping[str, str]
_PACKAGE = Path(__file__).parents[1]
TEMPLATES = next(path for path in (_PACKAGE / "templates", _PACKAGE.parent / "templates") if path.is_dir())
"""In the package once it is installed, and beside it in a checkout."""


def _colours(style_sheet: Path) -> dict[str, str]:
    """Those that are set in hexadecimal, as in `--safe: #004b87`."""
    source = style_sheet.read_text(encoding="utf-8") if style_sheet.is_file() else ""
    return dict(re.findall(r"--(\w+)\s*:\s*(#(?:[0-9a-fA-F]{3}){1,2})\b", source))


PALETTE = _colours(TEMPLATES / "style.css")
"""The colours of charts, by job. They stay distinct under colour blindness."""


class House(NamedTuple):
    """`folder` holds templates that come before the built-in ones, and `word_file` supplies Word's styles."""

    folder: Path | None = None
    word_file: Path | None = None

    @classmethod
    def at(cls, templates: PathLike | None) -> "House":
        """From a folder, which may hold `styles.docx`, or from a Word file alone."""
        if templates is None:
            return cls()
        path = Path(templates).expanduser()
        if path.is_dir():
            return cls(path, path / "styles.docx" if (path / "styles.docx").is_file() else None)
        if path.is_file() and path.suffix.lower() == ".docx":
            return cls(word_file=path)
        raise OptionError(
            f"There is no folder of templates at {templates}, nor a .docx file. Check the path."
        )

    @property
    def palette(self) -> Palette:
        if self.folder is None:
            return PALETTE
        return PALETTE | _colours(self.folder / "style.css") | _colours(self.folder / "custom.css")
