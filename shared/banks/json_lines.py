"""JSON Lines: one object a line, with the names that a table's columns have."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from shared.banks.headers import Layout, layout_of
from shared.banks.items import ImportOptions, Item, SkippedItem
from shared.banks.records import Record, questions_of
from shared.errors import Invalid
from shared.uploads import decoded

_LISTS = ("answer", "option", "distractor")
# Numbers keep their spelling: the answer 1.10 is not the answer 1.1.
_OBJECT = msgspec.json.Decoder(dict[str, object], float_hook=str)


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    return questions_of(_records(decoded(data), options))


def _records(text: str, options: ImportOptions) -> Iterator[Record | SkippedItem]:
    layout = lru_cache(64)(lambda names: layout_of(names, options))
    for place, entry in _entries(text):
        try:
            fields = _OBJECT.decode(entry)
            yield _record(place, fields, layout(tuple(fields)))
        except (msgspec.DecodeError, RecursionError):
            yield SkippedItem(place, "It is not a whole JSON object.")
        except Invalid as error:
            yield SkippedItem(place, str(error))


def _entries(text: str) -> Iterator[tuple[str, str | msgspec.Raw]]:
    if not text.lstrip().startswith("["):
        return ((f"line {n}", line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    try:
        entries = msgspec.json.decode(text, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise Invalid(f"The file is neither JSON Lines nor one JSON array: {error}.") from error
    return ((f"item {n}", entry) for n, entry in enumerate(entries, 1))


def _record(place: str, fields: dict[str, object], layout: Layout | None) -> Record:
    if layout is None:
        names = ", ".join(f"“{name[:30]}”" for name in list(fields)[:12])
        raise Invalid(f"It lacks a question or an answer; its fields are {names or 'none'}.")
    values = list(fields.values())
    texts = {
        role: [text for n in at for text in _texts(role, values[n])] for role, at in layout.columns.items()
    }
    return Record(place, layout, texts)


def _texts(role: str, value: object) -> list[str]:
    if role == "option" and isinstance(value, dict):
        value = [value[label] for label in sorted(value, key=lambda label: (len(label), label))]
    values = value if isinstance(value, list) and role in _LISTS else [value]
    if any(isinstance(each, list | dict) for each in values):
        raise Invalid(f"The {role} must be text{', or a list of texts' if role in _LISTS else ''}.")
    return ["" if each is None else str(each).strip() for each in values]
