"""Question banks. Every change is one atomic step that moves the revision, and replicas read only changes."""

from collections.abc import AsyncIterator, Sequence

import msgspec

from shared.errors import Invalid, NotFound
from shared.limits import MAX_BANK_QUESTIONS
from shared.questions import Question
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, no_such_course
from shared.store.keys import CoursePart, course_key, course_request_key
from shared.store.requests import Request

_PAGE = 1000
_REQUEST_SECONDS = 86_400

_CHANGE = (
    IF_LIVE
    + """
local record, questions, never_skip, order, changes, index, request = unpack(KEYS)
local fingerprint, limit, keep_seconds = ARGV[2], tonumber(ARGV[3]), ARGV[4]
local earlier = fingerprint ~= '' and redis.call('GET', request)
if earlier then return earlier end

local edits = cmsgpack.unpack(ARGV[5])
local size = redis.call('HLEN', questions)
for _, edit in ipairs(edits) do
  if edit[2] ~= '' and edit[2] ~= 'keep' then size = size + 1 - redis.call('HEXISTS', questions, edit[1]) end
end
if size > limit then return 'full' end

local revision = tonumber(redis.call('HGET', record, 'revision') or 0)
local position = tonumber(redis.call('HGET', record, 'last_position') or 0)
local change = {revision = revision, added = 0, updated = 0, unchanged = 0, deleted = 0}
for _, edit in ipairs(edits) do
  local id, body, flag = unpack(edit)
  local old, kind = redis.call('HGET', questions, id), nil
  if body == '' then
    if old then
      kind = 'deleted'
      redis.call('HDEL', questions, id); redis.call('HDEL', index, id)
      redis.call('ZREM', order, id); redis.call('SREM', never_skip, id)
    end
  elseif old or body ~= 'keep' then
    local flagged = flag ~= '' and redis.call(flag, never_skip, id) == 1
    local rewritten = body ~= 'keep' and body ~= old
    if rewritten then redis.call('HSET', questions, id, body); redis.call('HDEL', index, id) end
    if not old then position = position + 1; redis.call('ZADD', order, position, id) end
    kind = (not old and 'added') or ((rewritten or flagged) and 'updated') or 'unchanged'
  end
  if kind then change[kind] = change[kind] + 1 end
  if kind and kind ~= 'unchanged' then
    change.revision = revision + 1
    redis.call('ZADD', changes, change.revision, id)
  end
end
redis.call('HSET', record, 'revision', change.revision, 'last_position', position,
  'questions', redis.call('HLEN', questions))
local reply = cjson.encode({fingerprint, change})
if fingerprint ~= '' then redis.call('SET', request, reply, 'EX', keep_seconds) end
return reply
"""
)
_READ = """#!lua flags=no-writes
return {redis.call('HMGET', KEYS[1], unpack(ARGV)), redis.call('SMISMEMBER', KEYS[2], unpack(ARGV)),
  redis.call('ZMSCORE', KEYS[3], unpack(ARGV))}
"""
_CHANGED = """#!lua flags=no-writes
local record = redis.call('HMGET', KEYS[1], 'uid', 'revision')
if record[1] ~= ARGV[1] then return false end
return {record[2] or 0, redis.call('ZRANGEBYSCORE', KEYS[2], '(' .. ARGV[2], '+inf')}
"""
_FLAG_COMMANDS = {None: "", True: "SADD", False: "SREM"}
_PARTS = (CoursePart.QUESTIONS, CoursePart.NEVER_SKIP, CoursePart.ORDER)


class BankChange(msgspec.Struct, frozen=True):
    revision: int
    added: int
    updated: int
    unchanged: int
    deleted: int


class Placed(msgspec.Struct, frozen=True):
    """A question and its place in the bank's order."""

    position: int
    question: Question


class Banks:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def upsert(self, course: Course, questions: Sequence[Question], request_id: str = "") -> BankChange:
        """Store questions that `checked_question` has passed."""
        # The flag is kept apart, so that importing a file again does not clear what a teacher has set.
        edits = [(q.id, _body(q), _FLAG_COMMANDS[q.never_skip]) for q in questions]
        return await self._change(course, edits, request_id)

    async def delete(self, course: Course, question_ids: Sequence[str], request_id: str = "") -> BankChange:
        return await self._change(course, [(question_id, "", "") for question_id in question_ids], request_id)

    async def set_never_skip(self, course: Course, question_id: str, never_skip: bool) -> Question:
        await self._change(course, [(question_id, "keep", _FLAG_COMMANDS[never_skip])], "")
        return await self.get(course, question_id)

    async def get(self, course: Course, question_id: str) -> Question:
        if question := await self.find(course, question_id):
            return question
        raise NotFound(f"The course {course.id!r} has no question {question_id!r}.")

    async def find(self, course: Course, question_id: str) -> Question | None:
        placed = (await self.read(course.uid, [question_id]))[question_id]
        return placed.question if placed else None

    async def page(self, course: Course, after_position: int, count: int) -> list[Placed]:
        order = course.key(CoursePart.ORDER)
        ids = await self._store.call("zrangebyscore", order, f"({after_position}", "+inf", 0, count)
        return [placed for placed in (await self.read(course.uid, _decoded(ids))).values() if placed]

    async def questions(self, course: Course) -> AsyncIterator[Question]:
        """The whole bank, in order."""
        position = 0
        while page := await self.page(course, position, _PAGE):
            position = page[-1].position
            for placed in page:
                yield placed.question

    async def changes(self, course_uid: str, since: int) -> tuple[int, dict[str, Placed | None]]:
        """The current revision, and each question changed after revision `since`; None if it was deleted."""
        keys = [course_key(course_uid, CoursePart.COURSE), course_key(course_uid, CoursePart.CHANGES)]
        changed: dict[str, Placed | None] = {}
        # Reading takes several steps, so it goes on until a step finds that nothing moved meanwhile.
        while True:
            if not (reply := await self._store.run(_CHANGED, keys, [course_uid, since])):
                raise NotFound("The course was deleted.")
            since, ids = int(reply[0]), _decoded(reply[1])
            if not ids:
                return since, changed
            changed |= await self.read(course_uid, ids)

    async def read(self, course_uid: str, ids: Sequence[str]) -> dict[str, Placed | None]:
        keys = [course_key(course_uid, part) for part in _PARTS]
        found: dict[str, Placed | None] = {}
        for start in range(0, len(ids), _PAGE):
            some = ids[start : start + _PAGE]
            columns = await self._store.run(_READ, keys, some)
            for question_id, body, flag, position in zip(some, *columns, strict=True):
                found[question_id] = body and Placed(int(position), _question(body, bool(flag)))
        return found

    async def _change(self, course: Course, edits: list[tuple[str, str, str]], request_id: str) -> BankChange:
        request = Request.of(request_id, edits)
        parts = (CoursePart.COURSE, *_PARTS, CoursePart.CHANGES, CoursePart.INDEX)
        keys = [*(course.key(part) for part in parts), course_request_key(course.uid, request_id)]
        arguments = [course.uid, request.fingerprint if request else "", MAX_BANK_QUESTIONS, _REQUEST_SECONDS]
        reply = await self._store.run(_CHANGE, keys, [*arguments, msgspec.msgpack.encode(edits)])
        if reply is None:
            raise no_such_course(course.id)
        if reply == b"full":
            raise Invalid(f"A bank holds at most {MAX_BANK_QUESTIONS:,} questions. Nothing was saved.")
        fingerprint, change = msgspec.json.decode(reply, type=tuple[str, BankChange])
        if request:
            request.check_repeat_of(fingerprint)
        return change


def _body(question: Question) -> str:
    return msgspec.json.encode(msgspec.structs.replace(question, never_skip=None)).decode()


def _question(body: bytes, never_skip: bool) -> Question:
    return msgspec.structs.replace(msgspec.json.decode(body, type=Question), never_skip=never_skip or None)


def _decoded(names: list[bytes]) -> list[str]:
    return [name.decode() for name in names]
