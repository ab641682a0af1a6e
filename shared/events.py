"""The events of a learner's log: the stored facts from which everything about a learner is replayed.

Most fields are described in protos/nextq/v1/quiz.proto and learner.proto. These structs are part of the
stored format: a new field needs a default, and nothing may be renamed without a migration.
"""

from datetime import datetime
from enum import StrEnum

import msgspec

from shared.grades import Grade, Verdict
from shared.questions import Question


class Reason(StrEnum):
    IN_ORDER = "in_order"
    DEEPER = "deeper"
    NEW_TOPIC = "new_topic"
    NEW_GROUND = "new_ground"
    SECOND_TRY = "second_try"
    REOPENED = "reopened"
    REVIEW = "review"


class _Event(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="event"):
    time: datetime


class Enrolled(_Event, frozen=True, tag="enrolled"):
    enrolment: str
    """Tells this log from an earlier one under the same learner id, which a replica may still remember."""


class Asked(_Event, frozen=True, tag="asked"):
    turn: int
    question: Question
    reason: Reason


class Answered(_Event, frozen=True, tag="answered"):
    turn: int
    question_id: str
    answer: str
    grade: Grade
    reference: str = ""
    will_return: bool = False
    assisted: bool = False
    own_words: str | None = None
    """What may serve as evidence, where that is less than the whole answer."""

    @property
    def statement(self) -> str:
        return self.answer if self.own_words is None else self.own_words


class Passed(_Event, frozen=True, tag="passed"):
    turn: int
    question_id: str


class Skipped(_Event, frozen=True, tag="skipped"):
    question_id: str
    topic: str
    text: str
    evidence: str
    evidence_turn: int
    probability: float
    review: bool = False


class Withdrawn(_Event, frozen=True, tag="withdrawn"):
    turn: int
    question_id: str


class Finished(_Event, frozen=True, tag="finished"):
    at_length: bool = False


class Retaken(_Event, frozen=True, tag="retaken"):
    afresh: bool


class VerdictOverruled(_Event, frozen=True, tag="verdict_overruled"):
    turn: int
    verdict: Verdict


class SkipOverruled(_Event, frozen=True, tag="skip_overruled"):
    question_id: str


class Consulted(_Event, frozen=True, tag="consulted"):
    question: str
    reply: str = ""
    answer: str = ""
    source: str = ""
    outcome: str = "answered"
    """An AskOutcome of ask.proto, in lower case."""
    sentence: str = ""
    understood_as: str = ""
    failure_probability: float | None = None
    reader: str | None = None
    taught: bool = False
    queued: bool = False


Event = (
    Enrolled
    | Asked
    | Answered
    | Passed
    | Skipped
    | Withdrawn
    | Finished
    | Retaken
    | VerdictOverruled
    | SkipOverruled
    | Consulted
)
