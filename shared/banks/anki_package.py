"""Anki's .apkg and .colpkg: a zip around an SQLite database."""

import itertools
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing

import msgspec
import zstandard
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from shared.banks.anki_notes import Note, items_of
from shared.banks.html_text import visible
from shared.banks.items import ImportOptions, Item, SkippedItem
from shared.errors import Invalid
from shared.uploads import MAX_UNPACKED_BYTES, opened_zip, unpacked

# Newest first: beside a newer one, collection.anki2 holds only a card that says "please update".
_COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_MAX_MILLION_STEPS = 50
_MAX_TEMPLATE_PARTS = 500
_MAX_CARD_CHARS = 2_000_000
_PLACEHOLDER = re.compile(r"\{\{([^{}]*+)\}\}")
_NOTES = """select guid, mid, flds, deck, card from notes left join
    (select nid, iif(odid, odid, did) as deck, min(ord) as card from cards group by nid) on nid = notes.id
    order by notes.id"""


class _Field(msgspec.Struct):
    name: str


class _Template(msgspec.Struct):
    qfmt: str = ""
    afmt: str = ""


class _NoteType(msgspec.Struct):
    flds: list[_Field] = []
    tmpls: list[_Template] = []


class _Card(msgspec.Struct):
    """A template, made ready for many notes."""

    fields: list[str]
    front: list[str]
    """Text and placeholders by turns."""
    back: list[str]
    """The fields that only the back shows."""


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    try:
        with closing(_database(_collection(data))) as database:
            yield from _items(database)
    except (
        sqlite3.Error,
        zstandard.ZstdError,
        msgspec.DecodeError,
        DecodeError,
        TypeError,
        ValueError,
    ) as error:
        raise Invalid("The package's collection is damaged. Export it from Anki again.") from error


def _collection(data: bytes) -> bytes:
    with opened_zip(data) as archive:
        name = next((name for name in _COLLECTIONS if name in archive.namelist()), None)
        if name is None:
            raise Invalid("The file is not an Anki package: it holds no collection.")
        collection = unpacked(archive, name)
    if name.endswith("b"):
        collection = zstandard.ZstdDecompressor().stream_reader(collection).read(MAX_UNPACKED_BYTES + 1)
        if len(collection) > MAX_UNPACKED_BYTES:
            raise Invalid(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB, the limit.")
    return collection


def _database(collection: bytes) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    # These two bytes ask for a write-ahead log, which a database in memory cannot have.
    database.deserialize(b"".join((collection[:18], b"\1\1", memoryview(collection)[20:])))
    database.create_collation("unicase", lambda a, b: (a > b) - (a < b))
    # The schema is the sender's: "notes" could be a view that never ends.
    steps = itertools.count()
    database.set_progress_handler(lambda: next(steps) > _MAX_MILLION_STEPS, 1_000_000)
    database.set_authorizer(lambda *action: sqlite3.SQLITE_DENY if action[4] else sqlite3.SQLITE_OK)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 32 << 20)
    return database


def _items(database: sqlite3.Connection) -> Iterator[Item]:
    types, decks = _catalogue(database)
    cards = {(key, n): _card(kind, each) for key, kind in types.items() for n, each in enumerate(kind.tmpls)}
    for n, (guid, type_id, values, deck, number) in enumerate(database.execute(_NOTES), 1):
        # A cloze note's cards are numbered by gap, and share one template.
        if (card := cards.get((type_id, number)) or cards.get((type_id, 0))) is None:
            yield SkippedItem(f"note {n}", "Its note type is missing from the package.")
            continue
        fields = dict(zip(card.fields, str(values).split("\x1f"), strict=False))
        front = list(_front(card.front, fields))
        if len(card.front) > _MAX_TEMPLATE_PARTS or sum(map(len, front)) > _MAX_CARD_CHARS:
            yield SkippedItem(f"note {n}", "Its card is too long.")
            continue
        back = next((fields[name] for name in card.back if fields.get(name, "").strip()), "")
        yield from items_of(f"note {n}", Note("".join(front), back, decks.get(deck, ""), str(guid)))


def _catalogue(database: sqlite3.Connection) -> tuple[dict[int, _NoteType], dict[int, str]]:
    """Note types and deck names by id. Older collections keep them as JSON, newer ones in tables."""
    models, decks = database.execute("select models, decks from col").fetchone()
    if models and (types := msgspec.json.decode(models, type=dict[int, _NoteType])):
        return types, {
            key: deck.name for key, deck in msgspec.json.decode(decks, type=dict[int, _Field]).items()
        }
    types = {}
    for key, name in database.execute("select ntid, name from fields order by ntid, ord"):
        types.setdefault(key, _NoteType()).flds.append(_Field(name))
    for key, config in database.execute("select ntid, config from templates order by ntid, ord"):
        message = Empty.FromString(config)
        fields = UnknownFieldSet(message)
        sides = {fields[n].field_number: fields[n].data for n in range(len(fields))}
        template = _Template(*(str(sides.get(number, b""), "utf-8") for number in (1, 2)))
        types.setdefault(key, _NoteType()).tmpls.append(template)
    return types, dict(database.execute("select id, name from decks"))


def _card(kind: _NoteType, template: _Template) -> _Card:
    front = _PLACEHOLDER.split(visible(template.qfmt))[: _MAX_TEMPLATE_PARTS + 1]
    shown = {_field_name(placeholder) for placeholder in front[1::2] if _is_shown(placeholder)}
    back = dict.fromkeys(map(_field_name, _PLACEHOLDER.findall(visible(template.afmt))))
    names = [field.name for field in kind.flds]
    return _Card(names, front, [name for name in back if name in names and name not in shown])


def _front(parts: list[str], fields: dict[str, str]) -> Iterator[str]:
    """The template filled in. {{#Name}} … {{/Name}} shows only if that field is filled, {{^Name}} if not."""
    sections: list[bool] = []
    for n, part in enumerate(parts):
        if n % 2 and part.startswith(("#", "^")):
            sections.append(bool(fields.get(part[1:].strip(), "").strip()) == part.startswith("#"))
        elif n % 2 and part.startswith("/"):
            sections = sections[:-1]
        elif all(sections) and (n % 2 == 0 or _is_shown(part)):
            yield fields.get(_field_name(part), "") if n % 2 else part


def _field_name(placeholder: str) -> str:
    return placeholder.rpartition(":")[2].strip()


def _is_shown(placeholder: str) -> bool:
    """Not a box to type the answer in, a hint behind a link, or speech."""
    return not placeholder.strip().startswith(("type:", "hint:", "tts "))
