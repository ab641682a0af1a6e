"""Courses: their settings, their rosters, and their deletion."""

import msgspec

from shared.errors import AlreadyExists, NotFound, WrongState
from shared.proposals import BankVersion
from shared.questions import Strategy
from shared.store.connection import Store
from shared.store.keys import (
    COURSE_IDS,
    CoursePart,
    LearnerPart,
    LearnerRef,
    course_key,
    course_record_key,
    new_course_uid,
)


class CourseSettings(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields are described in protos/nextq/v1/course.proto."""

    title: str = ""
    strategy: Strategy = Strategy.DEEPER
    topics: tuple[str, ...] = ()
    single_try: bool = False
    quiz_length: int = 0
    retakes: int | None = None
    exam: bool = False
    accept_generated: bool = False


class Course(msgspec.Struct, frozen=True):
    id: str
    uid: str
    settings: CourseSettings
    revision: int
    question_count: int
    text_revision: int

    @property
    def bank(self) -> BankVersion:
        return BankVersion(self.uid, self.revision)

    def key(self, part: CoursePart) -> str:
        return course_key(self.uid, part)

    def learner(self, learner_id: str) -> LearnerRef:
        return LearnerRef(self.uid, learner_id)


IF_LIVE = """#!lua
local live = redis.call('HMGET', KEYS[1], 'uid', 'deleting')
if live[1] ~= ARGV[1] or live[2] then return false end
"""
"""Starts a script that writes to a course, given its record's key and its uid. Returns nil if it is gone.

The first line makes Redis refuse the whole script when it is out of memory, rather than stop halfway.
"""

_CREATE = """#!lua
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('HSET', KEYS[1], 'uid', ARGV[1], 'settings', ARGV[2]) end
return redis.call('HEXISTS', KEYS[1], 'deleting')
"""
_UPDATE = IF_LIVE + "return redis.call('HSET', KEYS[1], 'settings', ARGV[2])"
_ENROL = IF_LIVE + "return redis.call('ZADD', KEYS[2], 0, ARGV[2])"
# Deleting must work when Redis is full, since that is how it gets less so.
_START_DELETING = """#!lua flags=allow-oom
local uid = redis.call('HGET', KEYS[1], 'uid')
if uid then redis.call('HSET', KEYS[1], 'deleting', 1) end
return uid
"""
_FINISH_DELETING = """#!lua flags=allow-oom
if redis.call('HGET', KEYS[1], 'uid') == ARGV[1] then redis.call('UNLINK', unpack(KEYS)) end
"""


def no_such_course(course_id: str) -> NotFound:
    return NotFound(f"There is no course {course_id!r}.")


def being_deleted(course_id: str) -> WrongState:
    return WrongState(f"The course {course_id!r} is being deleted. Repeat the delete to finish it.")


class Courses:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create(self, course_id: str, settings: CourseSettings) -> Course:
        # Listed first: a crash then leaves a name that lists ignore, not a course that none shows.
        await self._store.call("zadd", COURSE_IDS, {course_id: 0})
        arguments = [new_course_uid(course_id), msgspec.json.encode(settings)]
        if await self._store.run(_CREATE, [course_record_key(course_id)], arguments):
            raise being_deleted(course_id)
        course = await self.get(course_id)
        if course.settings != settings:
            raise AlreadyExists(f"The course {course_id!r} exists, with other settings.")
        return course

    async def find(self, course_id: str) -> Course | None:
        record = await self._store.call("hgetall", course_record_key(course_id))
        if not record or b"deleting" in record:
            return None
        counts = (int(record.get(name, 0)) for name in (b"revision", b"questions", b"text_revision"))
        settings = msgspec.json.decode(record[b"settings"], type=CourseSettings)
        return Course(course_id, record[b"uid"].decode(), settings, *counts)

    async def get(self, course_id: str) -> Course:
        if course := await self.find(course_id):
            return course
        raise no_such_course(course_id)

    async def update(self, course: Course, settings: CourseSettings) -> Course:
        await self._store.run(
            _UPDATE, [course.key(CoursePart.COURSE)], [course.uid, msgspec.json.encode(settings)]
        )
        return await self.get(course.id)

    async def ids(self, after: str, count: int) -> list[str]:
        return await self._names(COURSE_IDS, after, count)

    async def delete(self, course_id: str) -> bool:
        """Hide the course, then empty it. Its record goes last, so a repeat finishes an interrupted delete."""
        record = course_record_key(course_id)
        if not (stored := await self._store.run(_START_DELETING, [record])):
            return False
        uid = stored.decode()
        await self.delete_learners(uid)
        await self._store.call("zrem", COURSE_IDS, course_id)
        await self._store.run(
            _FINISH_DELETING, [record, *(course_key(uid, part) for part in CoursePart)], [uid]
        )
        return True

    async def add_to_roster(self, course: Course, learner_id: str) -> None:
        keys = [course.key(CoursePart.COURSE), course.key(CoursePart.LEARNERS)]
        if await self._store.run(_ENROL, keys, [course.uid, learner_id]) is None:
            raise no_such_course(course.id)

    async def learner_ids(self, course: Course, after: str, count: int) -> list[str]:
        return await self._names(course.key(CoursePart.LEARNERS), after, count)

    async def delete_learner(self, learner: LearnerRef) -> bool:
        deleted = await self._store.call("unlink", *(learner.key(part) for part in LearnerPart))
        await self._store.call(
            "zrem", course_key(learner.course_uid, CoursePart.LEARNERS), learner.learner_id
        )
        return bool(deleted)

    async def delete_learners(self, course_uid: str) -> None:
        while learner_ids := await self._names(course_key(course_uid, CoursePart.LEARNERS), "", 500):
            for learner_id in learner_ids:
                await self.delete_learner(LearnerRef(course_uid, learner_id))

    async def _names(self, key: str, after: str, count: int) -> list[str]:
        names = await self._store.call("zrangebylex", key, f"({after}" if after else "-", "+", 0, count)
        return [name.decode() for name in names]
