"""What retraining has made for a course. A version is stored and made live in one step, or not at all."""

from datetime import datetime

import msgspec

from shared.calibrations import Calibration
from shared.errors import Conflict, NotFound, WrongState
from shared.store.connection import Store
from shared.store.courses import IF_LIVE, Course, no_such_course
from shared.store.keys import CoursePart

KEPT_VERSIONS = 10

_WRITE = (
    IF_LIVE
    + """
if (redis.call('HGET', KEYS[2], 'history') or '') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[2], 'history', ARGV[3])
if ARGV[5] ~= '' then redis.call('HSET', KEYS[2], ARGV[4], ARGV[5]) end
for i = 6, #ARGV do redis.call('HDEL', KEYS[2], ARGV[i]) end
return 1
"""
)


class Scores(msgspec.Struct, frozen=True):
    memory_mrr: float
    failure_brier: float


class Version(msgspec.Struct, frozen=True, kw_only=True):
    """TrainedVersion in review.proto describes most fields."""

    number: int = 0
    time: datetime
    previous: int
    accepted: bool
    trained_on: int
    set_aside: int
    before: Scores
    after: Scores
    calibrations: dict[str, Calibration]
    """By the name of the reader's model."""
    request_id: str = ""


class History(msgspec.Struct, frozen=True):
    live: int = 0
    versions: tuple[Version, ...] = ()
    """The latest first."""

    def find(self, number: int) -> Version | None:
        return next((version for version in self.versions if version.number == number), None)

    def made_by(self, request_id: str) -> Version | None:
        return next((v for v in self.versions if request_id and v.request_id == request_id), None)


class Versions:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def history(self, course: Course) -> History:
        return (await self._read(course))[1]

    async def memory(self, course: Course, number: int) -> bytes:
        """The story memory's weights. Empty for the shipped ones."""
        return await self._store.call("hget", course.key(CoursePart.VERSIONS), str(number)) or b""

    async def add(self, course: Course, version: Version, memory: bytes) -> Version:
        """Number the version and keep it. It goes live if it is accepted."""
        stored, history = await self._read(course)
        if repeated := history.made_by(version.request_id):
            return repeated
        if history.live != version.previous:
            raise _changed()
        number = history.versions[0].number + 1 if history.versions else 1
        version = msgspec.structs.replace(version, number=number)
        # However many are turned down, the live version and the one to roll back to stay.
        live = history.find(history.live)
        needed = {history.live, live.previous if live else 0}
        dropped = [v.number for v in history.versions[KEPT_VERSIONS - 1 :] if v.number not in needed]
        kept = (version, *(v for v in history.versions if v.number not in dropped))
        after = History(number if version.accepted else history.live, kept)
        await self._write(course, stored, after, number, memory if version.accepted else b"", *dropped)
        return version

    async def make_live(self, course: Course, number: int) -> None:
        stored, history = await self._read(course)
        version = history.find(number)
        if number and not version:
            raise NotFound(f"The course {course.id!r} keeps no version {number}.")
        if version and not version.accepted:
            raise WrongState(f"Version {number} did worse than the one before it, so it cannot go live.")
        await self._write(course, stored, History(number, history.versions), number, b"")

    async def _read(self, course: Course) -> tuple[bytes, History]:
        stored = await self._store.call("hget", course.key(CoursePart.VERSIONS), "history") or b""
        return stored, msgspec.json.decode(stored, type=History) if stored else History()

    async def _write(self, course: Course, stored: bytes, history: History, *weights: object) -> None:
        keys = [course.key(CoursePart.COURSE), course.key(CoursePart.VERSIONS)]
        reply = await self._store.run(
            _WRITE, keys, [course.uid, stored, msgspec.json.encode(history), *weights]
        )
        if reply is None:
            raise no_such_course(course.id)
        if not reply:
            raise _changed()


def _changed() -> Conflict:
    return Conflict("The course's live version changed meanwhile, so nothing was saved. Try again.")
