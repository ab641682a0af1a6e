"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from shared.banks.headers import EXPORT_MARKS
from shared.banks.items import ImportOptions, Item
from shared.banks.records import questions_of
from shared.banks.tables import HEADER_ROWS, Row, header_in, records_of
from shared.errors import Invalid
from shared.limits import MAX_UPLOAD_BYTES
from shared.spreadsheets import unguarded
from shared.uploads import decoded

# One long cell should cost its row, not the file.
csv.field_size_limit(MAX_UPLOAD_BYTES)


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    text = decoded(data)
    return questions_of(records_of(_unguarded(rows_of(text, _delimiter(text, options))), options))


def rows_of(text: str, delimiter: str, first_row: int = 1) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    number = first_row - 1
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, first_row):
            yield f"row {number}", [cell.strip() for cell in cells]
    except csv.Error as error:
        # Reading on would fold the rows that follow into this cell.
        raise Invalid(
            f"Row {number + 1} has a quoted cell that does not end at its closing quote. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error


def _delimiter(text: str, options: ImportOptions) -> str:
    """The one under which the header can be read, or else the one that splits the most rows."""
    if options.separator:
        if len(options.separator) != 1 or options.separator in '"\r\n':
            raise Invalid("A table's separator is one character. For a longer one, use the format “text”.")
        return options.separator
    tops = {delimiter: _top(text, delimiter) for delimiter in "\t;,|"}
    headed = (delimiter for delimiter, top in tops.items() if header_in(top, options))
    return next(headed, "") or max(tops, key=lambda each: sum(len(cells) > 1 for _, cells in tops[each]))


def _top(text: str, delimiter: str) -> list[Row]:
    rows = filter(any, csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True))
    return [("", [cell.strip() for cell in cells]) for cells in islice(rows, HEADER_ROWS)]


def _unguarded(rows: Iterator[Row]) -> Iterator[Row]:
    """Only nextq's own files have guards. In any other, '+' is a character in quotes."""
    exported = False
    for n, (place, cells) in enumerate(rows):
        exported = exported or (n < HEADER_ROWS and EXPORT_MARKS.issubset(cells))
        yield place, [unguarded(cell) for cell in cells] if exported else cells
