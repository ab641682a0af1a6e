"""Slow work that many calls wait for together, and that outlives any one of them."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Lazy(Generic[Key, Value]):
    """Loads each key once, in a thread, on first use. A load that fails is tried again by the next call."""

    def __init__(self, load: Callable[[Key], Value]) -> None:
        self._load = load
        self._loaded: dict[Key, Value] = {}
        self._loading: SharedWork[Key, Value] = SharedWork()

    async def get(self, key: Key) -> Value:
        if key in self._loaded:
            return self._loaded[key]
        return await self._loading.join(key, lambda: self._fill(key))

    async def _fill(self, key: Key) -> Value:
        self._loaded[key] = await asyncio.to_thread(self._load, key)
        return self._loaded[key]


class SharedWork(Generic[Key, Value]):
    """Runs one task for each key at a time. A caller that gives up leaves the task running for the rest."""

    def __init__(self) -> None:
        self._tasks: dict[Key, asyncio.Task[Value]] = {}

    async def join(self, key: Key, work: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
        if key not in self._tasks or self._tasks[key].done():
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(lambda task: self._forget(key, task))
        return await asyncio.shield(self._tasks[key])

    def _forget(self, key: Key, task: asyncio.Task[Value]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
