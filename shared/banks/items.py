"""What every format's reader is given, and what it yields."""

from collections.abc import Callable
from typing import ParamSpec

import msgspec

from shared.errors import Invalid
from shared.questions import Question

P = ParamSpec("P")

BLANK = "_____"
MAX_GAPS = 100
MEDIA = "\x1a"
"""Stands where a picture or a recording was. No stored text holds a control character."""

SEVERAL_TO_TICK = "Several options must be chosen together, which is not supported."
ESSAY = "An essay question has no answer to grade against."
GAP_COUNT = f"A cloze question needs 1 to {MAX_GAPS} gaps."
NEEDS_MEDIA = "The question needs a picture or a sound, which cannot be shown."


class ImportOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The fields are described in protos/nextq/v1/bank.proto."""

    format: str = ""
    question_column: str = ""
    answer_column: str = ""
    topic_column: str = ""
    id_column: str = ""
    topic: str = ""
    separator: str = ""


class SkippedItem(msgspec.Struct, frozen=True):
    place: str
    reason: str


class Aside(SkippedItem, frozen=True):
    """A part of the file that is plainly no question, such as a title. It is reported, but not counted."""


class ReadItem(msgspec.Struct, frozen=True):
    """A question as its file gives it: not yet checked, and perhaps without an id."""

    place: str
    question: Question


Item = ReadItem | SkippedItem


def item(place: str, read: Callable[P, Question], /, *args: P.args, **kwargs: P.kwargs) -> Item:
    """What `read` returns, or a skip with the reason that it raised."""
    try:
        return ReadItem(place, read(*args, **kwargs))
    except Invalid as error:
        return SkippedItem(place, str(error))


def without_media(question: Question) -> Question:
    """An answer can do without its illustration, but a question or an option cannot."""
    if MEDIA in question.text or any(MEDIA in choice for choice in question.choices):
        raise Invalid(NEEDS_MEDIA)
    if not any(MEDIA in reference for reference in question.references):
        return question
    references = tuple(reference.replace(MEDIA, "").strip() for reference in question.references)
    if not all(references):
        raise Invalid("The answer is only a picture or a sound.")
    return msgspec.structs.replace(question, references=references)


def unsupported(kind: str) -> Invalid:
    return Invalid(f"Questions of the kind “{kind[:60]}” are not supported.")
