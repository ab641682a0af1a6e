"""Values that cost a model run to make, kept in Redis beside what they were made from. Safe to lose."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from shared.errors import Overloaded
from shared.store.connection import Store

_PAGE = 1000

# Without the check, a slow writer would bring back part of a learner or course that was just deleted.
_PUT = """#!lua
if redis.call('EXISTS', KEYS[2]) == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end
"""


class Cache:
    def __init__(self, store: Store, key: str, source_key: str) -> None:
        self._store, self._key, self._source_key = store, key, source_key

    async def get(self, names: Sequence[str]) -> list[bytes | None]:
        values: list[bytes | None] = []
        for start in range(0, len(names), _PAGE):
            values += await self._store.call("hmget", self._key, names[start : start + _PAGE])
        return values

    async def put(self, values: Mapping[str, bytes]) -> None:
        flat = [part for item in values.items() for part in item]
        with suppress(Overloaded):
            for start in range(0, len(flat), 2 * _PAGE):
                await self._store.run(_PUT, [self._key, self._source_key], flat[start : start + 2 * _PAGE])
