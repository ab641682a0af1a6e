"""Drops a PDF's running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from shared.documents.pdf_lines import Line
from shared.documents.shapes import is_prose

_MAX_ROWS = 3
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,4})?[-–— ]*")
_PRINT_STAMP = re.compile(
    r"(?:file|https?)://\S+|\d+/\d+|[\d/. -]{6,13},? (?:오[전후] )?\d\d?:\d\d(?: [AP]M)?"
)


def body_size(pages: list[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """A height on the page is margin if what stands apart there mostly repeats from page to page."""
    body = body_size(pages)
    by_height: defaultdict[int, list[list[Line]]] = defaultdict(list)
    for row in (row for page in pages for row in _outer_rows(page)):
        if all(line.size <= 1.1 * body for line in row):
            by_height[round(row[0].y / 3)].append(row)
    dropped: set[Line] = set()
    for rows in by_height.values():
        counts = Counter(form for row in rows for form in set(_forms(row)))
        repeats = sum(any(counts[form] >= min(3, max(len(pages), 2)) for form in _forms(row)) for row in rows)
        dropped.update(
            line for row in rows if 2 * repeats > len(rows) or _is_stamp(row, body) for line in row
        )
    return [[line for line in page if line not in dropped] for page in pages]


def _outer_rows(page: list[Line]) -> Iterator[list[Line]]:
    by_height: defaultdict[int, list[Line]] = defaultdict(list)
    for line in page:
        by_height[round(line.y)].append(line)
    rows = [by_height[y] for y in sorted(by_height)]
    top = _standing_apart(rows)
    yield from top
    yield from _standing_apart(rows[len(top) :][::-1])


def _standing_apart(rows: list[list[Line]]) -> list[list[Line]]:
    """The first few rows, if a gap or a change of type parts them from the rest."""
    for count in range(1, min(_MAX_ROWS + 1, len(rows))):
        outer, inner = rows[count - 1][0], rows[count][0]
        if outer.size != inner.size or abs(outer.y - inner.y) > 1.9 * outer.size:
            return rows[:count]
    return rows if len(rows) == 1 else []


def _forms(row: list[Line]) -> Iterator[tuple[str, int | None]]:
    """What would be the same on other pages: the text, or a number that keeps step with the page."""
    text = " ".join(line.text for line in row)
    yield text, None
    if not is_prose(text):
        for number in re.finditer(r"\d{1,4}", text):
            yield "", int(number[0]) - row[0].page


def _is_stamp(row: list[Line], body: float) -> bool:
    """What gives a margin away even on a single page."""
    if len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text):
        return True
    return len(row) == 2 and row[0].size < body and any(_PRINT_STAMP.fullmatch(each.text) for each in row)
