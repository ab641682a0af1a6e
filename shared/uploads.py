"""Uploaded bytes as text, or as an archive that is safe to unpack."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import chardet

from shared.errors import Invalid

MAX_UNPACKED_BYTES = 256 << 20
MAX_ARCHIVE_MEMBERS = 100_000

# Unicode, and what Excel and Notepad write on Korean and Western Windows.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "cp1252"]
_NOT_TEXT = "The file is not text in an encoding that can be read. Save it as UTF-8."


def decoded(data: bytes) -> str:
    """The file's text, with every line ending as a line feed."""
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise Invalid(_NOT_TEXT) from error
    if "\0" in text:
        raise Invalid(_NOT_TEXT)
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
