"""Uploaded bytes as text, or as an archive that is safe to unpack."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import chardet

from shared.errors import Invalid

MAX_UNPACKED_BYTES = 256 << 20
MAX_ARCHIVE_MEMBERS = 100_000

# Unicode, and what Excel and Notepad write on Korean and Western Windows.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "euc_kr", "cp1252"]
_NO_WESTERN_WORD = re.compile(rb"[\xa1-\xff]{4}")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_ADVICE = "Save it as UTF-8 (in Excel, “CSV UTF-8”)."


def decoded(data: bytes) -> str:
    """The file's text, with every line ending as a line feed, and without a terminal's colour codes."""
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, compat_names=False, include_encodings=_ENCODINGS
    )
    best, *others = (guess["encoding"] or "utf-8" for guess in guesses)
    # Nearly any bytes pass for Western: a word or two of Korean, a damaged file, or another alphabet.
    if best == "cp1252" and ("euc_kr" in others or _NO_WESTERN_WORD.search(data)):
        raise Invalid(f"The file's encoding is unclear: it could be Western, Korean or another. {_ADVICE}")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(best)):
            return _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    raise Invalid(f"The file is not text, or is in an unknown or mixed encoding. {_ADVICE}")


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
