"""What the orchestrator and the generator tell each other. question_generator.proto has the fields."""

from enum import StrEnum

import msgspec

from shared.documents.passages import Passage


class Cause(StrEnum):
    """Why a sentence gave no question, in the order in which it is checked."""

    NOT_PROSE = "not_prose"
    UNSUPPORTED_LANGUAGE = "unsupported_language"
    NO_FACT = "no_fact"
    ALREADY_USED = "already_used"
    NO_ANSWER = "no_answer"
    ILL_FORMED = "ill_formed"
    NEEDS_PASSAGE = "needs_passage"
    GIVES_ANSWER = "gives_answer"
    READER_DISAGREED = "reader_disagreed"
    NOT_TRUSTED = "not_trusted"
    DUPLICATE = "duplicate"


class Target(msgspec.Struct, frozen=True):
    passage: Passage
    start: int
    end: int
    answer: str = ""

    @property
    def sentence(self) -> str:
        return self.passage.text[self.start : self.end]


class Plan(msgspec.Struct, frozen=True):
    targets: list[Target]
    dropped: dict[str, int]


class Wording(msgspec.Struct, frozen=True):
    question: str
    answer: str
    answer_start: int
    confidence: float


class Offer(msgspec.Struct, frozen=True):
    wordings: list[Wording]
    fault: str = ""


class AnswerPrompt(msgspec.Struct, frozen=True):
    text: str
    answer: str
    answer_start: int | None = None
    heading: str = ""
