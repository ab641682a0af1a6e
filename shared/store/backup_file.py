"""The backup file: gzipped JSON lines, which name courses, learners and parts, but never a key.

docs/backup.md describes it. Values are kept as they are stored, so the file has the store's format number.
"""

import asyncio
import secrets
import zlib
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from shared.errors import Invalid, WrongState
from shared.store.connection import FORMAT
from shared.store.keys import CoursePart, LearnerPart
from shared.store.values import Value

MAX_LINE_BYTES = 64 << 20

_GZIP = 31
_GZIP_MARK = b"\x1f\x8b"
_PIECE_BYTES = 1 << 20

Decoded = TypeVar("Decoded")


class _Line(msgspec.Struct, frozen=True, tag_field="line", forbid_unknown_fields=True):
    pass


class _Versioned(msgspec.Struct):
    """All that the first lines of every format have in common."""

    line: str
    format: int


class Header(_Line, frozen=True, tag="nextq-backup"):
    format: int
    id: str
    time: datetime


class CourseLine(_Line, frozen=True, tag="course"):
    course: str
    parts: dict[CoursePart, Value]


class LearnerLine(_Line, frozen=True, tag="learner"):
    course: str
    learner: str
    parts: dict[LearnerPart, Value]


class _End(_Line, frozen=True, tag="end"):
    lines: int
    """Between the header and this."""


Line = CourseLine | LearnerLine


async def written(lines: AsyncIterator[Line]) -> AsyncIterator[bytes]:
    """The file, in pieces that each fit in a message."""
    packer = zlib.compressobj(3, wbits=_GZIP)
    waiting, count = bytearray(_encoded(Header(FORMAT, secrets.token_hex(12), datetime.now(UTC)))), 0
    async for line in lines:
        waiting += _encoded(line)
        count += 1
        while len(waiting) >= _PIECE_BYTES:
            yield await asyncio.to_thread(packer.compress, waiting[:_PIECE_BYTES])
            del waiting[:_PIECE_BYTES]
    yield packer.compress(waiting + _encoded(_End(count))) + packer.flush()


async def opened(pieces: AsyncIterator[bytes]) -> tuple[Header, AsyncIterator[Line]]:
    """Trust the lines only once they have ended without an error: the checksum comes last."""
    texts = _split(_unpacked(pieces))
    first = await anext(texts, b"")
    try:
        versioned = msgspec.json.decode(first, type=_Versioned)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise _not_a_backup() from None
    if versioned.line != Header.__struct_config__.tag or versioned.format < 1:
        raise _not_a_backup()
    if versioned.format > FORMAT:
        raise WrongState(
            f"The backup has format {versioned.format}, and this nextq reads up to {FORMAT}. "
            "Upgrade nextq. Nothing was changed."
        )
    return _decoded(first, msgspec.json.Decoder(Header), 1), _lines(texts)


def damaged(how: str) -> Invalid:
    return Invalid(f"The backup is damaged: {how}. Nothing was changed.")


def _not_a_backup() -> Invalid:
    return Invalid("This file is not a nextq backup, or it has been unpacked. Nothing was changed.")


def _encoded(line: _Line) -> bytes:
    text = msgspec.json.encode(line)
    if len(text) >= MAX_LINE_BYTES:
        raise WrongState(f"A stored value is over {MAX_LINE_BYTES >> 20} MiB, so it could not be restored.")
    return text + b"\n"


def _decoded(text: bytes, decoder: "msgspec.json.Decoder[Decoded]", number: int) -> Decoded:
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Invalid(
            f"Line {number:,} of the backup cannot be read. It is damaged, or a newer nextq made it. "
            "Nothing was changed."
        ) from None


async def _lines(texts: AsyncIterator[bytes]) -> AsyncIterator[Line]:
    decoder, count = msgspec.json.Decoder(Line | _End), 0
    async for text in texts:
        line = _decoded(text, decoder, count + 2)
        if isinstance(line, _End):
            if line.lines != count or await anext(texts, None) is not None:
                raise damaged("lines were added or removed")
            return
        count += 1
        yield line
    raise damaged("it is cut short")


async def _split(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    line = bytearray()
    async for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield bytes(line + end)
            line.clear()
        line += rest
        if len(line) > MAX_LINE_BYTES:
            raise damaged(f"a line is over {MAX_LINE_BYTES >> 20} MiB")
    if line:
        yield bytes(line)


async def _unpacked(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    unpacker, start = zlib.decompressobj(_GZIP), b""
    async for piece in pieces:
        start = (start + piece[:2])[:2]
        if not _GZIP_MARK.startswith(start):
            raise _not_a_backup()
        while piece:
            try:
                yield unpacker.decompress(piece, _PIECE_BYTES)
            except zlib.error:
                raise damaged("it fails its checksum") from None
            if unpacker.unused_data:
                raise damaged("something follows its end")
            piece = unpacker.unconsumed_tail
            # A small piece can unpack to a thousand times its size.
            await asyncio.sleep(0)
    if start and not unpacker.eof:
        raise damaged("it is cut short")
