"""A Word document as blocks, with tracked changes taken as accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree
from lxml.etree import _Element

from shared.documents.blocks import Block, Role, Runs, raised
from shared.documents.formulas import formula
from shared.documents.passages import Kind
from shared.documents.shapes import BULLET, NUMBERING
from shared.documents.tables import MAX_COLUMNS, Row, table_blocks
from shared.errors import Invalid
from shared.uploads import check_zip

_P, _TABLE, _ROW, _CELL, _RUN, _BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:txbxContent"))
_MATH = qn("m:oMath")
# A Fallback repeats its sibling for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = frozenset({qn("w:del"), qn("w:moveFrom"), _FALLBACK})
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_CODE_NAME = re.compile(r"(?i)\bcode\b|preformatted|courier|consolas|menlo|monaco|\bmono\b|d2coding")
_APPARATUS_STYLE = re.compile(r"toc |index \d|bibliography|table of figures")


class _Style(NamedTuple):
    name: str = ""
    outline: str | None = None
    listed: bool = False
    bold: bool = False


def word_blocks(data: bytes) -> list[Block]:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid("The file has a password, or is in Word's old format. Save it as .docx, with none.")
    check_zip(data)
    try:
        document = docx.Document(io.BytesIO(data))
        parts = [rel.target_part for rel in document.part.rels.values() if rel.reltype.endswith("notes")]
        notes = [parse_xml(part.blob) for part in parts]
        reader = _Reader(document.styles.element)
    except (OpcError, KeyError, ValueError, AttributeError, etree.XMLSyntaxError):
        raise Invalid("The file is damaged, or is not a Word document. Save it again as .docx.") from None
    note_blocks = [block for part in notes for block in reader.blocks(part)]
    ending = [Block(Role.HEADING, "Notes", 1), *note_blocks] if note_blocks else []
    return [*reader.blocks(document.element), *ending]


class _Reader:
    def __init__(self, styles: _Element) -> None:
        by_id = {style.get(qn("w:styleId")): style for style in styles.iterchildren(qn("w:style"))}
        self._styles = {name: _style(style, by_id) for name, style in by_id.items()}

    def blocks(self, parent: _Element) -> Iterator[Block]:
        for element in _within(parent, _P, _TABLE):
            if element.tag == _TABLE:
                yield from self._table(element)
                continue
            if (block := self._paragraph(element)).text.strip():
                yield block
            for box in _within(element, _BOX):
                yield from self.blocks(box)

    def _paragraph(self, paragraph: _Element) -> Block:
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"), _Style())
        pieces = [piece for piece in _within(paragraph, _RUN, _MATH) if not _is_on(piece, "w:rPr/w:vanish")]
        if _CODE_NAME.search(style.name) or (pieces and all(map(_is_monospaced, pieces))):
            return Block(Role.CODE, "".join(_run_text(piece, "\n") for piece in pieces))
        runs = Runs()
        for piece in pieces:
            run_style = self._styles.get(_value(piece, "w:rPr/w:rStyle"), style)
            runs.add(_run_text(piece, " "), _is_on(piece, "w:rPr/w:b") or run_style.bold)
        role, level = _role(paragraph, style, runs.text)
        text = runs.text[bullet.end() :] if (bullet := BULLET.match(runs.text)) else runs.text
        return Block(
            role, text, level, runs.terms, Kind.APPARATUS if _APPARATUS_STYLE.match(style.name) else None
        )

    def _table(self, table: _Element) -> Iterator[Block]:
        rows: list[Row] = []
        for line in _within(table, _ROW):
            row: Row = [[] for _ in range(_count(line, "w:trPr/w:gridBefore", 0))]
            for cell in _within(line, _CELL):
                merged = (
                    _value(cell, "w:tcPr/w:vMerge") in ("", "continue") and rows and len(row) < len(rows[-1])
                )
                blocks = rows[-1][len(row)] if merged else list(self.blocks(cell))
                row += [blocks] * max(_count(cell, "w:tcPr/w:gridSpan", 1), 1)
            rows.append(row)
        return table_blocks(rows, _is_on(table, "w:tr/w:trPr/w:tblHeader"))


def _role(paragraph: _Element, style: _Style, text: str) -> tuple[Role, int]:
    outline = _value(paragraph, "w:pPr/w:outlineLvl") or style.outline or "9"
    if style.name == "title":
        return Role.HEADING, 1
    if outline in tuple("012345678"):
        return Role.HEADING, int(outline) + 2
    if style.name == "caption":
        return Role.CAPTION, 0
    numbered = _value(paragraph, "w:pPr/w:numPr/w:numId")
    if (style.listed if numbered is None else numbered != "0") or BULLET.match(text) or NUMBERING.match(text):
        return Role.ITEM, _count(paragraph, "w:pPr/w:numPr/w:ilvl", 0) + 1
    return Role.PARAGRAPH, 0


def _style(style: _Element, by_id: dict[Any, _Element]) -> _Style:
    lineage = [style]
    while (base := by_id.get(_value(lineage[-1], "w:basedOn"))) is not None and base not in lineage:
        lineage.append(base)
    name = (_value(style, "w:name") or "").lower()
    named = str(int(name[-1]) - 1) if re.fullmatch(r"heading [1-9]", name) else None
    outline = next(filter(None, (_value(each, "w:pPr/w:outlineLvl") for each in lineage)), named)
    listed = any(_value(each, "w:pPr/w:numPr/w:numId") not in (None, "0") for each in lineage)
    return _Style(name, outline, listed, _is_on(style, "w:rPr/w:b"))


def _within(parent: _Element, *tags: str) -> Iterator[_Element]:
    """The outermost such elements, through links, insertions, content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from _within(child, *tags)


def _run_text(run: _Element, line_break: str) -> str:
    if run.tag == _MATH:
        return formula(run)
    characters = _CHARACTERS | {qn("w:br"): line_break}
    text = "".join((c.text or "") if c.tag == qn("w:t") else characters.get(str(c.tag), "") for c in run)
    return raised(text) if text.strip() and _value(run, "w:rPr/w:vertAlign") == "superscript" else text


def _is_monospaced(run: _Element) -> bool:
    fonts = run.find("w:rPr/w:rFonts", nsmap)
    return fonts is not None and bool(_CODE_NAME.search(fonts.get(qn("w:ascii"), "")))


def _value(element: _Element, path: str) -> str | None:
    found = element.find(path, nsmap)
    return None if found is None else found.get(qn("w:val"), "")


def _is_on(element: _Element, path: str) -> bool:
    return _value(element, path) in ("", "1", "true", "on")


def _count(element: _Element, path: str, default: int) -> int:
    value = (_value(element, path) or "")[:6]
    return min(int(value), MAX_COLUMNS) if value.isdecimal() else default
