"""Pages of a list that is worked out item by item."""

from collections.abc import AsyncIterator

from services.orchestrator.paging import Cursor, Item, page


async def first_page(items: AsyncIterator[tuple[Cursor, Item]], size: int) -> tuple[list[Item], str]:
    """As `page`, taking no more items than it needs."""
    found = []
    async for item in items:
        found.append(item)
        if len(found) > size:
            break
    return page(found, size)
