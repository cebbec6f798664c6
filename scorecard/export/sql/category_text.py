"""SQL that brings any spelling of a category to one of those that a query lists."""

import re
from collections.abc import Callable, Iterable

from scorecard.data.categories import OUTER_SPACES
from scorecard.export.branches import is_number_key
from scorecard.export.letter_case import DOTTED_I, SIGMA, capitals_for, small_spellings
from scorecard.export.sql import literals
from scorecard.export.sql.engines import Engine
from scorecard.export.sql.layout import BREAK, case

_NESTED_REPLACES = 12
"""More would overflow the stack of SQLite's parser."""


def trimmed(engine: Engine, x: str, characters: str) -> str:
    any_of = "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in characters)
    ends = literals.pattern(engine, f"^[{any_of}]+|[{any_of}]+$")
    return engine.trim.format(x=x, characters=literals.text(engine, characters), ends=ends)


def replaced(engine: Engine, pairs: Iterable[tuple[str, str]], x: str) -> str:
    for count, (old, new) in enumerate(pairs):
        # A character that stands for an ASCII one may look just like it.
        old_text, new_text = (literals.text(engine, part, in_ascii=new[:1].isascii()) for part in (old, new))
        x = f"REPLACE({x},{BREAK if count else ' '}{old_text}, {new_text})"
    return x


def tidied(engine: Engine, keys: list[str], x: str, stored: Callable[[str], str]) -> str:
    """The column as one of the `small_spellings` of its key. `stored` makes a column of a step on the way."""
    if not keys or any(map(is_number_key, keys)):  # The column may hold numbers.
        x = _text_of_code(engine, keys, x)
    else:
        x = trimmed(engine, engine.as_text.format(x=x), OUTER_SPACES)
    if any(re.fullmatch("-?[0-9]+", key) for key in keys):
        x = engine.without_point.format(x=stored(x))

    # Each letter that LOWER would get wrong is replaced.
    spellings = small_spellings(keys)
    capitals, alphabet = capitals_for(spellings), set("".join(spellings))
    lower = "LOWER({})"
    if engine.lowers_ascii_only:
        pairs = [(capital, small) for capital, small in capitals.items() if not capital.isascii()]
    elif alphabet & {SIGMA, "σ", "ς"}:
        pairs = list(capitals.items())
        lower = "{}"
    else:
        pairs = [(DOTTED_I, DOTTED_I.lower())] if "i" in alphabet else []
    x = lower.format(replaced(engine, pairs[:_NESTED_REPLACES], x))
    for start in range(_NESTED_REPLACES, len(pairs), _NESTED_REPLACES):
        x = replaced(engine, pairs[start : start + _NESTED_REPLACES], stored(x))
    return x


def _text_of_code(engine: Engine, keys: list[str], x: str) -> str:
    """Text is trimmed. A number is spelled as the card spells it, where the engine may print it otherwise."""
    text = engine.as_text.format(x=x)
    codes = [
        (literals.exact_number(engine, float(key)), literals.text(engine, key))
        for key in keys
        if _may_print_otherwise(engine, key)
    ]
    choices = [
        (engine.is_text.format(x=x), trimmed(engine, text, OUTER_SPACES)),
        (f"LOWER({text}) IN ('nan', '-nan')", "NULL"),
    ]
    return case(choices, case(codes, text, of=engine.as_printed.format(x=x)))


def _may_print_otherwise(engine: Engine, key: str) -> bool:
    if not is_number_key(key):
        return False
    size = abs(float(key))
    is_long = engine.exponent_from <= size < 2**53 or size >= 2**64
    return size == 0 or not size.is_integer() or is_long
