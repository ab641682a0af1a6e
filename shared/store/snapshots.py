"""Reads a live course for a backup, in short steps, with no lock and no write.

The bank and the passages may be large, so they are copied page by page while they change. One script then reads
the changes that the copy missed, with every other part, and so the course is as it was at that instant.
Learners are read afterwards, each at one instant, so that every turn that the queue names is in its log.
"""

from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from shared.errors import Conflict, NotFound
from shared.store.backup_file import CourseLine, LearnerLine, Line
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, Courses
from shared.store.keys import CoursePart, LearnerPart
from shared.store.texts import CourseText, Texts
from shared.store.values import READ_WHOLE, Set, SortedSet, Value, hash_pieces, pieces

LEFT_OUT = frozenset({CoursePart.INDEX, CoursePart.PASSAGE_INDEX, CoursePart.GENERATION, LearnerPart.VECTORS})
"""Caches, and replicas' reservations. Any other part is copied, so one that is added later is too."""

_BANK = (CoursePart.QUESTIONS, CoursePart.NEVER_SKIP, CoursePart.ORDER, CoursePart.CHANGES)
_PAGED = {*_BANK, CoursePart.PASSAGES, CoursePart.LEARNERS, LearnerPart.LOG}
_COURSE_REST = [part for part in CoursePart if part not in LEFT_OUT | _PAGED]
_LEARNER_REST = [part for part in LearnerPart if part not in LEFT_OUT | _PAGED]

_PAGE = 500
_PASSES = 50

_READ_LIVE = (
    IF_LIVE.replace("#!lua", "#!lua flags=no-writes", 1)
    + """
local function read_questions(ids)
  if #ids == 0 then return {{}, {}, {}, {}, {}} end
  return {ids, redis.call('HMGET', KEYS[2], unpack(ids)), redis.call('SMISMEMBER', KEYS[3], unpack(ids)),
    redis.call('ZMSCORE', KEYS[4], unpack(ids)), redis.call('ZMSCORE', KEYS[5], unpack(ids))}
end
"""
)
_QUESTIONS = _READ_LIVE + "return read_questions({unpack(ARGV, 2)})"
_REST = (
    _READ_LIVE
    + READ_WHOLE
    + """
local revision, text_revision, page = ARGV[2], ARGV[3], tonumber(ARGV[4])
local missed = redis.call('ZRANGEBYSCORE', KEYS[5], '(' .. revision, '+inf', 'LIMIT', 0, page + 1)
if #missed > page or (redis.call('HGET', KEYS[1], 'text_revision') or '0') ~= text_revision then return {} end
return {read_questions(missed), read_whole(6)}
"""
)
# A log only grows, so the pages below the length that was read with the receipts can be read later.
_LEARNER = (
    "#!lua flags=no-writes"
    + READ_WHOLE
    + "return {redis.call('LLEN', KEYS[1]), redis.call('LRANGE', KEYS[1], 0, ARGV[1] - 1), read_whole(2)}"
)
_LOG_PAGE = """#!lua flags=no-writes
return redis.call('LINDEX', KEYS[1], 0) == ARGV[1] and redis.call('LRANGE', KEYS[1], ARGV[2], ARGV[3])
"""


class Snapshot:
    def __init__(self, store: Store, course: Course) -> None:
        self._store, self._course, self._courses = store, course, Courses(store)
        self._bank_keys = [course.key(part) for part in (CoursePart.COURSE, *_BANK)]
        self._copied_texts: dict[CourseText, bool] = {}
        """Each text of which passages were copied, and whether they all were."""

    async def lines(self) -> AsyncIterator[Line]:
        try:
            async for part, value in self._course_parts():
                yield CourseLine(self._course.id, {part: value})
        except NotFound:
            raise self._gone() from None
        after = ""
        while learner_ids := await self._courses.learner_ids(self._course, after, _PAGE):
            after = learner_ids[-1]
            for learner_id in learner_ids:
                async for parts in self._learner_parts(learner_id):
                    yield LearnerLine(self._course.id, learner_id, parts)
        # A course that is being deleted loses its learners first.
        await self._current()

    async def _course_parts(self) -> AsyncIterator[tuple[CoursePart, Value]]:
        copied = 0
        for _ in range(_PASSES):
            revision = (await self._current()).revision
            async for ids in self._changed_questions(copied):
                for piece in _bank_pieces(await self._run(_QUESTIONS, self._bank_keys, *ids)):
                    yield piece
            copied = revision
            text_revision, texts = await Texts(self._store).listing(self._course.uid)
            async for value in self._passages(texts):
                yield CoursePart.PASSAGES, value
            keys = [*self._bank_keys, *map(self._course.key, _COURSE_REST)]
            if reply := await self._run(_REST, keys, copied, text_revision, _PAGE):
                for piece in _bank_pieces(reply[0]):
                    yield piece
                for part, (kind, content) in zip(_COURSE_REST, reply[1], strict=True):
                    for value in pieces(kind.decode(), content):
                        yield part, value
                return
        raise Conflict(f"The course {self._course.id!r} changed faster than it could be copied. Try again.")

    async def _changed_questions(self, since: int) -> AsyncIterator[list[bytes]]:
        """No id ever leaves the list of changes, so a scan misses none that was there when it began."""
        key, cursor = self._course.key(CoursePart.CHANGES), None
        if not await self._store.call("zcount", key, f"({since}", "+inf"):
            return
        while cursor != 0:
            cursor, changes = await self._store.call("zscan", key, cursor or 0, count=_PAGE)
            ids = [question_id for question_id, revision in changes if revision > since]
            for start in range(0, len(ids), _PAGE):
                yield ids[start : start + _PAGE]

    async def _passages(self, texts: Sequence[CourseText]) -> AsyncIterator[Value]:
        for text in self._copied_texts.keys() - texts:
            del self._copied_texts[text]
            for value in hash_pieces(_fields(text), [None] * text.passage_count):
                yield value
        for text in (text for text in texts if not self._copied_texts.get(text)):
            fields, self._copied_texts[text] = _fields(text), True
            for start in range(0, len(fields), _PAGE):
                some = fields[start : start + _PAGE]
                bodies = await self._store.call("hmget", self._course.key(CoursePart.PASSAGES), some)
                self._copied_texts[text] &= all(bodies)
                for value in hash_pieces(some, bodies):
                    yield value

    async def _learner_parts(self, learner_id: str) -> AsyncIterator[dict[LearnerPart, Value]]:
        keys = list(map(self._course.learner(learner_id).key, (LearnerPart.LOG, *_LEARNER_REST)))
        length, events, rest = await self._store.run(_LEARNER, keys, [_PAGE])
        parts: dict[LearnerPart, Value] = {}
        for part, (kind, content) in [
            (LearnerPart.LOG, (b"list", events)),
            *zip(_LEARNER_REST, rest, strict=True),
        ]:
            for value in pieces(kind.decode(), content):
                if part in parts:
                    yield parts
                    parts = {}
                parts[part] = value
        if parts:
            yield parts
        for start in range(_PAGE, length, _PAGE):
            page = await self._store.run(
                _LOG_PAGE, keys[:1], [events[0], start, min(start + _PAGE, length) - 1]
            )
            if not page:
                raise Conflict(f"A learner of {self._course.id!r} was deleted while being copied. Try again.")
            for value in pieces("list", page):
                yield {LearnerPart.LOG: value}

    async def _run(self, script: str, keys: Sequence[str], *arguments: object) -> Any:
        if (reply := await self._store.run(script, keys, [self._course.uid, *arguments])) is None:
            raise self._gone()
        return reply

    async def _current(self) -> Course:
        course = await self._courses.find(self._course.id)
        if course is None or course.uid != self._course.uid:
            raise self._gone()
        return course

    def _gone(self) -> Conflict:
        return Conflict(f"The course {self._course.id!r} was deleted while being copied. Try again.")


def _bank_pieces(columns: Sequence[Sequence[Any]]) -> Iterator[tuple[CoursePart, Value]]:
    names, bodies, flags, positions, revisions = columns
    if not (ids := [name.decode() for name in names]):
        return
    yield from ((CoursePart.QUESTIONS, value) for value in hash_pieces(ids, bodies))
    yield CoursePart.NEVER_SKIP, Set(dict(zip(ids, map(bool, flags), strict=True)))
    for part, scores in ((CoursePart.ORDER, positions), (CoursePart.CHANGES, revisions)):
        yield part, SortedSet({key: score and float(score) for key, score in zip(ids, scores, strict=True)})


def _fields(text: CourseText) -> list[str]:
    return [text.field(number) for number in range(1, text.passage_count + 1)]
