"""The items of a teacher's queue. protos/nextq/v1/review.proto describes most fields.

These structs are part of the stored format: a new field needs a default.
"""

from datetime import datetime
from enum import StrEnum

import msgspec

from shared.grades import Verdict


class Kind(StrEnum):
    QUESTION = "question"
    REWRITE = "rewrite"
    UNSURE = "unsure"
    DISPUTE = "dispute"


class State(StrEnum):
    OPEN = "open"
    REPLIED = "replied"
    DISMISSED = "dismissed"


class Voice(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One learner's part in an item. Their words are kept only here, so that they can be taken out again."""

    learner_id: str
    text: str
    time: datetime
    turn: int = 0
    verdict: Verdict | None = None
    assisted: bool = False
    disputed: bool = False
    comment: str = ""
    collected: int = 0
    """The edition of the item that the learner last collected."""


class Item(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: Kind
    time: datetime
    state: State = State.OPEN
    edition: int = 0
    """How many times the teacher has replied to it, withdrawn or dismissed it."""
    wording: str = ""
    """The question in words that are no learner's: the teacher's, the bank's or a rule's."""
    voices: tuple[Voice, ...] = ()
    doubt: float = 1.0
    off_subject: bool = False
    guess: str = ""
    answer: str = ""
    same_as: str = ""
    serial: int = 0
    """Counts taught answers from 1. It decides for good whether one is set aside from training."""
    rule: str = ""
    origin: str = ""
    question_id: str = ""
    reference: str = ""
    ruling: Verdict | None = None
    accepted: str = ""

    @property
    def is_question(self) -> bool:
        return self.kind in (Kind.QUESTION, Kind.REWRITE)

    @property
    def is_taught(self) -> bool:
        return self.is_question and self.state is State.REPLIED

    @property
    def question(self) -> str:
        return self.wording or (self.voices[0].text if self.voices else "")

    @property
    def waiting(self) -> list[Voice]:
        """The learners who were told that the teacher would see it."""
        return [voice for voice in self.voices if self.is_question or voice.disputed]


class Suggestion(msgspec.Struct, frozen=True):
    item_id: str
    question: str
    answer: str


class Rewrite(msgspec.Struct, frozen=True):
    """ask_back.proto describes this and `TaughtExample`."""

    question: str
    rule: str
    origin: str


class TaughtExample(msgspec.Struct, frozen=True):
    question: str
    passages: list[str]
    answer: str
    set_aside: bool


class TrainedMemory(msgspec.Struct, frozen=True):
    weights: bytes
    mrr_before: float
    mrr_after: float
