"""An analyst's Markdown as elements. Raw HTML stays text, and an image is never fetched."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from scorecard.documents.elements import Element, Heading, Items, Paragraph, Span, Text, bare
from scorecard.documents.tables import Column, Table

_LINK_STARTS = ("https://", "http://", "mailto:", "#")


def _spans(node: SyntaxTreeNode, around: Span) -> Iterator[Span]:
    """`around` has the style and link that the node's words inherit."""
    for child in node.children:
        match child.type:
            case "text":
                yield Span(child.content, around.style, around.link)
            case "code_inline" | "fence" | "code_block":
                yield Span(child.content, "code", around.link)
            case "softbreak" | "hardbreak":
                yield Span("\n", "plain")
            case "strong":
                yield from _spans(child, Span("", "strong", around.link))
            case "em":
                yield from _spans(child, Span("", "emphasis", around.link))
            case "link" if str(child.attrs["href"]).lower().startswith(_LINK_STARTS):
                yield from _spans(child, Span("", around.style, str(child.attrs["href"])))
            case _:
                if child.block and child.previous_sibling:
                    yield Span("\n", "plain")
                if node.type.endswith("_list"):
                    yield Span("– ", "plain")
                yield from _spans(child, around)


def _text(node: SyntaxTreeNode) -> Text:
    return list(_spans(node, Span("", "plain")))


def _table(node: SyntaxTreeNode) -> Table:
    headings, *rows = (row.children for part in node.children for row in part.children)
    columns = []
    for index, heading in enumerate(headings):
        is_words = heading.attrs.get("style") != "text-align:right"
        columns.append(Column(bare(_text(heading)), [_text(row[index]) for row in rows], words=is_words))
    return Table(columns)


def _elements(parent: SyntaxTreeNode) -> Iterator[Element]:
    for node in parent.children:
        match node.type:
            case "paragraph":
                yield Paragraph(_text(node))
            case "heading":
                yield Heading(bare(_text(node)))
            case "bullet_list" | "ordered_list":
                yield Items([_text(item) for item in node.children], numbered=node.type == "ordered_list")
            case "fence" | "code_block":
                yield Paragraph(node.content.rstrip("\n"), "code")
            case "table":
                yield _table(node)
            case _:
                yield from _elements(node)


def markdown_elements(source: str) -> list[Element]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return list(_elements(SyntaxTreeNode(parser.parse(source))))
