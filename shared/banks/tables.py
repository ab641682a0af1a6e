"""Questions from rows of cells, whichever file they came from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from shared.banks.headers import Layout, is_column_number, layout_of, wanted_columns
from shared.banks.items import Aside, ImportOptions, SkippedItem
from shared.banks.records import Record
from shared.errors import Invalid

MAX_COLUMNS = 256
HEADER_ROWS = 30
"""How far down a header is looked for."""

Row = tuple[str, list[str]]
"""A place, and the trimmed cells there."""


def header_in(rows: Sequence[Row], options: ImportOptions) -> tuple[int, Layout] | None:
    """The header's position among the rows, and what it says."""
    wanted = wanted_columns(options)
    by_number = all(is_column_number(wanted.get(role, "")) for role in ("question", "answer"))
    for n, (_, cells) in enumerate(rows):
        # Column numbers fit any row, so they cannot tell which is the header.
        if by_number and not _has_usual_names(cells):
            continue
        if layout := layout_of(cells[:MAX_COLUMNS], options):
            return n, layout
    return None


def records_of(
    rows: Iterable[Row], options: ImportOptions, *, margin: bool = False
) -> Iterator[Record | SkippedItem]:
    """With `margin`, cells to the right of the table are notes. Otherwise they show a badly split row."""
    rows = (row for row in rows if any(row[1]))
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    if found := header_in(top, options):
        n, layout = found
        header, titles, top = top[n][1], top[:n], top[n + 1 :]
        yield from (Aside(place, "It is above the header row.") for place, _ in titles)
        width = len(header)
    else:
        header, layout = [], _headerless(top, options)
        width = len(top[0][1])
    if width > MAX_COLUMNS:
        raise Invalid(f"The table has {width:,} columns; the limit is {MAX_COLUMNS}.")
    for place, cells in chain(top, rows):
        if any(cells[width:]) and not margin:
            yield SkippedItem(place, "It has more cells than the table has columns. Are quotes missing?")
        elif cells == header:
            yield Aside(place, "It repeats the header row.")
        else:
            cells += [""] * (width - len(cells))
            yield Record(place, layout, {role: [cells[n] for n in at] for role, at in layout.columns.items()})


def _has_usual_names(cells: list[str]) -> bool:
    try:
        return layout_of(cells[:MAX_COLUMNS], ImportOptions()) is not None
    except Invalid:
        return True


def _headerless(top: list[Row], options: ImportOptions) -> Layout:
    wanted = wanted_columns(options)
    first = top[0][1]
    if not wanted and len(first) == 2 and first[0].endswith(("?", "？")):
        return Layout({"question": [0], "answer": [1]})
    if {"question", "answer"} <= wanted.keys() and all(map(is_column_number, wanted.values())):
        if (last := max(map(int, wanted.values()))) > len(first):
            raise Invalid(f"There is no column {last}: the first row has {len(first)}.")
        return Layout({role: [int(number) - 1] for role, number in wanted.items()})
    place, widest = max(top, key=lambda row: sum(map(bool, row[1])))
    shown = ", ".join(f"“{cell[:30]}”" for cell in widest[:12])
    named = "".join(f" The {role} column was given as “{name[:60]}”." for role, name in wanted.items())
    raise Invalid(
        f"No header names both a question column and an answer column; {place} has {shown}.{named} "
        "Give the question column and the answer column by name, or by number if there is no header."
    )
