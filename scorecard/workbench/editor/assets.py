"""The front end's files."""

import re
from importlib.resources import files

_FRONT = files(__package__) / "front"
_HOSTS = {"page.js", "widget.js"}
_IMPORT = re.compile(r"^import \{[^}]*\} from .*\n", re.MULTILINE)


def asset(name: str) -> str:
    return (_FRONT / name).read_text(encoding="utf-8")


def script(host: str) -> str:
    """The editor's modules and then its host's as one text, since a widget cannot fetch them."""
    modules = {file.name for file in _FRONT.iterdir() if file.name.endswith(".js")}
    return _IMPORT.sub("", "\n".join(map(asset, [*sorted(modules - _HOSTS), host])))
