"""Course texts. Adding, replacing or deleting one is one atomic step that moves the text revision."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from shared.documents.passages import MAX_COURSE_PASSAGES, Document, Passage, TextVersion
from shared.errors import Conflict, Invalid, NotFound, Overloaded
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, no_such_course
from shared.store.keys import CoursePart, course_key, course_request_key
from shared.store.requests import Request
from shared.text.forms import Language, language_of

MAX_TEXTS = 2000

_PAGE = 500
_LISTED_TOPICS = 100
_REQUEST_SECONDS = 86_400

# A passage is filed under its text's digest, so a reader can never join halves of two versions.
# The retriever files what it computes under the same field, and so that goes when the passage does.
_START = (
    IF_LIVE
    + """
local record, texts, passages, index, request = unpack(KEYS)
local name = ARGV[2]
local stored = redis.call('HGET', texts, name)
local old = stored and cjson.decode(stored)

local function remove_old()
  for number = 1, old.passage_count do
    redis.call('HDEL', passages, old.digest .. ':' .. number)
    redis.call('HDEL', index, old.digest .. ':' .. number)
  end
end
"""
)
_PUT = (
    _START
    + """
local fingerprint, keep_seconds, max_texts, max_passages = ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local earlier = fingerprint ~= '' and redis.call('GET', request)
if earlier then return earlier end

local new, bodies = cjson.decode(ARGV[7]), cmsgpack.unpack(ARGV[8])
local size = redis.call('HLEN', passages) + #bodies - (old and old.passage_count or 0)
if size > tonumber(max_passages) then return 'full' end
if not old and redis.call('HLEN', texts) >= tonumber(max_texts) then return 'full' end

local outcome = (not old and 'added') or (old.digest == new.digest and 'unchanged') or 'replaced'
local revision = redis.call('HINCRBY', record, 'text_revision', outcome == 'unchanged' and 0 or 1)
if outcome ~= 'unchanged' then
  if old then remove_old() end
  for number, body in ipairs(bodies) do redis.call('HSET', passages, new.digest .. ':' .. number, body) end
  new.position = old and old.position or revision
  redis.call('HSET', texts, name, cjson.encode(new))
end
local reply = cjson.encode({fingerprint, outcome, revision})
if fingerprint ~= '' then redis.call('SET', request, reply, 'EX', keep_seconds) end
return reply
"""
)
# Deleting must work when Redis is full, since that is how it gets less so.
_DELETE = (
    _START.replace("#!lua", "#!lua flags=allow-oom")
    + """
if not old then return 0 end
remove_old()
redis.call('HDEL', texts, name)
return redis.call('HINCRBY', record, 'text_revision', 1)
"""
)
_LIST = """#!lua flags=no-writes
local record = redis.call('HMGET', KEYS[1], 'uid', 'text_revision')
if record[1] ~= ARGV[1] then return false end
return {record[2] or 0, redis.call('HVALS', KEYS[2])}
"""
# Without the check, a slow replica would bring back the words of a text that was just deleted.
_KEEP = """#!lua
for i = 1, #ARGV, 2 do
  if redis.call('HEXISTS', KEYS[1], ARGV[i]) == 1 then redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
end
"""
_PARTS = (CoursePart.COURSE, CoursePart.TEXTS, CoursePart.PASSAGES, CoursePart.PASSAGE_INDEX)

Outcome = Literal["added", "replaced", "unchanged"]


class CourseText(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """text.proto describes the fields. Defaults are omitted, as Lua cannot write an empty list."""

    name: str
    format: str
    digest: str
    passage_count: int
    character_count: int
    page_count: int = 0
    unreadable_pages: tuple[int, ...] = ()
    topics: tuple[str, ...] = ()
    language: Language = "en"
    position: int = 0

    def field(self, number: int) -> str:
        """Where the passage with that number is filed."""
        return f"{self.digest}:{number}"


class TextChange(msgspec.Struct, frozen=True):
    text: CourseText
    outcome: Outcome
    revision: int


def described(document: Document) -> CourseText:
    passages = document.passages
    return CourseText(
        name=document.name,
        format=document.format,
        digest=hashlib.blake2b(msgspec.msgpack.encode(document), digest_size=10).hexdigest(),
        passage_count=len(passages),
        character_count=sum(len(passage.text) for passage in passages),
        page_count=document.page_count,
        unreadable_pages=document.unreadable_pages,
        topics=tuple(dict.fromkeys(p.topic for p in passages if p.kind.is_searched))[:_LISTED_TOPICS],
        # A Korean name here and there does not make an English book Korean.
        language="ko" if 10 * sum(language_of(p.text) == "ko" for p in passages) >= len(passages) else "en",
    )


class Texts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, course: Course, document: Document, request_id: str = "") -> TextChange:
        """Store the document, in place of any text with its name."""
        text, bodies = await asyncio.to_thread(lambda: (described(document), _bodies(document)))
        request = Request.of(request_id, text.digest)
        keys = [*map(course.key, _PARTS), course_request_key(course.uid, request_id)]
        limits = (_REQUEST_SECONDS, MAX_TEXTS, MAX_COURSE_PASSAGES)
        arguments = [course.uid, text.name, request.fingerprint if request else "", *limits]
        reply = await self._store.run(_PUT, keys, [*arguments, msgspec.json.encode(text), bodies])
        if reply is None:
            raise no_such_course(course.id)
        if reply == b"full":
            raise Invalid(
                f"A course holds at most {MAX_TEXTS:,} texts and {MAX_COURSE_PASSAGES:,} passages. "
                "Nothing was saved."
            )
        if request:
            request.check_repeat_of(msgspec.json.decode(reply)[0])
        _, outcome, revision = msgspec.json.decode(reply, type=tuple[str, Outcome, int])
        return TextChange(text, outcome, revision)

    async def delete(self, course: Course, name: str) -> TextVersion:
        revision = await self._store.run(_DELETE, list(map(course.key, _PARTS)), [course.uid, name])
        if revision is None:
            raise no_such_course(course.id)
        if not revision:
            raise _no_such_text(course, name)
        return TextVersion(course.uid, revision)

    async def get(self, course: Course, name: str) -> CourseText:
        if body := await self._store.call("hget", course.key(CoursePart.TEXTS), name):
            return msgspec.json.decode(body, type=CourseText)
        raise _no_such_text(course, name)

    async def listing(self, course_uid: str) -> tuple[int, list[CourseText]]:
        """The current text revision, and the texts in the order in which they were first added."""
        keys = [course_key(course_uid, part) for part in _PARTS[:2]]
        if not (reply := await self._store.run(_LIST, keys, [course_uid])):
            raise NotFound("The course was deleted.")
        texts = [msgspec.json.decode(body, type=CourseText) for body in reply[1]]
        return int(reply[0]), sorted(texts, key=lambda text: text.position)

    async def read(
        self, course_uid: str, text: CourseText, after: int = 0, count: int = MAX_COURSE_PASSAGES
    ) -> list[Passage]:
        """The text's passages after number `after`. Raises `Conflict` if it has been replaced or deleted."""
        fields = list(map(text.field, range(after + 1, min(after + count, text.passage_count) + 1)))
        key, passages = course_key(course_uid, CoursePart.PASSAGES), list[Passage]()
        for start in range(0, len(fields), _PAGE):
            bodies = await self._store.call("hmget", key, fields[start : start + _PAGE])
            if not all(bodies):
                raise text_changed(text.name)
            passages += [msgspec.json.decode(body, type=Passage) for body in bodies]
        return passages

    async def passages(self, course: Course, name: str = "") -> AsyncIterator[Passage]:
        """The passages of one text, or of them all, in reading order."""
        texts = [await self.get(course, name)] if name else (await self.listing(course.uid))[1]
        for text in texts:
            for passage in await self.read(course.uid, text):
                yield passage

    async def analyses(self, course_uid: str, text: CourseText, numbers: Sequence[int]) -> list[bytes | None]:
        """What the retriever has computed from these passages. It is safe to lose."""
        key = course_key(course_uid, CoursePart.PASSAGE_INDEX)
        return await self._store.call("hmget", key, list(map(text.field, numbers))) if numbers else []

    async def keep_analyses(self, course_uid: str, text: CourseText, values: Mapping[int, bytes]) -> None:
        keys = [course_key(course_uid, part) for part in _PARTS[2:]]
        flat = [part for number, value in values.items() for part in (text.field(number), value)]
        with suppress(Overloaded):
            await self._store.run(_KEEP, keys, flat)


def text_changed(name: str) -> Conflict:
    return Conflict(f"The text {name!r} was replaced or deleted while it was being read. Start again.")


def _no_such_text(course: Course, name: str) -> NotFound:
    return NotFound(f"The course {course.id!r} has no text {name!r}.")


def _bodies(document: Document) -> bytes:
    return msgspec.msgpack.encode([msgspec.json.encode(passage).decode() for passage in document.passages])
