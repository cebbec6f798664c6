"""Laying SQL out in lines. An expression is a text in which `BREAK` marks where a line may end."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

BREAK = "\x00"
"""No name or literal holds this character."""
NEW_LINE = 2 * BREAK
NO_TEXT = "NULLIF('-', '-')"
"""A NULL that every engine types as text."""
_WIDTH = 110
_TERMS_PER_GROUP = 40
"""Engines limit an expression's depth and a function's arguments, so long lists are nested in groups."""
_LIST_LENGTH = 1000
"""Oracle's limit for IN."""


def lines(expression: str, indent: int) -> list[str]:
    """The expression in as few lines as its breaks allow, those after the first indented further."""
    first, *pieces = expression.split(BREAK)
    filled = [" " * indent + first]
    for before, piece in pairwise([first, *pieces]):
        if not piece:
            continue
        if not before:
            filled.append(" " * indent + piece)
        elif len(filled[-1]) + len(piece) < _WIDTH:
            filled[-1] += " " + piece
        else:
            filled.append(" " * (indent + 2) + piece)
    return filled


def commas(items: Iterable[str]) -> str:
    return f",{BREAK}".join(items)


def case(choices: Iterable[tuple[str, str]], otherwise: str | None = None, of: str = "") -> str:
    """A CASE in running text. Without choices it is just what holds otherwise."""
    parts = [f"WHEN {test} THEN {result}" for test, result in choices]
    if not parts:
        return otherwise or "NULL"
    if otherwise is not None:
        parts.append(f"ELSE {otherwise}")
    return f"CASE {of}".strip() + " " + BREAK.join(parts) + " END"


def held(x: str, limit: str) -> str:
    """Between -limit and limit."""
    return case([(f"{x} > {limit}", limit), (f"{x} < -{limit}", f"-{limit}")], x)


def is_among(x: str, literals: Sequence[str]) -> str:
    if len(literals) == 1:
        return f"{x} = {literals[0]}"
    if len(short := ", ".join(literals)) <= _WIDTH // 2:
        return f"{x} IN ({short})"
    starts = range(0, len(literals), _LIST_LENGTH)
    return f"{BREAK}OR ".join(f"{x} IN ({commas(literals[at : at + _LIST_LENGTH])})" for at in starts)


def in_groups(combine: Callable[[Sequence[str]], str], terms: Sequence[str]) -> str:
    """Combine any number of terms by a function that takes a few."""
    if len(terms) <= _TERMS_PER_GROUP:
        return terms[0] if len(terms) == 1 else combine(terms)
    starts = range(0, len(terms), _TERMS_PER_GROUP)
    return in_groups(combine, [f"({in_groups(combine, terms[at : at + _TERMS_PER_GROUP])})" for at in starts])


def total(terms: Sequence[str], separator: str = BREAK) -> str:
    return in_groups(f"{separator}+ ".join, terms)
