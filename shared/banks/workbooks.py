"""Excel workbooks. Every sheet is a table of its own."""

import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from shared.banks.items import Aside, ImportOptions, Item, SkippedItem
from shared.banks.records import Record, questions_of
from shared.banks.tables import MAX_COLUMNS, Row, records_of
from shared.errors import Invalid
from shared.limits import MAX_BANK_QUESTIONS
from shared.uploads import check_zip

_MAX_UNPACKED_BYTES = 128 << 20
_MAX_ROWS = 1 << 20
_PLAIN_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")

# These are about features that saving would lose, and nothing is saved. Some quote a cell.
warnings.filterwarnings("ignore", module="openpyxl")


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    check_zip(data, _MAX_UNPACKED_BYTES)
    entries: list[Record | SkippedItem] = []
    problems = []
    for title, hidden, rows in _sheets(data):
        if hidden:
            entries.append(Aside(f"sheet “{title}”", "It is hidden."))
            continue
        try:
            entries += records_of(rows, options, margin=True)
        except Invalid as error:
            problems.append(error)
            entries.append(SkippedItem(f"sheet “{title}”", str(error)))
    if problems and not any(isinstance(entry, Record) for entry in entries):
        raise problems[0]
    return questions_of(entries)


def _sheets(data: bytes) -> list[tuple[str, bool, list[Row]]]:
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        several = len(book.worksheets) > 1
        return [
            (
                sheet.title,
                sheet.sheet_state != "visible",
                list(islice(_rows(sheet, several), 2 * MAX_BANK_QUESTIONS)),
            )
            for sheet in book.worksheets
        ]
    except Exception as error:  # openpyxl reports a damaged file with whatever exception comes up.
        raise Invalid("The file is not an Excel workbook, or is damaged. Save it again as .xlsx.") from error


def _rows(sheet: Any, several: bool) -> Iterator[Row]:
    # The size that a sheet states is often wrong, and would cut rows off.
    sheet.reset_dimensions()
    # A workbook stores a repeated text once, and so must this.
    trimmed = cache(lambda text: unescape(text).strip())
    for n, row in enumerate(islice(sheet.iter_rows(), _MAX_ROWS), 1):
        if any(cells := [_shown(cell, trimmed) for cell in row[:MAX_COLUMNS]]):
            yield f"sheet “{sheet.title}”, row {n}" if several else f"row {n}", cells


def _shown(cell: Any, trimmed: Callable[[str], str]) -> str:
    """The cell as its author saw it: 25%, not 0.25. An error such as #N/A is no text at all."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return trimmed(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if plain := _PLAIN_FORMAT.fullmatch(cell.number_format):
            whole, places = len(plain[1]), len(plain[2] or "")
            return f"{value:0{min(whole, 30)}.{min(places, 30)}{plain[3] or 'f'}}"
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
