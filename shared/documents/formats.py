"""The formats of course texts, and which one a file is in."""

import unicodedata
from pathlib import PurePosixPath

from shared.errors import Invalid

MAX_NAME_CHARS = 255

ENDINGS = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "docx",
}
FORMATS = tuple(dict.fromkeys(ENDINGS.values()))

_SIGNATURES = {b"%PDF-": "pdf", b"PK\x03\x04": "docx"}


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    # Spaces of any kind are allowed: macOS puts a narrow one in the names that it makes.
    if not name.strip() or len(name) > MAX_NAME_CHARS or any(unicodedata.category(c)[0] == "C" for c in name):
        raise Invalid(f"A text's name must be 1 to {MAX_NAME_CHARS} printable characters.")
    return name


def format_of(name: str, given: str, data: bytes) -> str:
    if given and given not in FORMATS:
        raise Invalid(f"{given[:40]!r} is not a format of course text. Those are {', '.join(FORMATS)}.")
    if not (format := given or ENDINGS.get(PurePosixPath(name).suffix.lower())):
        raise Invalid(
            "The name does not end in .txt, .md, .html, .pdf or .docx. "
            "Save the file as one of those, or give its format."
        )
    if not data:
        raise Invalid("The file is empty.")
    for signature, real in _SIGNATURES.items():
        if data.startswith(signature) and real != format:
            raise Invalid(f"The file is not {format}; it looks like {real}. Rename it, or give its format.")
    return format
