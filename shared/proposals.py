"""What the orchestrator asks the retriever for. The fields are described in protos/nextq/v1/retriever.proto."""

import msgspec

from shared.questions import Question


class BankVersion(msgspec.Struct, frozen=True):
    course_uid: str
    revision: int


class Statement(msgspec.Struct, frozen=True):
    turn: int
    text: str
    replied_to: str


class Wanted(msgspec.Struct, frozen=True, kw_only=True):
    bank: BankVersion
    learner_id: str
    enrolment: str
    log_length: int
    latest: Statement | None = None
    since_turn: int = 0
    follow_id: str = ""
    done_ids: list[str] = []
    topics: list[str] = []
    known_topics_only: bool = False
    topic_visits: dict[str, int] = {}
    only_ids: list[str] = []
    untouched: bool = False
    limit: int = 1


class Candidate(msgspec.Struct, frozen=True):
    question: Question
    statements: list[Statement]
    unrelated: bool


class Match(msgspec.Struct, frozen=True):
    question_id: str
    score: float
