"""A course that is being restored. It is filled out of sight, under a new uid, and then goes live in one step.

Replicas remember a course by its uid, so nothing that they hold can pass for the restored course.
"""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from shared.errors import AlreadyExists, Conflict
from shared.store.connection import Store
from shared.store.courses import Courses, being_deleted
from shared.store.keys import (
    COURSE_IDS,
    CoursePart,
    LearnerPart,
    LearnerRef,
    course_key,
    course_record_key,
    new_course_uid,
)
from shared.store.values import SortedSet, Value, commands

# A course's "spares" are its uids that are not live, so that a crash leaves no key that cannot be found.
# One at most is 'filling'. The rest are 'dead', and wait to be erased.
_GIVE_UP = """#!lua flags=allow-oom
for _, uid in ipairs(redis.call('HKEYS', KEYS[1])) do
  if ARGV[1] == '' or ARGV[1] == uid then redis.call('HSET', KEYS[1], uid, 'dead') end
end
"""
_BEGIN = _GIVE_UP.replace(" flags=allow-oom", "") + "redis.call('HSET', KEYS[1], ARGV[2], 'filling')"
_IF_FILLING = """
if redis.call('HGET', KEYS[1], ARGV[1]) ~= 'filling' then return false end
"""
_APPLY = """
local at = 2
while at <= #ARGV do
  local command, key, last = ARGV[at], KEYS[tonumber(ARGV[at + 1])], at + 2 + ARGV[at + 2]
  redis.call(command, key, unpack(ARGV, at + 3, last))
  at = last + 1
end
return 1
"""
_WRITE_COURSE = "#!lua" + _IF_FILLING + _APPLY
_WRITE_LEARNER = "#!lua" + _APPLY
_GO_LIVE = (
    "#!lua"
    + _IF_FILLING
    + """
local old = redis.call('HMGET', KEYS[2], 'uid', 'deleting')
if old[2] or (old[1] and ARGV[2] ~= 'replace') then return 0 end
redis.call('HDEL', KEYS[1], ARGV[1])
if old[1] then redis.call('HSET', KEYS[1], old[1], 'dead') end
redis.call('DEL', KEYS[2])
return redis.call('HSET', KEYS[2], unpack(ARGV, 3))
"""
)


class Stage:
    """`source` names the backup. The live course keeps it, so that a repeated restore knows its own work."""

    def __init__(self, store: Store, course_id: str, source: str, *, replace: bool) -> None:
        self._store, self._course_id, self._source, self._replace = store, course_id, source, replace
        self._uid, self._spares = new_course_uid(course_id), _spares_key(course_id)

    async def is_needed(self) -> bool:
        """False if this backup has restored the course already. Raises if another course is in the way."""
        record = course_record_key(self._course_id)
        uid, deleting, origin = await self._store.call("hmget", record, ["uid", "deleting", "backup"])
        if deleting:
            raise being_deleted(self._course_id)
        if not uid or self._replace:
            return True
        if origin == self._source.encode():
            return False
        raise AlreadyExists(
            f"The course {self._course_id!r} exists. Restore it under another id, restore only other courses, "
            "or ask to replace it. Nothing was changed."
        )

    async def begin(self) -> None:
        """Takes over from any other restore of the course, which may have died."""
        await self._store.run(_BEGIN, [self._spares], ["", self._uid])
        await _erase_dead(self._store, self._spares)

    async def write(self, parts: Mapping[CoursePart, Value]) -> None:
        keys = [self._spares, *(course_key(self._uid, part) for part in parts)]
        if not await self._store.run(_WRITE_COURSE, keys, [self._uid, *_edits(parts, first_key=2)]):
            raise self._overtaken()

    async def write_learner(self, learner_id: str, parts: Mapping[LearnerPart, Value]) -> None:
        learner = LearnerRef(self._uid, learner_id)
        # The roster first, so that erasing the stage always finds the log.
        await self.write({CoursePart.LEARNERS: SortedSet({learner_id: 0})})
        keys = list(map(learner.key, parts))
        await self._store.run(_WRITE_LEARNER, keys, [self._uid, *_edits(parts, first_key=1)])
        if await self._store.call("hget", self._spares, self._uid) != b"filling":
            await Courses(self._store).delete_learner(learner)
            raise self._overtaken()

    async def go_live(self, record: Mapping[str, str]) -> None:
        fields = {**record, "uid": self._uid, "backup": self._source}
        fields.pop("deleting", None)
        await self._store.call("zadd", COURSE_IDS, {self._course_id: 0})
        keys = [self._spares, course_record_key(self._course_id)]
        arguments = [self._uid, "replace" if self._replace else "", *chain(*fields.items())]
        if not await self._store.run(_GO_LIVE, keys, arguments):
            raise self._overtaken()

    async def close(self) -> None:
        """Erase the stage if it did not go live, or else the course that it replaced."""
        await self._store.run(_GIVE_UP, [self._spares], [self._uid])
        await _erase_dead(self._store, self._spares)

    def _overtaken(self) -> Conflict:
        return Conflict(f"Another call made, restored or deleted the course {self._course_id!r} meanwhile.")


async def erase_stages(store: Store, course_id: str) -> None:
    """Stop any restore of the course, and erase whatever one has left."""
    await store.run(_GIVE_UP, [_spares_key(course_id)], [""])
    await _erase_dead(store, _spares_key(course_id))


async def _erase_dead(store: Store, spares: str) -> None:
    states = await store.call("hgetall", spares)
    for uid in (uid.decode() for uid, state in states.items() if state == b"dead"):
        await Courses(store).delete_learners(uid)
        await store.call("unlink", *(course_key(uid, p) for p in CoursePart if p is not CoursePart.COURSE))
        await store.call("hdel", spares, uid)


def _spares_key(course_id: str) -> str:
    return f"{course_record_key(course_id)}:spares"


def _edits(parts: Mapping[Any, Value], first_key: int) -> Iterator[str | bytes | int]:
    for number, value in enumerate(parts.values(), first_key):
        for command, words in commands(value):
            yield from (command, number, len(words), *words)
