"""What the scorer says of a text. The fields are described in protos/nextq/v1/grade.proto."""

from enum import StrEnum

import msgspec

from shared.questions import Question


class Verdict(StrEnum):
    RIGHT = "right"
    PARTLY_RIGHT = "partly_right"
    WRONG = "wrong"
    UNRELATED = "unrelated"


class Basis(StrEnum):
    VERIFIER = "verifier"
    MATCH = "match"
    NO_ATTEMPT = "no_attempt"
    LITERAL_CONFLICT = "literal_conflict"
    KEYWORDS_ONLY = "keywords_only"
    SIMILARITY = "similarity"


class Probabilities(msgspec.Struct, frozen=True, omit_defaults=True):
    right: float = 0.0
    partly_right: float = 0.0
    wrong: float = 0.0
    unrelated: float = 0.0

    def of(self, verdict: Verdict) -> float:
        return float(getattr(self, verdict))


class Levels(msgspec.Struct, frozen=True, omit_defaults=True):
    word_overlap: float = 0.0
    word_vectors: float = 0.0
    phrase: float = 0.0
    sentence: float = 0.0


class Grade(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    verdict: Verdict
    basis: Basis
    probabilities: Probabilities
    score: float = 0.0
    cover_probability: float = 0.0
    covers: bool = False
    levels: Levels = Levels()
    evidence: str = ""


class Pair(msgspec.Struct, frozen=True):
    """A text to be judged as an answer to a question."""

    question: Question
    text: str
    replied_to: str = ""
