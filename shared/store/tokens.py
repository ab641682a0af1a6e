"""Learner tokens. A token names its course and learner; only a hash of its secret is stored."""

from datetime import datetime

from shared.errors import NotFound, Unauthenticated
from shared.store.connection import Store
from shared.store.courses import Course, Courses
from shared.store.credentials import claimed_names, digest, new_credential
from shared.store.keys import LearnerPart, LearnerRef

PREFIX = "nql_"
MAX_TOKENS = 20

_ADD = """#!lua
if redis.call('EXISTS', KEYS[2]) == 0 then return false end
redis.call('LPUSH', KEYS[1], ARGV[1])
return redis.call('LTRIM', KEYS[1], 0, ARGV[2] - 1)
"""
_REVOKE = """#!lua flags=allow-oom
local count = redis.call('LLEN', KEYS[1])
redis.call('DEL', KEYS[1])
return count
"""


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store, self._courses = store, Courses(store)

    async def create(self, course: Course, learner_id: str, expires: datetime) -> str:
        """A new token for a learner who is enrolled."""
        learner = course.learner(learner_id)
        token = new_credential(PREFIX, course.id, learner_id)
        keys = [learner.key(LearnerPart.TOKENS), learner.key(LearnerPart.LOG)]
        if not await self._store.run(_ADD, keys, [f"{digest(token)} {expires.timestamp()}", MAX_TOKENS]):
            raise NotFound(f"The learner {learner_id!r} was deleted.")
        return token

    async def holder(self, token: str, now: datetime) -> tuple[Course, str]:
        """The course and learner that a token is good for."""
        unknown = Unauthenticated("This token is not valid. It may have been revoked: ask for a new one.")
        if len(names := claimed_names(token, PREFIX)) != 2:
            raise unknown
        course_id, learner_id = names
        course = await self._courses.find(course_id)
        expiry = (await self._expiries(course.learner(learner_id))).get(digest(token)) if course else None
        if course is None or expiry is None:
            raise unknown
        if expiry <= now.timestamp():
            raise Unauthenticated("This token has expired. Ask for a new one.")
        return course, learner_id

    async def count_active(self, learner: LearnerRef, now: datetime) -> int:
        return sum(expiry > now.timestamp() for expiry in (await self._expiries(learner)).values())

    async def revoke(self, learner: LearnerRef) -> int:
        return int(await self._store.run(_REVOKE, [learner.key(LearnerPart.TOKENS)]))

    async def _expiries(self, learner: LearnerRef) -> dict[str, float]:
        entries = await self._store.call("lrange", learner.key(LearnerPart.TOKENS), 0, -1)
        return {stored.decode(): float(expiry) for stored, expiry in map(bytes.split, entries)}
