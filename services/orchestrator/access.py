"""Who is calling, and which courses and learners they may touch. Handlers reach both only through here."""

import time
from contextvars import ContextVar

import msgspec
from cachetools import LRUCache

from services.orchestrator.learners import now
from shared.errors import Forbidden, Overloaded, Unauthenticated
from shared.keys import teacher_keys
from shared.limits import checked_id
from shared.settings import Settings
from shared.store import course_keys, tokens
from shared.store.connection import Store
from shared.store.courses import Course, Courses

LEARNER_SERVICES = frozenset(f"nextq.v1.{name}Service" for name in ("Quiz", "Ask", "Referral", "Progress"))
"""Every other service is for teachers, so one that is added later starts out closed to learners."""

SUITE_WIDE = tuple(
    f"/nextq.v1.{start}"
    for start in ("KeyService/", "BackupService/", "CourseService/CreateCourse", "CourseService/DeleteCourse")
)
"""The methods that a course key cannot call, even for its own course."""

_BURST_SECONDS = 10


class Caller(msgspec.Struct, frozen=True):
    course: Course | None = None
    """The only course that the caller may touch, if they are limited to one."""
    learner_id: str | None = None


_caller: ContextVar[Caller] = ContextVar("caller")


class Access:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._teacher_keys, self._rate = teacher_keys(settings), settings.rate_limit
        self._courses, self._tokens = Courses(store), tokens.Tokens(store)
        self._course_keys = course_keys.CourseKeys(store)
        self._busy_until: LRUCache[tuple[str, str], float] = LRUCache(100_000)

    async def authorize(self, method: str, credential: str) -> None:
        if not credential:
            raise Unauthenticated(
                "Send the header `authorization: Bearer KEY`, with a teacher key or a learner token."
            )
        if self._teacher_keys.accepts(credential):
            _caller.set(Caller())
        elif credential.startswith(tokens.PREFIX):
            course, learner_id = await self._tokens.holder(credential, now())
            if method.split("/")[1] not in LEARNER_SERVICES:
                raise Forbidden("This call needs a teacher key, and that is a learner token.")
            self._limit_rate((course.uid, learner_id))
            _caller.set(Caller(course, learner_id))
        elif credential.startswith(course_keys.PREFIX):
            course = await self._course_keys.course_opened_by(credential)
            if method.startswith(SUITE_WIDE):
                raise Forbidden(
                    f"This call needs the suite's teacher key. That key opens only {course.id!r}."
                )
            _caller.set(Caller(course))
        else:
            raise Unauthenticated("This key is not valid.")

    @property
    def only_course(self) -> Course | None:
        return _caller.get().course

    @property
    def is_teacher(self) -> bool:
        return _caller.get().learner_id is None

    async def course(self, course_id: str) -> Course:
        own = _caller.get().course
        if own is None:
            return await self._courses.get(checked_id("course_id", course_id))
        if course_id and checked_id("course_id", course_id) != own.id:
            raise Forbidden("This key or token is for another course.")
        return own

    async def learner(self, course_id: str, learner_id: str) -> tuple[Course, str]:
        own = _caller.get().learner_id
        if own is None:
            return await self.course(course_id), checked_id("learner_id", learner_id)
        if learner_id and checked_id("learner_id", learner_id) != own:
            raise Forbidden("This token is for another learner.")
        return await self.course(course_id), own

    def _limit_rate(self, learner: tuple[str, str]) -> None:
        clock = time.monotonic()
        busy_until = max(self._busy_until.get(learner, clock), clock) + 1 / self._rate
        if busy_until > clock + _BURST_SECONDS:
            raise Overloaded(f"This token is past its limit of {self._rate} calls a second. Slow down.")
        self._busy_until[learner] = busy_until
