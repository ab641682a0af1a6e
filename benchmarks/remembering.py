"""The orchestrator's calls to the model services, each made once however often a replay repeats it."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

Memory = dict[bytes, Any]


def remember(owner: object, method: str, memory: Memory) -> None:
    """Replace one of an object's async methods, whose result depends on its arguments alone."""
    call: Callable[..., Awaitable[Any]] = getattr(owner, method)

    async def remembered(*arguments: Any, **options: Any) -> Any:
        key = msgspec.json.encode([method, arguments])
        if key not in memory:
            memory[key] = await call(*arguments, **options)
        return memory[key]

    setattr(owner, method, remembered)
