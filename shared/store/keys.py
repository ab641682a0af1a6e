"""The names of Redis keys. Keys that change together share a hash tag, so Redis Cluster keeps them together."""

import secrets
from enum import StrEnum
from urllib.parse import quote

import msgspec

COURSE_IDS = "nq:courses"


class CoursePart(StrEnum):
    """Every key of a course. Deleting the course deletes each of these."""

    COURSE = "course"
    QUESTIONS = "questions"
    NEVER_SKIP = "never-skip"
    ORDER = "order"
    CHANGES = "changes"
    INDEX = "index"
    LEARNERS = "learners"
    TEXTS = "texts"
    PASSAGES = "passages"
    PASSAGE_INDEX = "passage-index"
    DRAFTS = "drafts"
    GENERATION = "generation"
    REVIEW = "review"
    REVIEW_CHANGES = "review-changes"
    VERSIONS = "versions"
    KEYS = "keys"


class LearnerPart(StrEnum):
    """Every key of a learner in a course. Deleting the learner deletes each of these."""

    LOG = "log"
    REQUESTS = "requests"
    TOKENS = "tokens"
    VECTORS = "vectors"


def new_course_uid(course_id: str) -> str:
    """A name for one life of a course, so that nothing left of a deleted course joins a new one."""
    return f"{_escaped(course_id)}:{secrets.token_hex(6)}"


def course_record_key(course_id: str) -> str:
    return course_key(_escaped(course_id), CoursePart.COURSE)


def course_key(course_uid: str, part: CoursePart) -> str:
    tag, _, life = course_uid.partition(":")
    return f"nq:{{{tag}}}:{part}" if part is CoursePart.COURSE else f"nq:{{{tag}}}:{life}:{part}"


def course_request_key(course_uid: str, request_id: str) -> str:
    """Where the reply to a course's write is kept. It expires by itself."""
    return f"{course_key(course_uid, CoursePart.CHANGES)}:request:{_escaped(request_id)}"


class LearnerRef(msgspec.Struct, frozen=True):
    course_uid: str
    learner_id: str

    def key(self, part: LearnerPart) -> str:
        return f"nq:{{{self.course_uid}:{_escaped(self.learner_id)}}}:{part}"


def _escaped(name: str) -> str:
    return quote(name, safe="")
