"""A course's review items. Each replica keeps a copy, and reads only what has changed since."""

import asyncio
from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

import msgspec
from cachetools import LRUCache

from shared.errors import Conflict, NotFound
from shared.reviews import Item
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, no_such_course
from shared.store.keys import CoursePart

Items = Mapping[str, Item]
Changes = Mapping[str, Item | None]
"""New items by id, and None for one to delete."""

_COURSES_IN_MEMORY = 200
_TRIES = 20

_CATCH_UP = """#!lua flags=no-writes
local revision = tonumber(redis.call('HGET', KEYS[1], 'review_revision') or 0)
local behind = revision - tonumber(ARGV[1])
if behind < 0 or behind > redis.call('LLEN', KEYS[3]) then
  return {revision, 1, redis.call('HGETALL', KEYS[2])}
end
local changed = {}
for _, id in ipairs(behind > 0 and redis.call('LRANGE', KEYS[3], -behind, -1) or {}) do
  table.insert(changed, id); table.insert(changed, redis.call('HGET', KEYS[2], id) or '')
end
return {revision, 0, changed}
"""
# The whole queue must be as the caller read it, which makes merging and the caps exact. The roster is checked
# so that a slow writer cannot bring back the words of a learner who was just deleted.
_WRITE = (
    IF_LIVE
    + """
if (redis.call('HGET', KEYS[1], 'review_revision') or '0') ~= ARGV[2] then return 'moved' end
if ARGV[3] ~= '' and not redis.call('ZSCORE', KEYS[4], ARGV[3]) then return 'gone' end
for _, change in ipairs(cmsgpack.unpack(ARGV[4])) do
  if change[2] == '' then redis.call('HDEL', KEYS[2], change[1])
  else redis.call('HSET', KEYS[2], change[1], change[2]) end
  redis.call('RPUSH', KEYS[3], change[1])
  redis.call('HINCRBY', KEYS[1], 'review_revision', 1)
end
redis.call('LTRIM', KEYS[3], -1000, -1)
return 'written'
"""
)
_WRITE_EVEN_IF_FULL = _WRITE.replace("#!lua", "#!lua flags=allow-oom", 1)
_PARTS = (CoursePart.COURSE, CoursePart.REVIEW, CoursePart.REVIEW_CHANGES, CoursePart.LEARNERS)

_decode_item = msgspec.json.Decoder(Item).decode


class Reviews:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: LRUCache[str, tuple[int, Items]] = LRUCache(_COURSES_IN_MEMORY)
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def items(self, course: Course) -> Items:
        return (await self._caught_up(course))[1]

    async def change(
        self, course: Course, decide: Callable[[Items], Changes], *, by: str = "", erasing: bool = False
    ) -> Items:
        """Write what `decide` makes of the items, all or none, and return the items after.

        If another replica writes first, `decide` runs again. `by` names the learner whose words are added.
        """
        async with self._writing.setdefault(course.uid, asyncio.Lock()):
            for _ in range(_TRIES):
                revision, items = await self._caught_up(course)
                changes = {key: item for key, item in decide(items).items() if item != items.get(key)}
                if not changes or await self._write(course, revision, changes, by, erasing):
                    return _after(items, changes)
        raise Conflict("Other calls kept changing this course's queue. Try again.")

    async def _write(self, course: Course, revision: int, changes: Changes, by: str, erasing: bool) -> bool:
        bodies = [(key, msgspec.json.encode(item).decode() if item else "") for key, item in changes.items()]
        arguments = [course.uid, revision, by, msgspec.msgpack.encode(bodies)]
        reply = await self._store.run(_WRITE_EVEN_IF_FULL if erasing else _WRITE, _keys(course), arguments)
        if reply is None:
            raise no_such_course(course.id)
        if reply == b"gone":
            raise NotFound(f"The course {course.id!r} has no learner {by!r}.")
        return bool(reply == b"written")

    async def _caught_up(self, course: Course) -> tuple[int, Items]:
        seen, items = self._known.get(course.uid) or (0, {})
        revision, whole, flat = await self._store.run(_CATCH_UP, _keys(course), [seen])
        if whole or flat:
            pairs = zip(flat[::2], flat[1::2], strict=True)
            changes = {key.decode(): _decode_item(body) if body else None for key, body in pairs}
            self._known[course.uid] = _, items = revision, _after({} if whole else items, changes)
        return revision, items


def item_of(items: Items, item_id: str) -> Item:
    if item_id not in items:
        raise NotFound(f"There is no review item {item_id!r}.")
    return items[item_id]


def _after(items: Items, changes: Changes) -> Items:
    return {key: item for key, item in {**items, **changes}.items() if item}


def _keys(course: Course) -> list[str]:
    return [course.key(part) for part in _PARTS]
