"""Uploaded bytes as text, or as an archive that is safe to unpack."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shared.errors import Invalid

MAX_UNPACKED_BYTES = 256 << 20
MAX_ARCHIVE_MEMBERS = 100_000

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
}
# Statistical detectors misread a file that has only a word or two outside ASCII, so the bytes' shape decides.
# In CP949 they come in pairs: a symbol, or a character that is not inside a Latin word, as "çã" is in "ação".
_KOREAN = re.compile(
    rb"\xa1[\xa1-\xbf]|[\xa1-\xa9][\xa1-\xfe](?![a-z])"
    rb"|(?:[\xb0-\xc8]|(?<![A-Za-z])[\xca-\xfd])[\xa1-\xfe](?![A-Za-z])"
)
# Whole words of such bytes are another alphabet, and the rest is UTF-8 that something has damaged.
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{4}|[\xc2\xc3\xe2][\x80-\xbf]|[\xea-\xed][\x80-\xbf]{2}[\xea-\xed]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def decoded(data: bytes) -> str:
    """The file's text, with every line ending as a line feed, and without a terminal's colour codes."""
    for encoding in _encodings(data):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := data.decode(encoding)):
                return _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    raise Invalid(
        "The file is not text, or is in an unknown or mixed encoding. Save it as UTF-8 (in Excel, “CSV UTF-8”)."
    )


def _encodings(data: bytes) -> Iterator[str]:
    """Unicode, and then what Excel and Notepad write on Korean and Western Windows."""
    if marked := next((name for mark, name in _MARKS.items() if data.startswith(mark)), None):
        yield marked
    elif 16 * data.count(0) > len(data):
        yield "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    else:
        yield "utf-8"
        if _KOREAN.search(data):
            yield "cp949"
        if not _NOT_WESTERN.search(data):
            yield "cp1252"


@contextmanager
def opened_zip(data: bytes, limit: int = MAX_UNPACKED_BYTES) -> Iterator[zipfile.ZipFile]:
    """The archive, unless it is damaged or unpacks to more than `limit` bytes.

    Read members with `unpacked`, or call `check_zip` before handing the bytes to another library.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_directory(archive.infolist(), limit)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise Invalid(
            "The file is damaged, or is not what its name says. Save or export it again."
        ) from error


def unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # With no size, zipfile inflates up to 2 GiB before it notices that the directory lied.
        return member.read(archive.getinfo(name).file_size + 1)


def check_zip(data: bytes, limit: int = MAX_UNPACKED_BYTES) -> None:
    """Raises `Invalid` unless the archive is whole and really unpacks to at most `limit` bytes."""
    with opened_zip(data, limit) as archive:
        if archive.testzip() is not None:
            raise zipfile.BadZipFile


def _check_directory(members: list[zipfile.ZipInfo], limit: int) -> None:
    if len(members) > MAX_ARCHIVE_MEMBERS:
        raise Invalid(f"The file holds {len(members):,} parts; the limit is {MAX_ARCHIVE_MEMBERS:,}.")
    if (size := sum(member.file_size for member in members)) > limit:
        raise Invalid(f"The file unpacks to {size >> 20:,} MiB; the limit is {limit >> 20:,} MiB.")
    if any(member.flag_bits & 1 for member in members):
        raise Invalid("The file is protected by a password. Save a copy without one.")
    # zipfile cannot bound what one read of the other methods yields, and no office program writes them.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise Invalid("The file is packed by an unusual method. Save or export it again.")
