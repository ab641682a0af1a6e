"""A course text as every service holds it. The fields are described in protos/nextq/v1/text.proto."""

from enum import StrEnum

import msgspec

MAX_PASSAGE_CHARS = 1200
MAX_COURSE_PASSAGES = 50_000


class Kind(StrEnum):
    PROSE = "prose"
    LIST = "list"
    TABLE = "table"
    CODE = "code"
    EXERCISE = "exercise"
    APPARATUS = "apparatus"

    @property
    def is_searched(self) -> bool:
        """Whether an answer may come from it. An exercise's options are mostly false."""
        return self not in (Kind.EXERCISE, Kind.APPARATUS)


class Passage(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    file: str
    number: int
    text: str
    kind: Kind = Kind.PROSE
    topic: str = ""
    place: str = ""
    terms: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """What a learner or teacher is shown, such as "cells.pdf, page 12"."""
        return f"{self.file}, {self.place}" if self.place else self.file


class Document(msgspec.Struct, frozen=True, kw_only=True):
    """A file that has been read."""

    name: str
    format: str
    passages: list[Passage]
    page_count: int = 0
    unreadable_pages: tuple[int, ...] = ()


class TextVersion(msgspec.Struct, frozen=True):
    """A course's texts at one revision: `TextVersion(course.uid, course.text_revision)`."""

    course_uid: str
    revision: int


class PassageMatch(msgspec.Struct, frozen=True):
    """The fields are described in protos/nextq/v1/passage_search.proto."""

    passage: Passage
    score: float
    cosine: float
    word_share: float
