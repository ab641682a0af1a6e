"""Generated questions and what a teacher decided about each. Rejected ones stay, so as not to return."""

from collections.abc import Sequence
from enum import StrEnum

import msgspec

from shared.errors import Conflict, NotFound, WrongState
from shared.questions import Question
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, no_such_course
from shared.store.keys import CoursePart

MAX_DRAFTS = 10_000

_ADD = (
    IF_LIVE
    + """
local drafts, id, size = KEYS[2], ARGV[2], redis.call('HLEN', KEYS[2])
if redis.call('HEXISTS', drafts, id) == 1 then return 0 end
if size >= tonumber(ARGV[4]) then return 'full' end
return redis.call('HSET', drafts, id, cmsgpack.pack({size + 1, ARGV[3]}))
"""
)
# Each draft must still be as the caller read it, or two teachers would undo each other's work.
_REPLACE = (
    IF_LIVE
    + """
local edits, positions = cmsgpack.unpack(ARGV[2]), {}
for i, edit in ipairs(edits) do
  local stored = cmsgpack.unpack(redis.call('HGET', KEYS[2], edit[1]))
  if stored[2] ~= edit[2] and stored[2] ~= edit[3] then return 0 end
  positions[i] = stored[1]
end
for i, edit in ipairs(edits) do
  redis.call('HSET', KEYS[2], edit[1], cmsgpack.pack({positions[i], edit[3]}))
end
return 1
"""
)
_CLAIM = (
    IF_LIVE
    + """
local now = tonumber(redis.call('TIME')[1])
local held = cjson.decode(redis.call('HGET', KEYS[2], ARGV[2]) or '[0, 0]')
if held[1] == tonumber(ARGV[3]) and held[2] > now and ARGV[5] == 'claim' then return 0 end
redis.call('HSET', KEYS[2], ARGV[2], cjson.encode({tonumber(ARGV[3]), now + ARGV[4]}))
return 1
"""
)


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Draft(msgspec.Struct, frozen=True, kw_only=True):
    """draft.proto describes the fields."""

    question: Question
    state: State = State.PENDING
    quality: float
    answer: str
    sentence: str
    passage: str
    answer_start: int
    """In the passage."""
    file: str

    @property
    def id(self) -> str:
        return self.question.id


class Drafts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add(self, course: Course, draft: Draft) -> bool:
        """False if there is a draft with its id already."""
        reply = await self._run(_ADD, course, CoursePart.DRAFTS, draft.id, _body(draft), MAX_DRAFTS)
        if reply == b"full":
            raise WrongState(f"A course holds at most {MAX_DRAFTS:,} drafts, and this one is full.")
        return bool(reply)

    async def replace(self, course: Course, changes: Sequence[tuple[Draft, Draft]]) -> None:
        """Replace each first draft with the second, all or none."""
        edits = msgspec.msgpack.encode([(old.id, _body(old), _body(new)) for old, new in changes])
        if not await self._run(_REPLACE, course, CoursePart.DRAFTS, edits):
            raise Conflict("Someone else changed a draft meanwhile. Look at it, and try again.")

    async def get(self, course: Course, ids: Sequence[str]) -> list[Draft]:
        records = await self._store.call("hmget", course.key(CoursePart.DRAFTS), ids) if ids else []
        for draft_id, record in zip(ids, records, strict=True):
            if record is None:
                raise NotFound(f"The course {course.id!r} has no draft {draft_id!r}. Nothing was changed.")
        return [_placed(record)[1] for record in records]

    async def placed(self, course: Course) -> list[tuple[int, Draft]]:
        """Every draft with its position, in the order in which they were made."""
        records: dict[bytes, bytes] = {}
        cursor = None
        while cursor != 0:
            cursor, some = await self._store.call(
                "hscan", course.key(CoursePart.DRAFTS), cursor or 0, count=500
            )
            records |= some
        return sorted(map(_placed, records.values()), key=lambda pair: pair[0])

    async def all(self, course: Course) -> list[Draft]:
        return [draft for _, draft in await self.placed(course)]

    async def claim(self, course: Course, job: str, seconds: int) -> bool:
        """Reserve a job among the replicas. A change to the course's texts ends every reservation."""
        return bool(
            await self._run(
                _CLAIM, course, CoursePart.GENERATION, job, course.text_revision, seconds, "claim"
            )
        )

    async def hold(self, course: Course, job: str, seconds: int) -> None:
        """Make a reservation last this much longer."""
        await self._run(_CLAIM, course, CoursePart.GENERATION, job, course.text_revision, seconds, "hold")

    async def _run(self, script: str, course: Course, part: CoursePart, *arguments: object) -> int | bytes:
        keys = [course.key(CoursePart.COURSE), course.key(part)]
        reply: int | bytes | None = await self._store.run(script, keys, [course.uid, *arguments])
        if reply is None:
            raise no_such_course(course.id)
        return reply


def _body(draft: Draft) -> str:
    return msgspec.json.encode(draft).decode()


def _placed(record: bytes) -> tuple[int, Draft]:
    position, body = msgspec.msgpack.decode(record, type=tuple[int, str])
    return position, msgspec.json.decode(body, type=Draft)
