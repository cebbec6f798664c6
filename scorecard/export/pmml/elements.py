"""PMML's elements and expressions, written so that JPMML and pypmml read them alike."""

import math
import re
from collections.abc import Sequence
from typing import Literal
from xml.etree.ElementTree import Element, indent, tostring
from xml.sax.saxutils import unescape

from scorecard.errors import OptionError

DataType = Literal["string", "double", "float"]
Operand = Element | str | float | None
"""An expression or a constant. None is the missing value."""

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAKS_CDATA = re.compile(r"(\r)|(?<=\]\])(?=>)")
_TEXT_CONSTANT = re.compile(r'(?<=<Constant dataType="string">)[^<]+')
_MOST_NESTED = 50


def node(tag: str, /, *children: Element, **attributes: str | float) -> Element:
    element = Element(tag, {name: _written(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _written(value: str | float) -> str:
    if isinstance(value, str) or math.isfinite(value):
        return str(value)
    return "Infinity" if value > 0 else "-Infinity"


def typed(data_type: DataType) -> dict[str, str]:
    return {"optype": "categorical" if data_type == "string" else "continuous", "dataType": data_type}


def expression(operand: Operand) -> Element:
    if isinstance(operand, Element):
        return operand
    if operand is None:
        return node("Constant", missing="true")
    if isinstance(operand, str) and len(parts := list(filter(None, _BREAKS_CDATA.split(operand)))) > 1:
        return apply("concat", *parts)
    constant = node("Constant", dataType="string" if isinstance(operand, str) else "double")
    constant.text = _written(operand)
    return constant


def ref(field: str) -> Element:
    return node("FieldRef", field=field)


def apply(function: str, *operands: Operand) -> Element:
    return node("Apply", *map(expression, operands), function=function)


def if_present(field: str, result: Operand) -> Element:
    """Missing where the field is. JPMML's functions fail on a missing argument; `if` spares them one."""
    return apply("if", apply("isNotMissing", ref(field)), result)


def first_of(choices: Sequence[tuple[Element, Operand]], otherwise: Operand) -> Element:
    """The result of the first test that holds. Long chains are halved, since readers of XML recurse."""
    if len(choices) > _MOST_NESTED:
        early, late = choices[: len(choices) // 2], choices[len(choices) // 2 :]
        is_early = apply("or", *(test for test, _ in early))
        return apply("if", is_early, first_of(early, None), first_of(late, otherwise))
    for test, result in reversed(choices):
        otherwise = apply("if", test, result, otherwise)
    return expression(otherwise)


def derived_field(name: str, value: Operand, data_type: DataType) -> Element:
    return node("DerivedField", expression(value), name=name, **typed(data_type))


def output(name: str, value: Element, data_type: DataType, **attributes: str) -> Element:
    return node("OutputField", value, name=name, feature="transformedValue", **typed(data_type), **attributes)


def as_document(root: Element) -> str:
    indent(root)
    document = _TEXT_CONSTANT.sub(_in_one_piece, tostring(root, encoding="unicode"))
    if found := _NOT_IN_XML.search(document):
        raise OptionError(
            f"XML cannot hold the character {found[0]!r}, which is in one of the card's names or categories. "
            "Remove it from the data and fit again."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _in_one_piece(text: re.Match[str]) -> str:
    """Outside CDATA, pypmml keeps only what follows a text's last entity, bracket or line break."""
    return "&#13;" if text[0] == "\r" else f"<![CDATA[{unescape(text[0])}]]>"
