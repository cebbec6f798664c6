"""Names, texts, numbers and comments, written so that an engine reads exactly what was meant."""

import math
import re
from fractions import Fraction
from itertools import groupby

from scorecard.errors import OptionError
from scorecard.export.sql.engines import Engine

_PLAIN_NAME = re.compile(r"[^\W\d_][\w$#]*")
_ESCAPES = {"\\": r"\\", "'": r"\'", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
# A backslash joins the next line to Spark's comment, clients split at semicolons and fill in ${...} and &x.
_ACTIVE_IN_COMMENT = re.compile(r"[\\;]|(?<=\$)\{|&(?=[\w&])|(?<=/)\*|(?<=\*)/")
_LARGEST_WHOLE_SINGLE = 2**24


def quoted(engine: Engine, name: str, is_column: bool = True) -> str:
    forbidden = f"{engine.bad_in_name}|{engine.bad_in_column}" if is_column else engine.bad_in_name
    if not name or re.search(forbidden, name):
        raise OptionError(
            f"The {'column' if is_column else 'table'} name {name!r} cannot be written safely for "
            f"{engine.title}. Give it another name there, and state that in rename= or table=."
        )
    opening, closing = engine.quotes[0], engine.quotes[1]
    return opening + name.replace(closing, closing * 2) + closing


def stored_name(engine: Engine, name: str) -> str:
    """What the engine calls a table or column that was created under this name without quotation marks."""
    return name.upper() if engine.capitalises and _PLAIN_NAME.fullmatch(name) else name


def comment(words: str) -> str:
    """A comment to the end of the line, which no text can leave."""
    printable = "".join(character if character.isprintable() else " " for character in words)
    return "-- " + _ACTIVE_IN_COMMENT.sub(" ", printable).strip()


def _is_invisible(character: str) -> bool:
    is_loose_accent = "\u0300" <= character <= "\u036f"
    return is_loose_accent or (character <= "\uffff" and not character.isprintable())


def text(engine: Engine, value: str, in_ascii: bool = False) -> str:
    """A text. Invisible characters, or with `in_ascii` all beyond ASCII, are given by their code."""

    def needs_code(character: str) -> bool:
        return _is_invisible(character) or (in_ascii and "\x7f" < character <= "\uffff")

    if engine.character is None:
        escaped = "".join(_ESCAPES.get(c) or (f"\\u{ord(c):04x}" if needs_code(c) else c) for c in value)
        if engine.dialect == "postgres":
            escaped = escaped.replace(_ESCAPES["'"], "''")
            return f"E'{escaped}'" if "\\" in escaped else f"'{escaped}'"
        return "'" + escaped.replace("${", r"\u0024{") + "'"

    parts = []
    for is_coded, run in groupby(value, needs_code):
        if is_coded:
            parts += [engine.character.format(code=ord(c), utf8=c.encode().hex().upper()) for c in run]
        else:
            parts.append(_visible_text(engine, "".join(run)))
    if len(parts) <= 1:
        return parts[0] if parts else "''"
    around, between = engine.concatenation
    return around.format(between.join(parts))


def _visible_text(engine: Engine, value: str) -> str:
    escaped = value.replace("'", "''")
    if engine.dialect == "mysql":
        escaped = escaped.replace("\\", "\\\\")
    return f"N'{escaped}'" if engine.dialect == "tsql" and not value.isascii() else f"'{escaped}'"


def pattern(engine: Engine, expression: str) -> str:
    """A regular expression in the syntax of `scorecard.data.numbers`, as the engine wants it."""
    if expression.endswith("$"):
        expression = expression[:-1] + engine.end_of_text
    return text(engine, expression.replace("(?:", engine.group))


def double(engine: Engine, value: float) -> str:
    if math.isinf(value):
        return engine.infinity if value > 0 else f"-{engine.infinity}"
    digits = repr(float(value))
    return engine.double.format(digits=digits, exponent="" if "e" in digits else "e0")


def is_short(value: float) -> bool:
    """Whether the number, written as a plain decimal, is read rightly in single and in double precision."""
    if abs(value) <= _LARGEST_WHOLE_SINGLE and value == int(value):
        return True
    return 1e-4 <= abs(value) < 1e9 and float(f"{value:.6g}") == value


def exact_number(engine: Engine, value: float) -> str:
    """The plainest literal that the engine reads as exactly this double."""
    if is_short(value) and value == int(value):
        return str(int(value))
    if engine.dialect == "sqlite" and math.isfinite(value) and not _is_safe_in_sqlite(abs(value)):
        unit = math.ulp(value)
        return f"({int(value / unit)} * POWER(2, {int(math.log2(unit))}) /* {float(value)!r} */)"
    return repr(float(value)) if is_short(value) else double(engine, value)


def _is_safe_in_sqlite(size: float) -> bool:
    """SQLite rounds a decimal twice, which can miss by a bit if it is long or lies midway between doubles."""
    error = abs(Fraction(repr(float(size))) - Fraction(size)) / Fraction(math.ulp(size))
    return 1e-7 <= size < 1e15 and float(f"{size:.15g}") == size and error < 0.49
