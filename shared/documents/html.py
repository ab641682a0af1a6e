"""HTML as blocks, without its navigation, scripts and hidden parts."""

import re

import msgspec
from lxml import etree
from lxml.etree import _Element

from shared.documents.blocks import Block, Role, Runs, raised, tidy
from shared.documents.formulas import formula
from shared.documents.markup import is_left_out, marked_kind, prepared
from shared.documents.passages import Kind
from shared.documents.tables import MAX_COLUMNS, Cell, Row, table_blocks
from shared.errors import Invalid

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_TERMS = frozenset({"b", "strong", "dfn"})
_ROLES = {"li": Role.ITEM, "figcaption": Role.CAPTION, "caption": Role.CAPTION, "dd": Role.DEFINITION}
_BLOCKS = frozenset(
    """address article aside blockquote body center dd details div dl dt fieldset figcaption figure footer
    form header hr legend li main ol p section summary td th tr ul caption""".split()
)
# libxml2 drops what follows a closing tag, stops at a large inlined picture, and refuses control characters.
_UNWANTED = re.compile(
    r"""(?i)</(?:body|html)>|;base64,[\w+/=]{1000,}|[\x00-\x08\x0b\x0c\x0e-\x1f]"""
    r"|&#0*(?:[1-8]|1[124-9]|2\d|3[01]|x0*(?:[1-8bcef]|1[\da-f]));"
)
_CREDIT = re.compile(r" ?\(credit\b[^()]*\)")


class _Setting(msgspec.Struct, frozen=True):
    """What an element hands down to the text inside it."""

    role: Role = Role.PARAGRAPH
    level: int = 0
    kind: Kind | None = None
    marked: bool = False
    linked: bool = False


def html_blocks(text: str) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(_UNWANTED.sub(" ", text).encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise Invalid("The page nests its elements over 250 deep, or has over 10 MB in one of them.")
    return [] if root is None else _blocks_in(prepared(root), _Setting())


def _blocks_in(element: _Element, setting: _Setting) -> list[Block]:
    walk = _Walk()
    walk.children(element, setting)
    walk.end_block(setting)
    return walk.blocks


class _Walk:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._runs, self._unlinked, self._term = Runs(), False, ""

    def children(self, element: _Element, setting: _Setting) -> None:
        self._add(element.text, setting)
        for child in element:
            if not is_left_out(child):
                self._visit(child, setting)
            self._add(child.tail, setting)

    def end_block(self, setting: _Setting) -> None:
        text, terms, kind = self._runs.text, self._runs.terms, setting.kind
        if setting.role is Role.ITEM and not self._unlinked:
            kind = Kind.APPARATUS
        if text and setting.role is Role.DEFINITION and self._term:
            text, terms = f"{self._term}: {text}", (self._term, *terms)
        if text:
            self.blocks.append(Block(setting.role, text, setting.level, terms, kind))
        self._runs, self._unlinked = Runs(), False

    def _add(self, text: str | None, setting: _Setting) -> None:
        self._runs.add(text, setting.marked)
        self._unlinked |= not setting.linked and any(map(str.isalpha, text or ""))

    def _visit(self, element: _Element, outer: _Setting) -> None:
        tag, inner = element.tag, _setting_in(element, outer)
        if (
            tag in _BLOCKS
            or tag in _HEADINGS
            or tag in ("pre", "table")
            or element.get("data-type") == "title"
        ):
            self.end_block(outer)
            self._visit_block(element, inner)
        elif tag == "br" and outer.role is Role.PARAGRAPH and not _continues(element):
            self.end_block(outer)
        elif tag == "br":
            self._add(" ", outer)
        elif tag == "sup":
            self._add(raised(_text(element)), outer)
        elif tag == "math":
            self._add(
                f" {formula(element)} " if element.get("display") == "block" else formula(element), outer
            )
        elif tag == "img" and (title := tidy(_CREDIT.sub("", element.get("title", "")))).count(" ") > 3:
            self.blocks.append(Block(Role.CAPTION, title, kind=outer.kind))
        else:
            self.children(element, inner)

    def _visit_block(self, element: _Element, setting: _Setting) -> None:
        start = len(self.blocks)
        if element.tag == "pre":
            self.blocks.append(Block(Role.CODE, _text(element).strip("\n"), kind=setting.kind))
        elif element.tag == "table":
            self.blocks += _table(element, setting)
        elif element.tag == "dt" and element.xpath("following-sibling::*[1][self::dd]"):
            self._term = tidy(_text(element)).rstrip(":")
        else:
            self.children(element, setting)
            self.end_block(setting)
        if element.tag == "aside":
            levels = [block.level for block in self.blocks[start:] if block.role is Role.HEADING]
            self.blocks += [Block(Role.HEADING, "", min(levels))] if levels else []


def _setting_in(element: _Element, outer: _Setting) -> _Setting:
    tag, role, level = str(element.tag), outer.role, outer.level
    if tag in _HEADINGS:
        role, level = Role.HEADING, _HEADINGS[tag]
    elif tag in _ROLES:
        role, level = _ROLES[tag], level + (tag == "li")
    marked = outer.marked or tag in _TERMS or element.get("data-type") == "term"
    linked = outer.linked or (tag == "a" and "href" in element.attrib)
    return _Setting(role, level, marked_kind(element) or outer.kind, marked, linked)


def _continues(line_break: _Element) -> bool:
    """Whether a line break falls inside a sentence."""
    return (line_break.tail or "").lstrip()[:1].islower()


def _text(element: _Element) -> str:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    return "".join(map(str, element.itertext()))


def _table(table: _Element, setting: _Setting) -> list[Block]:
    lines = [line for part in (table, *table.iterchildren("thead", "tbody", "tfoot")) for line in part]
    cells = [
        list(line.iterchildren("td", "th")) for line in lines if line.tag == "tr" and not is_left_out(line)
    ]
    if not any(cells):
        return _blocks_in(table, setting)
    first = next((row for row in cells if len(row) > 1), [])
    captions = [
        b for part in table.iterchildren("caption") for b in _blocks_in(part, _setting_in(part, setting))
    ]
    rows = _grid(cells, _Setting(kind=setting.kind))
    return [*captions, *table_blocks(rows, bool(first) and all(c.tag == "th" for c in first[1:]))]


def _grid(lines: list[list[_Element]], setting: _Setting) -> list[Row]:
    grid: list[dict[int, Cell]] = [{} for _ in lines]
    for number, line in enumerate(lines):
        column = 0
        for element in line:
            while column in grid[number]:
                column += 1
            if column >= MAX_COLUMNS:
                raise Invalid(f"A table has over {MAX_COLUMNS} columns.")
            cell, width = _blocks_in(element, setting), _span(element, "colspan")
            for row in grid[number : number + _span(element, "rowspan")]:
                row |= dict.fromkeys(range(column, column + width), cell)
    return [[row.get(column, []) for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: _Element, name: str) -> int:
    value = cell.get(name, "").strip()[:6]
    return min(max(int(value), 1), MAX_COLUMNS) if value.isdecimal() else 1
