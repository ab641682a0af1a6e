"""Streams of files: reading a client's within the upload limit, and cutting ours into messages."""

from collections.abc import AsyncIterator, Iterator
from typing import TypeVar

from google.protobuf.message import Message

from shared.errors import Invalid
from shared.limits import MAX_UPLOAD_BYTES

Part = TypeVar("Part", bound=Message)

_FRAMING_BYTES = _PIECE_BYTES = 1 << 20


async def collected(stream: AsyncIterator[Part]) -> list[Part]:
    """Every message of the stream; there is at least one."""
    messages, size = [], 0
    async for message in stream:
        # Even an empty message costs memory.
        size += max(message.ByteSize(), 200)
        if size > MAX_UPLOAD_BYTES + _FRAMING_BYTES:
            raise Invalid(f"One call can send at most {MAX_UPLOAD_BYTES >> 20} MiB. Nothing was saved.")
        messages.append(message)
    if not messages:
        raise Invalid("The stream held no messages.")
    return messages


def pieces(data: bytes) -> Iterator[bytes]:
    return (data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES))
