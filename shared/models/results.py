"""Recent results, kept because a class asks the same question of the same text many times."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import msgspec
from cachetools import TTLCache

Result = TypeVar("Result")

_KEPT = 4096
_KEPT_SECONDS = 3600


class RecentResults(Generic[Result]):
    """Keyed by a digest of the whole input, so that a changed text never gets an old result."""

    def __init__(self) -> None:
        self._known: TTLCache[bytes, Result] = TTLCache(_KEPT, _KEPT_SECONDS)

    async def get(self, inputs: object, work: Callable[[], Awaitable[Result]]) -> Result:
        key = hashlib.blake2b(msgspec.msgpack.encode(inputs, order="deterministic")).digest()
        if (result := self._known.get(key)) is None:
            result = self._known[key] = await work()
        return result
