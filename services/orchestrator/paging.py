"""Pages of list calls."""

import base64
from collections.abc import AsyncIterator, Sequence
from typing import Protocol, TypeVar

import msgspec

from shared.errors import Invalid

Cursor = TypeVar("Cursor", int, str)
Item = TypeVar("Item")

_DEFAULT_SIZE, _MAX_SIZE = 100, 1000
_MAX_BYTES = 3 << 20
"""Clients refuse a message over 4 MiB unless told otherwise."""


class PageRequest(Protocol):
    page_size: int
    page_token: str


def page_size(request: PageRequest) -> int:
    if request.page_size < 0:
        raise Invalid("page_size cannot be negative.")
    return min(request.page_size or _DEFAULT_SIZE, _MAX_SIZE)


def cursor(request: PageRequest, first: Cursor) -> Cursor:
    """Where the previous page ended, or `first`."""
    if not request.page_token:
        return first
    try:
        return msgspec.msgpack.decode(base64.urlsafe_b64decode(request.page_token), type=type(first))
    except (ValueError, msgspec.DecodeError):
        raise Invalid("page_token is not one that this call returned.") from None


def page(items: Sequence[tuple[Cursor, Item]], size: int) -> tuple[list[Item], str]:
    """The items that fit, and the next page's token. Pass more than `size` items if there are more."""
    taken: list[Item] = []
    used = 0
    for _, item in items[:size]:
        used += len(msgspec.msgpack.encode(item))
        if taken and used > _MAX_BYTES:
            break
        taken.append(item)
    if len(taken) == len(items):
        return taken, ""
    return taken, base64.urlsafe_b64encode(msgspec.msgpack.encode(items[len(taken) - 1][0])).decode()


async def first_page(items: AsyncIterator[tuple[Cursor, Item]], size: int) -> tuple[list[Item], str]:
    """As `page`, taking no more items than it needs."""
    found = []
    async for item in items:
        found.append(item)
        if len(found) > size:
            break
    return page(found, size)
