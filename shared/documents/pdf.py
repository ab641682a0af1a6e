"""A PDF's lines as blocks. The file holds only placed letters, so structure is told from type and spacing."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from shared.documents.blocks import MINOR_LEVEL, Block, Role
from shared.documents.pdf_joining import Joiner
from shared.documents.pdf_lines import Line
from shared.documents.pdf_margins import body_size
from shared.documents.pdf_tables import tables
from shared.documents.shapes import BULLET, CAPTION, CONTENTS_ENTRY, NUMBERING, ends_sentence, is_prose, size
from shared.documents.tables import table_blocks

_HEADING_SCALE = 1.12
_INITIAL = re.compile(r"[ .][A-Z]\.$")
_REACH = 40
_MAX_LINES = 400
"""Of one paragraph, which keeps the cost of joining in step with the length of the file."""


def pdf_blocks(pages: list[list[Line]]) -> Iterator[Block]:
    lines = [line for page in pages for line in page]
    if not lines:
        return
    layout, done = _Layout(_rejoined(lines), body_size(pages)), 0
    for table in tables(lines):
        yield from layout.blocks(lines[done : table.start])
        cells = [[[layout.joiner.block(cell)] if cell else [] for cell in row] for row in table.rows]
        yield from table_blocks(cells)
        done = table.end
    yield from layout.blocks(lines[done:])


class _Layout:
    def __init__(self, lines: list[Line], body: float) -> None:
        self.joiner, self._body = Joiner(lines), body
        self._heading_sizes = sorted({round(line.size) for line in lines}, reverse=True)
        steps = [round((b.y - a.y) / a.size, 1) for a, b in pairwise(lines) if not ends_sentence(a.text)]
        self._leading = next((step for step, _ in Counter(steps).most_common() if 0.9 < step < 3), 1.2)
        self._width = sorted(line.right - line.left for line in lines)[len(lines) * 4 // 5]
        # A typescript is all in one fixed-width font, and is not code.
        self._has_code = 5 * sum(line.monospaced for line in lines) < 4 * len(lines)

    def blocks(self, lines: list[Line]) -> Iterator[Block]:
        blocks = [self._block(group, indent) for group, indent in self._paragraphs(_rejoined(lines))]
        return _with_definitions(blocks)

    def _paragraphs(self, lines: list[Line]) -> list[tuple[list[Line], float]]:
        """Each paragraph's lines, and the left edge of its column."""
        paragraphs: list[tuple[list[Line], float]] = []
        edges = {line: _edges(lines, number) for number, line in enumerate(lines)}
        for line in lines:
            if home := self._home(line, [group for group, _ in paragraphs[-6:]], edges):
                home.append(line)
            else:
                paragraphs.append(([line], edges[line][0]))
        return paragraphs

    def _home(
        self, line: Line, groups: list[list[Line]], edges: dict[Line, tuple[float, float]]
    ) -> list[Line]:
        """The paragraph that the line continues, if any. Footnotes and captions may stand in between."""
        for group in reversed(groups):
            last = group[-1]
            if len(group) < _MAX_LINES and self._continues(group, line, _is_full(last, line, edges[last][1])):
                return group
            if last.size > 0.95 * line.size and not CAPTION.match(group[0].text):
                break
        return []

    def _continues(self, group: list[Line], line: Line, full: bool) -> bool:
        last = group[-1]
        if self._is_code(last) or self._is_code(line):
            return self._is_code(last) and self._is_code(line)
        ended = (ends_sentence(last.text) or last.text.endswith(":")) and not _INITIAL.search(last.text[-4:])
        if _starts_anew(group, line, ended):
            return False
        step = (line.y - last.y) / line.size if line.page == last.page else 0
        # Small type often keeps the body's leading, and a subscript pushes the next line down.
        room = self._leading * max(self._body / line.size, 1) + (0.6 if full and not ended else 0.25)
        next_row, shift = 0 < step <= room, (line.left - last.left) / line.size
        lower, stub = line.text[0].islower(), len(last.text) > 1.5 * len(line.text)
        if next_row and line.size >= _HEADING_SCALE * self._body:
            return True
        if last.right - last.left < (10 * last.size if lower else self._width / 2):
            return False
        if not next_row:
            return full and not ended and (lower or (step <= 0 and not line.is_bold))
        if (len(group) > 1 and abs(shift) > 0.5 and ended) or (
            shift < -1 and stub and not ends_sentence(line.text)
        ):
            return False
        if not ended:
            return (lower and len(group) > 1) or (full and not (last.is_bold and not line.terms))
        return full and (shift < 0.5 or bool(BULLET.match(last.text) or NUMBERING.match(last.text)))

    def _block(self, lines: list[Line], edge: float) -> Block:
        first = lines[0]
        if self._is_code(first):
            return _code(lines)
        if first.size >= _HEADING_SCALE * self._body and not CONTENTS_ENTRY.search(lines[-1].text[-20:]):
            level = min(1 + self._heading_sizes.index(round(first.size)), MINOR_LEVEL - 1)
            return self.joiner.block(lines, Role.HEADING, level)
        if bullet := BULLET.match(first.text):
            lines = [replace(first, text=first.text[bullet.end() :] or "•"), *lines[1:]]
        indent = round((min(line.left for line in lines) - edge) / first.size)
        block = self.joiner.block(lines)
        if bullet or (not block.is_bold and (indent >= 2 or NUMBERING.match(first.text))):
            return replace(block, role=Role.ITEM, level=1 + indent // 2)
        return block

    def _is_code(self, line: Line) -> bool:
        return line.monospaced and self._has_code


def _rejoined(lines: list[Line]) -> list[Line]:
    """Outside a table, pieces on one baseline are one line."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else None
        if last and last.page == line.page and abs(last.y - line.y) < 1 and line.left >= last.right:
            text = f"{last.text} {line.text}"
            terms = (text,) if last.is_bold and line.is_bold else last.terms + line.terms
            joined[-1] = replace(line, text=text, left=last.left, terms=terms)
        else:
            joined.append(line)
    return joined


def _starts_anew(group: list[Line], line: Line, ended: bool) -> bool:
    if abs(group[-1].size - line.size) > 0.05 * line.size or CONTENTS_ENTRY.search(group[-1].text[-20:]):
        return True
    return bool(
        BULLET.match(line.text) or (NUMBERING.match(line.text) and (ended or NUMBERING.match(group[0].text)))
    )


def _edges(lines: list[Line], number: int) -> tuple[float, float]:
    """The sides of the line's column, going by the lines above and below it."""
    line, near = lines[number], lines[max(number - _REACH, 0) : number + _REACH]
    column = [
        line,
        *(n for n in near if n.page == line.page and n.left <= line.right and line.left <= n.right),
    ]
    # A much wider line is a title or an abstract that runs across two columns.
    rights = [n.right for n in column if n.right - n.left < 1.9 * (line.right - line.left)]
    # In justified text, the edge is where most lines end, even if a long address sticks out.
    common, count = Counter(map(round, rights or [line.right])).most_common(1)[0]
    justified = count >= 4 and common > line.right - line.size
    return min(n.left for n in column), common if justified else max(rights, default=line.right)


def _is_full(last: Line, line: Line, edge: float) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    word = (size(line.text.split()[0]) + 1) * (line.right - line.left) / size(line.text)
    return last.right + word + line.size >= edge


def _code(lines: list[Line]) -> Block:
    edge = min(line.left for line in lines)
    text = "\n".join(
        " " * min(round((line.left - edge) / (0.6 * line.size)), 80) + line.text for line in lines
    )
    pages = {line.page: 0 for line in lines}
    return Block(Role.CODE, text, pages=tuple((int(page != lines[0].page), page) for page in pages))


def _with_definitions(blocks: list[Block]) -> Iterator[Block]:
    """A term alone on its line, with a phrase indented under it, is an entry of a glossary."""
    skip = False
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        term = block.role is Role.PARAGRAPH and len(block.text.split()) <= 4 and block.text[-1].isalnum()
        if skip:
            skip = False
        elif (
            term
            and after
            and after.role is Role.ITEM
            and after.text[0].islower()
            and not is_prose(block.text)
        ):
            yield replace(
                after, role=Role.DEFINITION, text=f"{block.text}: {after.text}", terms=(block.text,)
            )
            skip = True
        else:
            yield block
