"""Lays each element out in Word, by styles wherever Word has one for the purpose."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from string import ascii_uppercase
from typing import Any

import docx.table
import docx.text.paragraph
import numpy as np
from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Emu, Mm, Pt, RGBColor
from msgspec.structs import replace

from scorecard.documents import elements
from scorecard.documents.drawing import TEXT_SIZE, WIDTH, figure_of, widest
from scorecard.documents.elements import Document, Element, Span, Text, bare
from scorecard.documents.house import House
from scorecard.documents.plots import Plot
from scorecard.documents.tables import Column, Ladder, Table
from scorecard.documents.word import markup
from scorecard.documents.word.styles import empty_file, style_ids

WordParagraph = docx.text.paragraph.Paragraph
_SPAN_COLOURS = {"aside": "muted", "warning": "risk"}
_MOST_COLUMNS = 12
_TYPE_SIZES = {"": 8.5, " Small": 7}
"""In points, by the ending of the tables' styles."""
_CELL_MARGINS = 10
_WIDEST_WORD, _WIDEST_LINE = 80, 300
_BLANK = 90
_MOST_UNBREAKABLE = 0.9
"""A table whose longest words alone fill more of the page is set in small type."""
_MOST_ROWS_KEPT_TOGETHER = 12
_PICTURE_DPI = 220


def _widths_needed(column: Column) -> tuple[float, float]:
    """The least width in which no word or figure breaks, and the width in which no cell needs to wrap."""
    cells = [bare(cell) for cell in column.cells]
    in_heading = widest(column.heading.replace("–", "– ").split(), bold=True)
    least = min(max(widest(" ".join(cells).split(), bold=True), in_heading), _WIDEST_WORD)
    return least, max(least, min(widest(cells) or _BLANK, _WIDEST_LINE), widest([column.heading]) / 1.5)


def _fit_table(columns: Sequence[Column], room: float) -> tuple[str, list[float]]:
    """The size of type, and each column's share of `room` points.

    Every column gets its least, and those that wrap share what is left. LibreOffice would not do so itself.
    """
    per_point_of_type = np.array([_widths_needed(column) for column in columns]).T / TEXT_SIZE
    for size in _TYPE_SIZES:  # The largest that fits, or else the smallest.
        least, ample = per_point_of_type * _TYPE_SIZES[size] + _CELL_MARGINS
        if least.sum() < _MOST_UNBREAKABLE * room:
            break
    spare = np.clip((room - least.sum()) / ((ample - least).sum() or 1), 0, 1)
    widths = least + spare * (ample - least)
    filled = 0.6 if len(columns) < 4 and widths.sum() < 0.6 * room else 1
    return size, list(filled * widths / widths.sum())


class _Writer:
    def __init__(self, house: House) -> None:
        self.palette = house.palette
        self.file = empty_file(house.word_file, self.palette)
        self.width = self.file._block_width
        self.style_ids = style_ids(self.file)
        self.introduction: list[WordParagraph] = []
        self.bookmarks, self.figure_numbers = count(1), count(1)

    def fill(self, paragraph: WordParagraph, text: Text, style: str, bold: bool = False) -> WordParagraph:
        paragraph._p.style = self.style_ids[style.lower()]
        for span in elements.spans(text):
            run = paragraph.add_run(markup.legal(span.text))
            if bold or span.style in ("strong", "warning"):
                run.bold = True
            if span.style == "emphasis":
                run.italic = True
            if span.style == "code":
                run.font.name = "Consolas"
            tone = "safe" if span.link else _SPAN_COLOURS.get(span.style)
            if tone:
                run.font.color.rgb = RGBColor.from_string(markup.hexadecimal(self.palette[tone]))
            if span.link:
                run.underline = True
                markup.make_link(paragraph, run, span.link)
        return paragraph

    def paragraph(self, text: Text, style: str, anchor: str = "") -> WordParagraph:
        paragraph = self.fill(self.file.add_paragraph(), text, style)
        self.introduction = [*self.introduction, paragraph] if style == "Normal" else []
        if anchor:
            markup.add_bookmark(paragraph, anchor, next(self.bookmarks))
        return paragraph

    def hold_introduction(self) -> None:
        """Keep the sentences just written on the same page as the table or picture that follows."""
        for paragraph in self.introduction:
            paragraph.paragraph_format.keep_with_next = True

    def grid(self, shares: Sequence[float], style: str | None = "Scorecard Table") -> docx.table.Table:
        table: docx.table.Table = self.file.add_table(0, len(shares), style)
        table.autofit = False
        for column, share in zip(table.columns, shares):
            column.width = Emu(int(share * self.width))
        return table

    def row(self, table: docx.table.Table, is_header: bool = False) -> Sequence[Any]:
        row: Any = table.add_row()  # type: ignore[no-untyped-call]
        row._tr.get_or_add_trPr().append(markup.xml("<w:cantSplit/>"))
        if is_header:
            row._tr.get_or_add_trPr().append(markup.xml("<w:tblHeader/>"))
        return list(row.cells)

    def table(self, source: Table) -> None:
        names, *others = source.columns
        if len(others) > _MOST_COLUMNS:
            self.table(replace(source, columns=[names, *others[:_MOST_COLUMNS]], caption=""))
            self.table(replace(source, columns=[names, *others[_MOST_COLUMNS:]], anchor=""))
            return
        size, shares = _fit_table(source.columns, self.width.pt)
        self.hold_introduction()
        table = self.grid(shares)
        text, figure = f"Table Text{size}", f"Table Figure{size}"
        styles = [text, *(text if column.words else figure for column in others)]
        if any(column.heading for column in source.columns):
            for cell, column, style in zip(self.row(table, is_header=True), source.columns, styles):
                self.fill(cell.paragraphs[0], column.heading, style).paragraph_format.keep_with_next = True
        else:
            markup.without_header_row(table)
        if source.anchor:
            markup.add_bookmark(table.cell(0, 0).paragraphs[0], source.anchor, next(self.bookmarks))
        for index in range(source.height):
            cells = self.row(table)
            for cell, column, style in zip(cells, source.columns, styles):
                paragraph = self.fill(cell.paragraphs[0], column.cells[index], style, index in source.strong)
                if source.height <= _MOST_ROWS_KEPT_TOGETHER:
                    paragraph.paragraph_format.keep_with_next = True
                if column.shades and column.shades[index]:
                    fill = markup.hexadecimal(self.palette["risk"], 0.7 * column.shades[index])
                    markup.shade(cell, fill)
            if source.style == "form":
                table.rows[-1].height = Mm(13)
        self.paragraph(source.caption, "Caption" if source.caption else "Table Gap")

    def pictures(self, charts: Sequence[Ladder | Plot]) -> None:
        """Side by side, under one caption."""
        self.hold_introduction()
        holder = self.paragraph("", "Picture", charts[0].anchor)
        captions = []
        for chart in charts:
            figure, image = figure_of(chart, self.palette), BytesIO()
            figure.savefig(image, format="png", dpi=_PICTURE_DPI)
            width = 0.99 * self.width * Pt(72 * figure.get_figwidth()) / Pt(WIDTH)
            picture = holder.add_run().add_picture(image, Emu(int(width)))
            picture._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
            picture._inline.docPr.set("descr", markup.legal(str(figure.get_label())))
            title = chart.title if isinstance(chart, Ladder) else chart.y.title
            captions.append(f"{title}. {chart.caption}".strip())
        caption = self.paragraph("Figure ", "Caption")
        markup.add_field(caption, r"SEQ Figure \* ARABIC", str(next(self.figure_numbers)))
        self.fill(caption, ". " + " ".join(captions), "Caption")

    def key_figures(self, figures: Sequence[elements.KeyFigure]) -> None:
        table = self.grid([1 / len(figures)] * len(figures), style=None)
        for name, value, note, figure in zip(self.row(table), self.row(table), self.row(table), figures):
            self.fill(name.paragraphs[0], figure.name, "Table Text", bold=True)
            self.fill(value.paragraphs[0], figure.value, "Key Figure")
            self.fill(note.paragraphs[0], figure.note, "Note")
        self.paragraph("", "Table Gap")

    def add(self, element: Element) -> None:
        match element:
            case elements.Heading():
                self.paragraph(element.text, "Heading 2", element.anchor)
                if element.aside:
                    self.paragraph(element.aside, "Note").paragraph_format.keep_with_next = True
            case elements.Paragraph(severity="high" | "medium"):
                self.paragraph(element.text, f"Verdict {element.severity}")
            case elements.Paragraph():
                self.paragraph(element.text, "Normal" if element.style == "body" else element.style)
            case elements.Items():
                items = [self.paragraph(item, "List Item") for item in element.items]
                markup.make_list(self.file, items, element.numbered)
            case elements.Flag():
                is_serious = element.severity == "high"
                word = Span(f"{element.word.capitalize()}\t", "warning" if is_serious else "strong")
                advice = [replace(span, style="aside") for span in elements.spans(element.advice)]
                self.paragraph([word, element.text, " ", *advice], "Finding")
            case elements.KeyFigures():
                self.key_figures(element.figures)
            case elements.Facts():
                terms = Column("", [Span(term) for term in element.facts])
                self.table(Table([terms, Column("", list(element.facts.values()), words=True)]))
            case Ladder(tabulated=True):
                self.pictures([element])
                self.table(replace(element, caption="", anchor=""))
            case Ladder() | Plot():
                self.pictures([element])
            case Table():
                self.table(element)
            case elements.Beside([Plot(wide=False) as left, Plot(wide=False) as right]):
                self.pictures([left, right])
            case elements.Beside():
                for part in element.elements:
                    self.add(part)

    def contents(self, headings: Mapping[str, str]) -> None:
        """Only a word processor knows the page numbers, so it is asked to update the fields on opening."""
        self.paragraph("Contents", "TOC Heading")
        entries = [self.paragraph("", "toc 1") for _ in headings]
        for entry, (key, heading) in zip(entries, headings.items()):
            look = entry.paragraph_format
            look.keep_with_next = entry is not entries[-1]
            look.tab_stops.add_tab_stop(self.width, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
            markup.make_link(entry, entry.add_run(f"{heading}\t"), f"#{key}")
            markup.add_field(entry, rf"PAGEREF {markup.bookmark_name(key)} \h", "")
        markup.make_contents(entries)
        markup.update_fields_on_opening(self.file)

    def footers(self, text: str) -> None:
        page = self.file.sections[0]
        footers = [page.footer]
        if page.different_first_page_header_footer:
            footers.append(page.first_page_footer)
        if self.file.settings.odd_and_even_pages_header_footer:
            footers.append(page.even_page_footer)
        for footer in footers:
            line = self.fill(footer.add_paragraph(), f"{text} · Page ", "Footer")
            markup.add_field(line, "PAGE", "1")
            line.add_run(" of ")
            markup.add_field(line, "NUMPAGES", "1")

    def section(self, section: elements.Section, heading: str, new_page: bool) -> None:
        if heading:
            title = self.paragraph(heading, "Heading 1", section.key)
            title.paragraph_format.page_break_before = new_page or None
        for element in section.elements:
            self.add(element)
        if section.commentary:
            self.paragraph("Analyst’s commentary", "Commentary Heading")
        for element in section.commentary:
            self.add(element)


def to_word(document: Document, house: House) -> BytesIO:
    """The verdict comes first, then the contents and the other sections."""
    writer = _Writer(house)
    properties = writer.file.core_properties
    properties.title = markup.legal(document.title)[:255]
    properties.created = properties.modified = datetime.now(UTC)
    properties.author = properties.comments = ""
    writer.footers(document.footer)
    writer.paragraph(document.kicker, "Subtitle")
    writer.paragraph(document.title, "Title")
    sections = [section for section in document.sections if not section.is_live]
    letters = dict(zip((section.key for section in sections if section.appendix), ascii_uppercase))
    headings = {section.key: section.heading for section in sections}
    headings |= {key: f"Appendix {letter}: {headings[key]}" for key, letter in letters.items()}
    for index, section in enumerate(sections):
        if index == 1:
            writer.contents(headings)
        writer.section(section, headings[section.key], new_page=letters.get(section.key) == "A")
    content = BytesIO()
    writer.file.save(content)
    return content
