"""Finds a PDF's tables: rows of cells that are drawn from left to right, in columns that line up."""

from collections.abc import Iterator
from typing import NamedTuple

from shared.documents.pdf_lines import Line

Cells = list[list[Line]]


class Table(NamedTuple):
    start: int
    end: int
    rows: list[Cells]


def tables(lines: list[Line]) -> Iterator[Table]:
    """Each table, with the range of lines that it takes up. A missing cell is an empty one."""
    table = Table(0, 0, [])
    for start, end, cells in _rows(lines):
        if table.rows and start == table.end and (placed := _in_columns(cells, table.rows[0])):
            repeats_header = _texts(placed) == _texts(table.rows[0])
            table.rows.extend([] if repeats_header else [placed])
            table = table._replace(end=end)
            continue
        yield from [table] if _is_table(table.rows) else []
        table = Table(start, end, [cells])
    yield from [table] if _is_table(table.rows) else []


def _is_table(rows: list[Cells]) -> bool:
    # Pages in two columns look like a table with one row on each page.
    return len({next(filter(None, row))[0].page for row in rows}) < len(rows)


def _rows(lines: list[Line]) -> Iterator[tuple[int, int, Cells]]:
    done, index = 0, 1
    while index < len(lines):
        if not _is_beside(lines[index], lines[index - 1]):
            index += 1
            continue
        cells, end = _later_cells(lines, index)
        start = _start_of_first_cell(lines, index, done, cells)
        yield start, end, [lines[start:index], *cells]
        done, index = end, end + 1


def _later_cells(lines: list[Line], start: int) -> tuple[Cells, int]:
    cells, edge, end = [[lines[start]]], lines[start - 1].right, start + 1
    while end < len(lines):
        line, last = lines[end], lines[end - 1]
        if _is_beside(line, last):
            cells.append([line])
            edge = last.right
        elif line.left >= edge and _is_under(line, last):
            cells[-1].append(line)
        else:
            break
        end += 1
    return cells, end


def _start_of_first_cell(lines: list[Line], second: int, earliest: int, others: Cells) -> int:
    start, last = second - 1, lines[second - 1]
    # A cell that is centred in its row rises as far above the others as it hangs below them.
    hang = max(last.y - max(cell[-1].y for cell in others), 0)
    top = min(cell[0].y for cell in others) - hang - last.size / 2
    while start > earliest and _is_under(lines[start], above := lines[start - 1]):
        if above.y < top or above.right > lines[second].left:
            break
        start -= 1
    return start


def _is_beside(line: Line, last: Line) -> bool:
    return line.page == last.page and line.left >= last.right and line.y <= last.y + last.size / 2


def _is_under(line: Line, last: Line) -> bool:
    return line.page == last.page and 0 < line.y - last.y <= 2.2 * line.size and line.left < last.right


def _in_columns(cells: Cells, first_row: Cells) -> Cells | None:
    if len(cells) > len(first_row):
        return None
    spans = [(min(line.left for line in cell), max(line.right for line in cell)) for cell in first_row]
    placed: Cells = [[] for _ in spans]
    for number, cell in enumerate(cells):
        left, right = cell[0].left, cell[0].right
        apart = [max(start - right, left - end, 0) for start, end in spans]
        column = number if len(cells) == len(spans) else apart.index(min(apart))
        # In a table the gutters run straight down. The gaps of justified lines do not.
        if (
            placed[column]
            or 0 in apart[:column] + apart[column + 1 :]
            or apart[column] > min(apart) + 2 * cell[0].size
        ):
            return None
        placed[column] = cell
    return placed


def _texts(cells: Cells) -> list[str]:
    return [line.text for cell in cells for line in cell]
