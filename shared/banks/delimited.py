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

_MAX_ROWS = 1 << 20

# One long cell should cost its row, not the file.
csv.field_size_limit(MAX_UPLOAD_BYTES)


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    text = decoded(data)
    return table_items(text, options.separator or _delimiter(text, options), options)


def table_items(text: str, delimiter: str, options: ImportOptions) -> Iterator[Item]:
    return questions_of(records_of(_unguarded(rows_of(text, delimiter)), options))


def rows_of(text: str, delimiter: str, first_row: int = 1) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    rows: list[list[str]] = []
    try:
        rows.extend(islice(_reader(text, delimiter, strict=True), _MAX_ROWS + 1))
    except csv.Error as error:
        if delimiter != "\t":
            # Reading on would fold the rows that follow into this cell.
            raise Invalid(
                f"Row {first_row + len(rows)} has a quoted cell that does not end at its closing quote. "
                'Put the whole cell in quotes, and write each quote inside it as "".'
            ) from error
        # Most programs that write tabs do not quote, so there a quote is only a character.
        rows = [line.split("\t") for line in text.split("\n", _MAX_ROWS)]
    if len(rows) > _MAX_ROWS:
        raise Invalid(f"The file has more than {_MAX_ROWS:,} rows. Split it.")
    return ((f"row {n}", [cell.strip() for cell in cells]) for n, cells in enumerate(rows, first_row))


def top_rows(text: str, delimiter: str) -> list[Row]:
    """The rows among which a header could be."""
    rows = filter(any, _reader(text[:100_000], delimiter, strict=False))
    return [("", [cell.strip() for cell in cells]) for cells in islice(rows, HEADER_ROWS)]


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise Invalid("A table's separator is one character. For a longer one, use the format “text”.")
    return csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict
    )


def _delimiter(text: str, options: ImportOptions) -> str:
    """The one under which the header can be read, or else the one that splits the most rows."""
    tops = {delimiter: top_rows(text, delimiter) for delimiter in "\t;,|"}
    headed = (delimiter for delimiter, top in tops.items() if header_in(top, options))
    return next(headed, "") or max(tops, key=lambda each: sum(len(cells) > 1 for _, cells in tops[each]))


def _unguarded(rows: Iterator[Row]) -> Iterator[Row]:
    """Only nextq's own files have guards. In any other, '+' is a character in quotes."""
    exported = False
    for n, (place, cells) in enumerate(rows):
        exported = exported or (n < HEADER_ROWS and EXPORT_MARKS.issubset(cells))
        yield place, [unguarded(cell) for cell in cells] if exported else cells
