"""The order that labels suggest: bands of a quantity, grades, numbered codes or words of degree."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_FEWEST_STEPS = 3
_Position = tuple[float, ...]

_DAYS_IN = {"d": 1.0, "w": 7.0, "m": 365.25 / 12, "y": 365.25}
_TIME_UNIT = r"(?:y(?:ea)?rs?|y|mo(?:n(?:th)?)?s?|mths?|w(?:ee)?ks?|days?|d)"
_AMOUNT = re.compile(
    r"(?P<sign>(?:^|(?<=[(\[<>= ]))-)?(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?)"
    rf"(?:(?P<multiple>k|m)\b|\+? ?(?P<unit>{_TIME_UNIT})\b)?"
)
_MULTIPLES = {None: 1.0, "k": 1e3, "m": 1e6}
_BELOW = re.compile(r"[<≤]|-inf|\b(?:under|below|less|fewer|up ?to|lt|le)\b|以下")
_ABOVE = re.compile(r"[>≥+]|\b(?:over|above|more|plus|gt|ge)\b|以上")
_MEASURE = re.compile(r"[%$€£¥₹]|\d ?(?:-|–|to|,) ?\d")
_GRADE = re.compile(
    r"(?P<letters>(?P<letter>[a-z])(?:(?P=letter)|a){0,2})(?:[ -]?(?P<step>\d\d?))?(?P<notch>[+-]?)"
)
_HEADING = re.compile(r"^[a-z]{3,} ")  # as in "Grade A"
_NOTCHES = {"+": -1, "": 0, "-": 1}
_DEGREES = (
    {"very low": 0, "low": 1, "medium": 2, "mid": 2, "moderate": 2, "high": 3, "very high": 4},
    {"very poor": 0, "poor": 1, "fair": 2, "average": 2, "good": 3, "very good": 4, "excellent": 5},
    {"micro": 0, "small": 1, "medium": 2, "large": 3, "very large": 4},
)


class LabelOrder(NamedTuple):
    """Labels in order, without those that have no place, such as "unknown".

    `is_quantity` tells bands and amounts, which surely have an order, from codes, which only may.
    """

    labels: list[str]
    is_quantity: bool


def _amount_position(text: str) -> _Position | None:
    found = list(_AMOUNT.finditer(text))
    if not found:
        return None
    first, last = found[0], found[-1]
    sizes = [float(each["digits"].replace(",", "")) * _MULTIPLES[each["multiple"]] for each in found]
    days = [_DAYS_IN[each["unit"][0]] if each["unit"] else None for each in found]
    if len(found) == 2 and days[0] and days[1] and not text[first.end() : last.start()].strip(" ,"):
        return sizes[0] * days[0] + sizes[1] * days[1], 0  # 1yrs 11mon
    size = sizes[0] * (days[0] or days[-1] or 1) * (-1 if first["sign"] else 1)
    if not first["multiple"] and sizes[0] * _MULTIPLES[last["multiple"]] < sizes[-1]:
        size *= _MULTIPLES[last["multiple"]]  # 10-20k
    if len(found) > 1:
        return size, 0.5, sizes[-1]
    if _BELOW.search(text):
        return size, -1
    return size, 1 if _ABOVE.search(text) else 0


def grade_position(text: str) -> _Position | None:
    """AAA before AA before A, A+ before A, and A1 before A2."""
    found = _GRADE.fullmatch(text)
    if not found:
        return None
    return ord(found["letter"]), -len(found["letters"]), int(found["step"] or 0), _NOTCHES[found["notch"]]


def _placed(texts: dict[str, str], position_of: Callable[[str], Any]) -> list[str]:
    """The labels in order, or none unless most of them have a position, and each its own."""
    positions = {label: at for label, text in texts.items() if (at := position_of(text)) is not None}
    is_clear = len(set(positions.values())) == len(positions)
    is_enough = len(positions) >= max(_FEWEST_STEPS, 0.6 * len(texts))
    return sorted(positions, key=positions.__getitem__) if is_clear and is_enough else []


def _grades(texts: dict[str, str]) -> list[str]:
    bare = {label: _HEADING.sub("", text) for label, text in texts.items()}
    labels = _placed(bare, grade_position)
    letters = {ord(bare[label][0]) for label in labels}
    # Initials such as F, P and S are no grades: those run through the alphabet.
    return labels if letters and max(letters) - min(letters) <= len(letters) else []


def _is_measured(text: str) -> bool:
    has_unit = any(found["unit"] or found["multiple"] for found in _AMOUNT.finditer(text))
    return (
        has_unit
        or (text.isdecimal() and len(text) < 3)
        or any(pattern.search(text) for pattern in (_BELOW, _ABOVE, _MEASURE))
    )


def label_order(labels: Sequence[str]) -> LabelOrder | None:
    """The order that these distinct labels suggest, if any."""
    texts = {label: label.lower().replace("_", " ") for label in labels}
    if grades := _grades(texts):
        return LabelOrder(grades, is_quantity=False)
    if amounts := _placed(texts, _amount_position):
        ends = texts[amounts[0]], texts[amounts[-1]]
        if any(map(_is_measured, ends)):
            return LabelOrder(amounts, is_quantity=True)
        # Steps are numbered closely, unlike postcodes.
        first, last = (_amount_position(text) or (0,) for text in ends)
        return LabelOrder(amounts, is_quantity=False) if last[0] - first[0] < 2 * len(amounts) else None
    degrees = max((_placed(texts, ranks.get) for ranks in _DEGREES), key=len)
    return LabelOrder(degrees, is_quantity=True) if degrees else None
