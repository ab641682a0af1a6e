"""A reader's answer, as the reader, the failure classifier and their callers all hold it."""

from typing import Literal, Protocol

import msgspec

ReaderKind = Literal["fast", "careful", "memory"]
FailureMethod = Literal["combined", "similarity_matrix", "question_only", "overlap", "chance"]

MAX_BATCH = 256
MAX_QUESTION_CHARS = 2000
FAILURE_F1 = 0.5
"""An answer whose F1 is under this has failed."""


class Query(msgspec.Struct, frozen=True):
    question: str
    passages: list[str]
    taught_answers: list[str] = []


class Reading(msgspec.Struct, frozen=True, kw_only=True):
    """reader.proto describes the fields."""

    model: str
    answer: str = ""
    sentence: str = ""
    passage: int | None = None
    excerpt: str = ""
    confidence: float = 0.0
    signals: dict[str, float] = {}


class Reader(Protocol):
    async def read(self, query: Query, *, background: bool = False) -> Reading: ...


class Attempt(msgspec.Struct, frozen=True):
    """reader_failure_classifier.proto describes this and `Assessment`."""

    question: str
    reading: Reading
    other: Reading | None = None


class Assessment(msgspec.Struct, frozen=True):
    failure_probability: float
    trusted: bool


class Trial(msgspec.Struct, frozen=True):
    """A reading of a question whose right answers are known: what the failure classifier learns from."""

    example: str
    source: str
    question: str
    answers: list[str]
    reading: Reading


def trials_file(model: str, split: str) -> str:
    """The name under which the reader's training leaves a model's trials for the classifier's."""
    return f"trials-{model}-{split}.jsonl.gz"
