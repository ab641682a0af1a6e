"""CSV that Excel opens with Korean intact and no cell run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Apostrophes already in front are matched too, so that the guard can always be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Numbers stay numbers, None is an empty cell, and text that looks like a formula gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(map(_guarded, row) for row in rows)
    # Without the byte-order mark, Excel reads the file in the computer's legacy encoding.
    return out.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    """The text that `csv_bytes` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return f"'{text}" if _FORMULA.match(text) else text
