"""One append-only log for each learner in a course."""

from collections.abc import Sequence

import msgspec

from shared.events import Enrolled, Event
from shared.store.connection import Store
from shared.store.keys import LearnerPart, LearnerRef
from shared.store.requests import Request

_ENROLMENT = """
local first = redis.call('LINDEX', KEYS[1], 0)
local enrolment = first and cjson.decode(first).enrolment or ''
"""
_CATCH_UP = f"""#!lua flags=no-writes
{_ENROLMENT}
-- A reader can be ahead of the log after a failover or a restore.
local known = enrolment == ARGV[1] and tonumber(ARGV[2]) <= redis.call('LLEN', KEYS[1])
local start = known and tonumber(ARGV[2]) or 0
return {{start, redis.call('LRANGE', KEYS[1], start, -1), redis.call('HGET', KEYS[2], ARGV[3])}}
"""
_APPEND = f"""#!lua
{_ENROLMENT}
if enrolment ~= ARGV[1] or redis.call('LLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return 0 end
redis.call('RPUSH', KEYS[1], unpack(ARGV, 5))
if ARGV[3] ~= '' then redis.call('HSET', KEYS[2], ARGV[3], ARGV[4]) end
return 1
"""

_decode_event = msgspec.json.Decoder(Event).decode


class Position(msgspec.Struct, frozen=True):
    """How much of which log a reader has seen."""

    enrolment: str = ""
    length: int = 0

    def after(self, events: Sequence[Event]) -> "Position":
        enrolment = events[0].enrolment if events and isinstance(events[0], Enrolled) else self.enrolment
        return Position(enrolment, self.length + len(events))


class News(msgspec.Struct, frozen=True):
    start: int
    """The first event's sequence number. It is 0 if the log is not the one that the reader knew."""
    events: list[Event]
    repeated: range | None
    """The events that the request wrote, if it was carried out before."""


class Logs:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def catch_up(self, learner: LearnerRef, seen: Position, request: Request | None = None) -> News:
        arguments = [seen.enrolment, seen.length, request.id if request else ""]
        start, entries, receipt = await self._store.run(_CATCH_UP, _keys(learner), arguments)
        repeated = None
        if request and receipt:
            fingerprint, first, end = receipt.decode().split()
            request.check_repeat_of(fingerprint)
            repeated = range(int(first), int(end))
        return News(start, [_decode_event(entry) for entry in entries], repeated)

    async def append(
        self, learner: LearnerRef, seen: Position, events: Sequence[Event], request: Request | None = None
    ) -> bool:
        """Append all the events, or none if the log has moved past `seen`."""
        end = seen.length + len(events)
        receipt = (request.id, f"{request.fingerprint} {seen.length} {end}") if request else ("", "")
        arguments = [seen.enrolment, seen.length, *receipt, *map(msgspec.json.encode, events)]
        return bool(await self._store.run(_APPEND, _keys(learner), arguments))

    async def read(self, learner: LearnerRef, span: range) -> list[Event]:
        if not span:
            return []
        entries = await self._store.call("lrange", learner.key(LearnerPart.LOG), span.start, span.stop - 1)
        return [_decode_event(entry) for entry in entries]


def _keys(learner: LearnerRef) -> list[str]:
    return [learner.key(LearnerPart.LOG), learner.key(LearnerPart.REQUESTS)]
