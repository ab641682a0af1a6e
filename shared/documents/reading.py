"""Reads a file of any supported format into passages. A service does so through `worker.read_apart`."""

from collections.abc import Callable, Iterable
from itertools import islice

from shared.documents.blocks import Block
from shared.documents.formats import checked_name, format_of
from shared.documents.html import html_blocks
from shared.documents.markdown import markdown_blocks
from shared.documents.packing import passages_of
from shared.documents.passages import MAX_COURSE_PASSAGES, Document
from shared.documents.pdf import pdf_blocks
from shared.documents.pdf_lines import pdf_pages
from shared.documents.pdf_margins import without_margins
from shared.documents.plain import plain_blocks
from shared.documents.word import word_blocks
from shared.errors import Invalid
from shared.uploads import decoded

MAX_CHARS = 20_000_000

_TEXT_READERS: dict[str, Callable[[str], Iterable[Block]]] = {
    "text": plain_blocks,
    "markdown": markdown_blocks,
    "html": html_blocks,
}


def read_document(
    name: str, data: bytes, format: str = "", report: Callable[[int, int], None] = lambda done, total: None
) -> Document:
    """Raises `Invalid` with the reason that the file cannot be read. `report` is told of each page."""
    name = checked_name(name)
    format = format_of(name, format, data)
    pages = without_margins(list(pdf_pages(data, report))) if format == "pdf" else []
    blocks = pdf_blocks(pages) if format == "pdf" else _blocks(format, data)
    passages = list(islice(passages_of(name, blocks), MAX_COURSE_PASSAGES + 1))
    if len(passages) > MAX_COURSE_PASSAGES:
        raise Invalid(
            f"The file has over {MAX_COURSE_PASSAGES:,} passages, which is all that a course holds."
        )
    if not passages:
        scanned = " If it is a scan, run it through OCR first." if pages else ""
        raise Invalid(f"The file has no readable text.{scanned}")
    unreadable = tuple(number for number, lines in enumerate(pages, 1) if not lines)
    return Document(
        name=name, format=format, passages=passages, page_count=len(pages), unreadable_pages=unreadable
    )


def _blocks(format: str, data: bytes) -> Iterable[Block]:
    if format == "docx":
        return word_blocks(data)
    # A saved page may be mostly pictures, so its size says little.
    if len(text := decoded(data)) > MAX_CHARS and format != "html":
        raise Invalid(f"The file has {len(text):,} characters; the limit is {MAX_CHARS:,}. Split it.")
    return _TEXT_READERS[format](text)
