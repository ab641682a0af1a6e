"""Anki's "Notes in Plain Text" export: lines such as "#separator:tab", and then one note a row."""

import re
from collections.abc import Iterator

from shared.banks.anki_notes import Note, items_of
from shared.banks.delimited import rows_of
from shared.banks.headers import is_column_number, named_columns
from shared.banks.items import ImportOptions, Item
from shared.errors import Invalid
from shared.uploads import decoded

_HEADER = re.compile(r"#([a-z ]+):(.*)\n?|#(?: [^\t\n]*)?\n")
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    text, start = decoded(data).lstrip("\n"), 0
    settings: dict[str, str] = {}
    while line := _HEADER.match(text, start):
        settings[line[1] or ""] = (line[2] or "").strip()
        start = line.end()
    separator = options.separator or settings.get("separator") or "tab"
    separator = _SEPARATORS.get(separator.lower(), separator)
    own = {
        name.removesuffix(" column"): int(number) - 1
        for name, number in settings.items()
        if name.endswith(" column") and is_column_number(number)
    }
    names = settings.get("columns", "").split(separator)
    if (named := named_columns(names + [""] * 200, options)) is None:
        raise Invalid("The file has no column of that name. Give columns by number.")
    own |= {role: found[0] for role, found in named.items()}
    for place, cells in rows_of(text[start:], separator, text.count("\n", 0, start) + 1):
        if any(cells):
            yield from items_of(place, _note(cells, own, settings))


def _note(cells: list[str], columns: dict[str, int], settings: dict[str, str]) -> Note:
    known = {name: cells[n] for name, n in columns.items() if n < len(cells)}
    fields = (cell for n, cell in enumerate(cells) if n not in columns.values())
    return Note(
        front=known.get("question", "") if "question" in columns else next(fields, ""),
        back=known.get("answer", "") if "answer" in columns else next(fields, ""),
        deck=known.get("topic") or known.get("deck") or settings.get("deck", ""),
        guid=known.get("id") or known.get("guid", ""),
        is_html=settings.get("html", "true").lower() == "true",
    )
