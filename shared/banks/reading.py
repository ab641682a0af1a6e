"""Reads a bank file of any format into usable questions, and reasons for the rest."""

import importlib
from collections.abc import Iterator

import msgspec

from shared.banks.formats import READERS, format_of
from shared.banks.ids import Register
from shared.banks.items import Aside, ImportOptions, Item, ReadItem, SkippedItem, item, without_media
from shared.errors import Invalid
from shared.limits import MAX_BANK_QUESTIONS, MAX_LABEL_CHARS, MAX_UPLOAD_BYTES, checked_text
from shared.questions import Question

__all__ = ["BankFile", "ImportOptions", "ImportReport", "SkippedItem", "read_bank"]

MAX_LINES = 4_000_000
# Gaps, templates and compression all make more text than the file holds.
MAX_CHARS = 100_000_000
_PREVIEWED = 3


class ImportReport(msgspec.Struct, frozen=True, kw_only=True):
    """The fields are described in protos/nextq/v1/bank.proto."""

    format: str
    found: int
    usable: int
    skipped_count: int
    skipped: list[SkippedItem]
    ignored: list[SkippedItem]
    preview: list[Question]


class BankFile(msgspec.Struct, frozen=True):
    format: str
    questions: list[Question]
    skipped: list[SkippedItem]
    ignored: list[SkippedItem] = []
    """What is plainly no question: titles, comments, descriptions. It does not count as found."""

    @property
    def found(self) -> int:
        return len(self.questions) + len(self.skipped)

    def report(self, listed: int | None = None) -> ImportReport:
        """With at most `listed` skipped items, and as many ignored ones."""
        return ImportReport(
            format=self.format,
            found=self.found,
            usable=len(self.questions),
            skipped_count=len(self.skipped),
            skipped=self.skipped[:listed],
            ignored=self.ignored[:listed],
            preview=self.questions[:_PREVIEWED],
        )


def read_bank(file_name: str, data: bytes, options: ImportOptions) -> BankFile:
    """Raises `Invalid`, naming the cause, if the file as a whole is unreadable or ambiguous."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise Invalid(f"The file is larger than {MAX_UPLOAD_BYTES >> 20} MiB. Split it.")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise Invalid(f"The file has more than {MAX_LINES:,} lines. Split it.")
    if not data.strip():
        raise Invalid("The file is empty.")
    register = Register(file_name, checked_text("The topic", options.topic, MAX_LABEL_CHARS, required=False))
    if options.separator.lower() in ("tab", "\\t"):
        options = msgspec.structs.replace(options, separator="\t")
    bank = BankFile(format_of(file_name, data, options), [], [])
    for read in _items(bank.format, data, options):
        if isinstance(read, ReadItem):
            read = item(read.place, _admitted, read, register)
        if isinstance(read, ReadItem):
            bank.questions.append(read.question)
        else:
            (bank.ignored if isinstance(read, Aside) else bank.skipped).append(read)
    return bank


def _admitted(read: ReadItem, register: Register) -> Question:
    return register.admitted(read.place, without_media(read.question))


def _items(format: str, data: bytes, options: ImportOptions) -> Iterator[Item]:
    # Imported on demand, so that a CSV file does not pay for the libraries of every other format.
    reader = importlib.import_module(f"shared.banks.{READERS[format]}")
    chars = 0
    for count, read in enumerate(reader.read(data, options), 1):
        if isinstance(read, ReadItem):
            chars += sum(map(len, (read.question.text, *read.question.references, *read.question.choices)))
        if count > MAX_BANK_QUESTIONS:
            raise Invalid(f"The file holds more than {MAX_BANK_QUESTIONS:,} questions, the limit of a bank.")
        if chars > MAX_CHARS:
            raise Invalid(f"The file's questions come to more than {MAX_CHARS:,} characters. Split it.")
        yield read
