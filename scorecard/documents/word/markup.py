"""The few pieces of WordprocessingML for which python-docx has no call."""

import re
from typing import Any
from xml.sax.saxutils import escape

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.parts.numbering import NumberingPart
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from matplotlib.colors import to_hex, to_rgb

_FIELD_END = '<w:fldChar w:fldCharType="end"/>'
_COMPATIBILITY = (
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml"'
)
_SETTINGS_AFTER_UPDATE_FIELDS = ("w:hdrShapeDefaults", "w:footnotePr", "w:endnotePr", "w:compat", "w:rsids")


def xml(source: str) -> Any:
    """An element from its source, in which the prefixes `w` and `r` need no declaration."""
    return parse_xml(re.sub(r"<w:\w+", lambda tag: f"{tag[0]} {nsdecls('w', 'r')}", source, count=1))


def legal(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def bookmark_name(anchor: str) -> str:
    """Word allows letters, digits and underscores, and hides a name that starts with an underscore."""
    return "_" + re.sub(r"\W", "_", anchor, flags=re.ASCII)[:39]


def add_bookmark(paragraph: Paragraph, anchor: str, number: int) -> None:
    paragraph._p.append(xml(f'<w:bookmarkStart w:id="{number}" w:name="{bookmark_name(anchor)}"/>'))
    paragraph._p.append(xml(f'<w:bookmarkEnd w:id="{number}"/>'))


def make_link(paragraph: Paragraph, runs: list[Run], address: str) -> None:
    """Move the paragraph's last runs into a link to "#anchor" or to a web address."""
    if address.startswith("#"):
        link = xml(f'<w:hyperlink w:anchor="{bookmark_name(address[1:])}"/>')
    else:
        relation = paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = xml(f'<w:hyperlink r:id="{relation}"/>')
    link.extend(run._r for run in runs)
    paragraph._p.append(link)


def _field_opening(instruction: str) -> list[str]:
    return [
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {escape(instruction)} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
    ]


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """`shown` stands until the field is updated."""
    for part in [*_field_opening(instruction), f"<w:t>{shown}</w:t>", _FIELD_END]:
        paragraph.add_run()._r.append(xml(part))


def _for_word_alone(part: str) -> Any:
    choice = f'<mc:Choice Requires="w15">{part}</mc:Choice><mc:Fallback/>'
    return parse_xml(f"<mc:AlternateContent {nsdecls('w')} {_COMPATIBILITY}>{choice}</mc:AlternateContent>")


def open_contents(paragraph: Paragraph) -> None:
    """Word rebuilds what follows, up to `close_contents`, as its table of contents.

    LibreOffice works out page references only outside such a table, so it is shown the entries alone.
    """
    for part in _field_opening(r'TOC \o "1-1" \h \z'):
        paragraph.add_run()._r.append(_for_word_alone(part))


def close_contents(paragraph: Paragraph) -> None:
    paragraph.add_run()._r.append(_for_word_alone(_FIELD_END))


def update_fields_on_opening(file: Document) -> None:
    settings: Any = file.settings.element
    if not settings.xpath("w:updateFields"):
        settings.insert_element_before(xml('<w:updateFields w:val="true"/>'), *_SETTINGS_AFTER_UPDATE_FIELDS)


def _numbering(file: Document) -> Any:
    """A bank's file without lists has no such part, and python-docx cannot make one."""
    if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in file.part.rels.values()):
        name = PackURI("/word/numbering.xml")
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, xml("<w:numbering/>"), file.part.package)
        file.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    return file.part.numbering_part.element


def new_list(file: Document, numbered: bool) -> int:
    """The number by which paragraphs join it. Each list has its own definition, so that it counts from 1."""
    numbering = _numbering(file)
    definition = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    kind, marker = ("decimal", "%1.") if numbered else ("bullet", "•")
    level = f'<w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{marker}"/>'
    indent = '<w:pPr><w:ind w:left="320" w:hanging="320"/></w:pPr>'
    numbering.insert_element_before(
        xml(
            f'<w:abstractNum w:abstractNumId="{definition}">'
            f'<w:lvl w:ilvl="0">{level}{indent}</w:lvl></w:abstractNum>'
        ),
        "w:num",
    )
    return int(numbering.add_num(definition).numId)


def join_list(paragraph: Paragraph, number: int) -> None:
    properties: Any = paragraph._p.get_or_add_pPr()
    membership = properties.get_or_add_numPr()
    membership.get_or_add_ilvl().val = 0
    membership.get_or_add_numId().val = number


def without_header_row(table: Table) -> None:
    properties = table._tbl.tblPr
    properties.replace(properties.xpath("w:tblLook")[0], xml('<w:tblLook w:val="0000"/>'))


def hexadecimal(colour: str, strength: float = 1) -> str:
    """A colour as Word writes it, mixed with white."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))[1:].upper()


def shade(cell: Any, fill: str) -> None:
    cell._tc.get_or_add_tcPr().append(xml(f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'))
