"""Teacher keys that open one course."""

import secrets
from datetime import datetime

import msgspec

from shared.errors import Unauthenticated, WrongState
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, Courses, no_such_course
from shared.store.credentials import claimed_names, digest, new_credential
from shared.store.keys import CoursePart

PREFIX = "nqc_"
MAX_KEYS = 100

_ADD = f"""{IF_LIVE}
if redis.call('HLEN', KEYS[2]) >= {MAX_KEYS} then return 0 end
return redis.call('HSET', KEYS[2], ARGV[2], ARGV[3])
"""


class Key(msgspec.Struct, frozen=True):
    id: str
    label: str
    create_time: datetime


class CourseKeys:
    def __init__(self, store: Store) -> None:
        self._store, self._courses = store, Courses(store)

    async def create(self, course: Course, label: str, now: datetime) -> tuple[Key, str]:
        """The new key, and its secret."""
        key, secret = Key(secrets.token_hex(4), label, now), new_credential(PREFIX, course.id)
        added = await self._store.run(
            _ADD,
            [course.key(CoursePart.COURSE), course.key(CoursePart.KEYS)],
            [course.uid, digest(secret), msgspec.json.encode(key)],
        )
        if added is None:
            raise no_such_course(course.id)
        if not added:
            raise WrongState(f"A course can have {MAX_KEYS} keys. Revoke one first.")
        return key, secret

    async def course_opened_by(self, secret: str) -> Course:
        names = claimed_names(secret, PREFIX)
        course = await self._courses.find(names[0]) if names else None
        if course and await self._store.call("hexists", course.key(CoursePart.KEYS), digest(secret)):
            return course
        raise Unauthenticated("This key is not valid. It may have been revoked: ask for a new one.")

    async def all(self, course: Course) -> list[Key]:
        return sorted((await self._by_digest(course)).values(), key=lambda key: key.create_time)

    async def revoke(self, course: Course, key_id: str) -> bool:
        digests = [stored for stored, key in (await self._by_digest(course)).items() if key.id == key_id]
        return bool(digests and await self._store.call("hdel", course.key(CoursePart.KEYS), *digests))

    async def _by_digest(self, course: Course) -> dict[bytes, Key]:
        stored = await self._store.call("hgetall", course.key(CoursePart.KEYS))
        return {name: msgspec.json.decode(value, type=Key) for name, value in stored.items()}
