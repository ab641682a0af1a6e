"""Questions from the named fields of a table's rows or of JSON objects."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from shared.banks.answer_keys import KeyStyle, chosen, style_of
from shared.banks.headers import Layout
from shared.banks.items import Item, SkippedItem, item
from shared.errors import Invalid
from shared.limits import MAX_BANK_QUESTIONS, MAX_CHOICES
from shared.questions import Question

# 1,200 could be either of two numbers.
_NUMBER = re.compile(r"(?![1-9]\d{0,2},\d{3}$)[-+]?(?:\d++(?:[.,]\d*+)?|\.\d++)(?:[eE][-+]?\d++)?")
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "o", "예", "네", "참"), True)
_FLAGS |= dict.fromkeys(("false", "no", "n", "0", "아니요", "아니오", "거짓"), False)


class Record(msgspec.Struct, frozen=True):
    place: str
    layout: Layout
    fields: dict[str, list[str]]
    """The trimmed values of each role in the layout."""

    def one(self, role: str) -> str:
        values = self.fields.get(role)
        return values[0] if values else ""

    def filled(self, role: str) -> list[str]:
        return [value for value in self.fields.get(role, ()) if value]

    @property
    def options(self) -> list[str]:
        """With their gaps, which keep the letters in place. One cell may hold them all."""
        options = self.fields.get("option", [])
        if len(options) == 1 and (mark := next((mark for mark in "\n|;" if mark in options[0]), None)):
            return [option.strip() for option in options[0].split(mark, MAX_CHOICES)]
        return options


def questions_of(entries: Iterable[Record | SkippedItem], topic: str = "") -> Iterator[Item]:
    """Reads every record first: what keys and ids mean shows only in the whole file."""
    entries = list(islice(entries, MAX_BANK_QUESTIONS + 1))
    records = [entry for entry in entries if isinstance(entry, Record)]
    style = style_of(
        (key, record.options)
        for record in records
        if "option" in record.fields and (key := record.one("answer")) and record.filled("option")
    )
    use_ids = any(
        record.layout.id_is_certain or not (record.one("id") or "0").isdigit() for record in records
    )
    for entry in entries:
        yield (
            item(entry.place, _question, entry, style, use_ids, topic) if isinstance(entry, Record) else entry
        )


def _question(record: Record, style: KeyStyle, use_ids: bool, topic: str) -> Question:
    answers, choices = record.filled("answer"), list(filter(None, record.options))
    if not record.one("question"):
        raise Invalid("The question is empty.")
    if not answers:
        raise Invalid("The answer is empty.")
    if distractors := record.filled("distractor"):
        # Sorted, or the right one would always come first.
        choices = sorted({*answers, *distractors})
    elif choices:
        style = KeyStyle(texts=True) if record.layout.exported else style
        answers = [chosen(key, record.options, style) for key in answers]
    return Question(
        id=record.one("id") if use_ids else "",
        topic=record.one("topic") or topic,
        text=record.one("question"),
        references=tuple(answers),
        choices=tuple(choices),
        never_skip=_flag(record, "never_skip"),
        tolerance=_number(record, "tolerance"),
        source=record.one("source"),
        generated=bool(_flag(record, "generated")),
        difficulty=_number(record, "difficulty"),
    )


def _flag(record: Record, role: str) -> bool | None:
    if not (text := record.one(role)):
        return None
    if text.lower() not in _FLAGS:
        raise Invalid(f"{role} is “{text[:60]}”; write true or false, or leave it empty.")
    return _FLAGS[text.lower()]


def _number(record: Record, role: str) -> float | None:
    if not (text := record.one(role)):
        return None
    if not _NUMBER.fullmatch(text):
        raise Invalid(f"The {role} “{text[:60]}” is not a plain number, such as 0.05.")
    return float(text.replace(",", "."))
