"""A question of a bank, and what makes one valid."""

import math
from enum import StrEnum

import msgspec

from shared.errors import Invalid
from shared.limits import (
    MAX_CHOICES,
    MAX_LABEL_CHARS,
    MAX_QUESTION_CHARS,
    MAX_REFERENCES,
    checked_id,
    checked_text,
)
from shared.text.forms import Language, language_of
from shared.text.numbers import read_number


class Strategy(StrEnum):
    DEEPER = "deeper"
    CHANGE_TOPIC = "change_topic"


class Question(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields are described in protos/nextq/v1/question.proto."""

    id: str = ""
    topic: str = ""
    text: str
    references: tuple[str, ...]
    never_skip: bool | None = None
    choices: tuple[str, ...] = ()
    tolerance: float | None = None
    source: str = ""
    generated: bool = False
    difficulty: float | None = None

    @property
    def language(self) -> Language:
        return language_of(self.text, *self.references)

    @property
    def is_open(self) -> bool:
        """Whether it is answered in words, rather than with an option or a number."""
        return not self.choices and self.tolerance is None


def checked_question(question: Question) -> Question:
    """The question as it is stored. Raises `Invalid` with the reason that it cannot be."""
    references = tuple(dict.fromkeys(checked_text("An answer", text) for text in question.references))
    question = msgspec.structs.replace(
        question,
        id=checked_id("The id", question.id),
        topic=checked_text("The topic", question.topic, MAX_LABEL_CHARS, required=False),
        text=checked_text("The question", question.text),
        references=references,
        choices=tuple(checked_text("An option", text) for text in question.choices),
        source=checked_text("The source", question.source, 1000, required=False),
    )
    if not 1 <= len(references) <= MAX_REFERENCES:
        raise Invalid(f"A question needs 1 to {MAX_REFERENCES} answers, and this has {len(references)}.")
    if sum(map(len, (question.text, *references, *question.choices))) > MAX_QUESTION_CHARS:
        raise Invalid(f"The question, its answers and its options pass {MAX_QUESTION_CHARS:,} characters.")
    if question.difficulty is not None and not 0 <= question.difficulty <= 1:
        raise Invalid("The difficulty must be from 0 to 1.")
    _check_kind(question)
    return question


def _check_kind(question: Question) -> None:
    if question.choices:
        if question.tolerance is not None:
            raise Invalid("A question has options or a tolerance, not both.")
        if not 2 <= len(question.choices) <= MAX_CHOICES:
            raise Invalid(f"A multiple-choice question needs 2 to {MAX_CHOICES} options.")
        if not set(question.references) <= set(question.choices):
            raise Invalid("Each answer of a multiple-choice question must be one of its options.")
    elif question.tolerance is not None:
        if not 0 <= question.tolerance < math.inf:
            raise Invalid("The tolerance must be a number, zero or more.")
        if any(read_number(reference) is None for reference in question.references):
            raise Invalid("Each answer of a numeric question must be a number.")
