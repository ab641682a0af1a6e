"""Keeps the indexes of recently used courses, and brings each up to the revision that a call names."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Generic, Protocol, TypeVar

from cachetools import LRUCache

from shared.lazy import SharedWork

_REPORT_SECONDS = 0.2


class Revised(Protocol):
    @property
    def revision(self) -> int: ...


Index = TypeVar("Index", bound=Revised)
Report = Callable[[int, int], None]


class Revisions(Generic[Index]):
    """`update` makes the current index, given a course's uid, its last index and where to report."""

    def __init__(
        self,
        update: Callable[[str, Index | None, Report], Awaitable[Index]],
        capacity: int,
        size: Callable[[Index], int],
    ) -> None:
        self._make = update
        self._indexes: LRUCache[str, Index] = LRUCache(capacity, size)
        self._updates: SharedWork[str, Index] = SharedWork()
        self._progress: dict[str, tuple[int, int]] = {}

    async def at(self, uid: str, revision: int) -> Index:
        """The course's index, at that revision or a later one."""
        index = self._indexes.get(uid)
        # The first update may be one that began before the revision was written; the second cannot be.
        for _ in range(2):
            if index is None or index.revision < revision:
                index = await self._updates.join(uid, lambda: self._update(uid))
        assert index is not None
        return index

    async def progress(self, uid: str, revision: int) -> AsyncIterator[tuple[int, int]]:
        """Items done, and items to do, until the index is ready."""
        work = asyncio.create_task(self.at(uid, revision))
        total = 0
        try:
            while not (await asyncio.wait([work], timeout=_REPORT_SECONDS))[0]:
                done, total = self._progress.get(uid, (0, total))
                yield done, total
            work.result()
            yield total, total
        finally:
            work.cancel()

    async def _update(self, uid: str) -> Index:
        def report(done: int, total: int) -> None:
            self._progress[uid] = done, total

        try:
            self._indexes[uid] = index = await self._make(uid, self._indexes.get(uid), report)
        finally:
            self._progress.pop(uid, None)
        return index
