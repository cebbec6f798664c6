"""The few pieces of WordprocessingML for which python-docx has no call."""

import re
from collections.abc import Sequence
from typing import Any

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


def make_link(paragraph: Paragraph, run: Run, address: str) -> None:
    """Move the paragraph's last run into a link to "#anchor" or to a web address."""
    if address.startswith("#"):
        link = xml(f'<w:hyperlink w:anchor="{bookmark_name(address[1:])}"/>')
    else:
        relation = paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = xml(f'<w:hyperlink r:id="{relation}"/>')
    link.append(run._r)
    paragraph._p.append(link)


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """`shown` stands until the field is updated."""
    field = f'<w:fldSimple w:instr="{instruction}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'
    paragraph._p.append(xml(field))


def _for_word_alone(part: str) -> Any:
    choice = f'<mc:Choice Requires="w15">{part}</mc:Choice><mc:Fallback/>'
    return xml(f"<w:r {_COMPATIBILITY}><mc:AlternateContent>{choice}</mc:AlternateContent></w:r>")


def make_contents(entries: Sequence[Paragraph]) -> None:
    """Word rebuilds these paragraphs as its table of contents.

    LibreOffice works out page references only outside such a table, so it is shown the entries alone.
    """
    begin, separate, end = (f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end"))
    instruction = r'<w:instrText xml:space="preserve"> TOC \o "1-1" \h \z </w:instrText>'
    for part in begin, instruction, separate:
        entries[0].hyperlinks[0]._hyperlink.addprevious(_for_word_alone(part))
    entries[-1]._p.append(_for_word_alone(end))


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


def make_list(file: Document, items: Sequence[Paragraph], numbered: bool) -> None:
    """Each list has its own definition, so that it counts from 1."""
    numbering = _numbering(file)
    key = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    kind, marker = ("decimal", "%1.") if numbered else ("bullet", "•")
    look = f'<w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{marker}"/>'
    level = f'<w:lvl w:ilvl="0">{look}<w:pPr><w:ind w:left="320" w:hanging="320"/></w:pPr></w:lvl>'
    definition = xml(f'<w:abstractNum w:abstractNumId="{key}">{level}</w:abstractNum>')
    numbering.insert_element_before(definition, "w:num")
    number = numbering.add_num(key).numId
    for item in items:
        properties: Any = item._p.get_or_add_pPr()
        properties._insert_numPr(xml(f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{number}"/></w:numPr>'))


def without_header_row(table: Table) -> None:
    properties = table._tbl.tblPr
    properties.replace(properties.xpath("w:tblLook")[0], xml('<w:tblLook w:val="0000"/>'))


def hexadecimal(colour: str, strength: float = 1) -> str:
    """A colour as Word writes it, mixed with white."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))[1:].upper()


def shade(cell: Any, fill: str) -> None:
    cell._tc.get_or_add_tcPr().append(xml(f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'))
