"""Tables as rows that each make sense alone, or as running text if the table only lays text out."""

from collections.abc import Iterator
from itertools import chain

from shared.documents.blocks import MINOR_LEVEL, Block, Role
from shared.documents.shapes import is_prose, is_title, size

MAX_COLUMNS = 200

Cell = list[Block]
Row = list[Cell]
"""A cell that spans columns or rows is the same object in each of them."""


def table_blocks(rows: list[Row], has_header: bool = False) -> Iterator[Block]:
    rows = [row for row in rows if any(row)]
    while rows and len(_distinct(rows[0])) == 1 and rows[0][0] is rows[0][-1] and len(rows) > 1:
        yield from rows.pop(0)[0]
    if _is_layout(rows):
        yield from chain.from_iterable(_distinct(list(chain.from_iterable(rows))))
        return
    header = list(map(_text, rows.pop(0))) if has_header or _starts_with_header(rows) else []
    if (column := _text_column(rows)) is not None:
        yield from _section_blocks(rows, header, column)
    else:
        yield from chain.from_iterable(_row_blocks(row, header) for row in rows)


def _is_layout(rows: list[Row]) -> bool:
    if len(rows) < 2 or all(len(_distinct(row)) < 2 for row in rows):
        return True
    return any(block.role in (Role.HEADING, Role.ROW) for row in rows[1:] for cell in row for block in cell)


def _starts_with_header(rows: list[Row]) -> bool:
    first = [block for cell in rows[0] for block in cell]
    if all(block.is_bold for block in first):
        return True
    # With two columns, the first row may as well be the first of some pairs.
    return len(rows[0]) > 2 and all(size(b.text) <= 40 and not b.text.isdigit() for b in first)


def _text_column(rows: list[Row]) -> int | None:
    """The column that holds several paragraphs a row, as in a lesson plan or a script."""
    for column in range(max(map(len, rows))):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        long = sum(sum(is_prose(block.text) for block in cell) > 1 for cell in cells)
        if long and 4 * long >= len(rows):
            return column
    return None


def _section_blocks(rows: list[Row], header: list[str], column: int) -> Iterator[Block]:
    """The cell before the text is its heading. The other cells wait for the end of the section."""
    others: list[Block] = []
    for row in rows:
        label = row[column - 1] if 0 < column <= len(row) else []
        used = {column, 0} if _text(row[0]).isdigit() else {column}
        if is_title(title := _text(label, " ")):
            yield from others
            yield Block(Role.HEADING, title, MINOR_LEVEL + 1, pages=label[0].pages[:1])
            others = []
            used.add(column - 1)
        yield from chain.from_iterable(row[column : column + 1])
        others += _row_blocks([[] if place in used else cell for place, cell in enumerate(row)], header)
    yield from others
    yield Block(Role.HEADING, "", MINOR_LEVEL + 1)


def _row_blocks(row: Row, header: list[str]) -> Iterator[Block]:
    parts = []
    for place, cell in enumerate(row):
        name = header[place] if place < len(header) else ""
        if cell and not (place and cell is row[place - 1]):
            parts.append(f"{name}: {_text(cell)}" if name else _text(cell))
    if parts:
        first = next(cell[0] for cell in row if cell)
        joint = ": " if len(parts) == 2 and not header and not parts[0].endswith(":") else "; "
        yield Block(Role.ROW, joint.join(parts), kind=first.kind, pages=first.pages[:1])


def _distinct(cells: list[Cell]) -> list[Cell]:
    return list({id(cell): cell for cell in cells if cell}.values())


def _text(cell: Cell, joint: str = "") -> str:
    joint = joint or (", " if all(block.role is Role.ITEM for block in cell) else " ")
    return joint.join(" ".join(block.text.split()) for block in cell)
