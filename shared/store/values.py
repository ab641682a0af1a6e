"""The content of a Redis key, or a piece of it, in a form that depends on no server or version."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec

_PIECE_ITEMS = 1000
_PIECE_BYTES = 1 << 20

Item = TypeVar("Item")

READ_WHOLE = """
local readers = {string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'}, list = {'LRANGE', 0, -1},
  zset = {'ZRANGE', 0, -1, 'WITHSCORES'}}
local function read_whole(first)
  local found = {}
  for i = first, #KEYS do
    local kind = redis.call('TYPE', KEYS[i]).ok
    local content = kind == 'none' and {} or redis.call(readers[kind][1], KEYS[i], unpack(readers[kind], 2))
    table.insert(found, {kind, kind == 'string' and {content} or content})
  end
  return found
end
"""
"""A Lua function that gives the type and content of each key from `first` on, for `pieces`."""


class Binary(msgspec.Struct, frozen=True):
    base64: bytes


Data = str | Binary


class _Value(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class String(_Value, frozen=True, tag="string"):
    value: Data


class List(_Value, frozen=True, tag="list"):
    items: list[Data]


class Hash(_Value, frozen=True, tag="hash"):
    fields: dict[str, Data | None]


class Set(_Value, frozen=True, tag="set"):
    members: dict[str, bool]


class SortedSet(_Value, frozen=True, tag="zset"):
    scores: dict[str, float | None]


Value = String | List | Hash | Set | SortedSet
"""Each adds to what came before. None, or False in a set, takes a name out again."""


def pieces(kind: str, content: Sequence[bytes]) -> Iterator[Value]:
    """A key's content, as Redis gives it, in values of about a megabyte at most."""
    match kind:
        case "string":
            yield String(_data(content[0]))
        case "list":
            yield from (List(list(map(_data, run))) for run in _runs(content, map(len, content)))
        case "set":
            yield from (Set({m.decode(): True for m in run}) for run in _runs(content, map(len, content)))
        case "hash":
            yield from hash_pieces([name.decode() for name in content[::2]], content[1::2])
        case "zset":
            pairs = list(zip(content[::2], content[1::2], strict=True))
            for run in _runs(pairs, map(len, content[::2])):
                yield SortedSet({name.decode(): float(score) for name, score in run})


def hash_pieces(names: Sequence[str], values: Sequence[bytes | None]) -> Iterator[Hash]:
    for run in _runs(list(zip(names, values, strict=True)), (len(value or b"") for value in values)):
        yield Hash({name: None if value is None else _data(value) for name, value in run})


def commands(value: Value) -> Iterator[tuple[str, Sequence[str | bytes]]]:
    """The commands that write a value, each with the arguments that follow the key."""
    entries: dict[str, list[Sequence[str | bytes]]]
    match value:
        case String(data):
            entries = {"SET": [[_stored(data)]]}
        case List(items):
            entries = {"RPUSH": [[_stored(item)] for item in items]}
        case Hash(fields):
            entries = {
                "HSET": [[name, _stored(data)] for name, data in fields.items() if data is not None],
                "HDEL": [[name] for name, data in fields.items() if data is None],
            }
        case Set(members):
            entries = {
                "SADD": [[name] for name, present in members.items() if present],
                "SREM": [[name] for name, present in members.items() if not present],
            }
        case SortedSet(scores):
            entries = {
                "ZADD": [[repr(score), name] for name, score in scores.items() if score is not None],
                "ZREM": [[name] for name, score in scores.items() if score is None],
            }
    for command, its in entries.items():
        for start in range(0, len(its), _PIECE_ITEMS):
            yield command, [word for entry in its[start : start + _PIECE_ITEMS] for word in entry]


def _runs(items: Sequence[Item], sizes: Iterable[int]) -> Iterator[list[Item]]:
    run, total = list[Item](), 0
    for item, size in zip(items, sizes, strict=True):
        if run and (len(run) == _PIECE_ITEMS or total + size > _PIECE_BYTES):
            yield run
            run, total = [], 0
        run.append(item)
        total += size
    if run:
        yield run


def _data(stored: bytes) -> Data:
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return Binary(stored)


def _stored(data: Data) -> str | bytes:
    return data.base64 if isinstance(data, Binary) else data
