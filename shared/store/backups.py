"""Backing up and restoring whole courses."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import datetime

import msgspec

from shared.errors import Invalid, NotFound, Unavailable
from shared.limits import checked_id
from shared.store import backup_file
from shared.store.backup_file import CourseLine, Line
from shared.store.connection import Store
from shared.store.courses import Course, Courses
from shared.store.inventories import Inventory
from shared.store.keys import CoursePart
from shared.store.snapshots import Snapshot
from shared.store.stages import Stage

_PAGE = 500


class RestoreOptions(msgspec.Struct, frozen=True):
    """backup.proto describes the fields of this and of `Restored`."""

    course_ids: tuple[str, ...] = ()
    new_course_id: str = ""
    replace: bool = False
    validate_only: bool = False


class Restored(msgspec.Struct, frozen=True):
    backup_time: datetime
    courses: list[Inventory]
    unchanged_course_ids: list[str]


class Backup:
    """Iterate over `pieces`, and then `courses` says what they held."""

    def __init__(self, store: Store, course_ids: Sequence[str]) -> None:
        self._store, self._stored, self._named = store, Courses(store), _checked_ids(course_ids)
        self.courses: list[Inventory] = []

    def pieces(self) -> AsyncIterator[bytes]:
        return backup_file.written(self._lines())

    async def _lines(self) -> AsyncIterator[Line]:
        async for course in self._chosen():
            self.courses.append(Inventory(course.id))
            async for line in Snapshot(self._store, course).lines():
                self.courses[-1].add(line)
                yield line

    async def _chosen(self) -> AsyncIterator[Course]:
        for course_id in self._named:
            yield await self._stored.get(course_id)
        after = ""
        while not self._named and (ids := await self._stored.ids(after, _PAGE)):
            after = ids[-1]
            for course_id in ids:
                if course := await self._stored.find(course_id):
                    yield course


class Restore:
    def __init__(self, store: Store, options: RestoreOptions) -> None:
        self._store, self._options, self._named = store, options, _checked_ids(options.course_ids)
        if options.new_course_id and len(self._named) != 1:
            raise Invalid("Name exactly one course to restore under a new id.")
        self._new_id = options.new_course_id and checked_id("new_course_id", options.new_course_id)
        self._found: dict[str, Inventory] = {}
        self._stages: dict[str, Stage] = {}

    async def run(self, pieces: AsyncIterator[bytes]) -> Restored:
        header, lines = await backup_file.opened(pieces)
        async with AsyncExitStack() as cleanup:
            async for line in lines:
                if not self._named or line.course in self._named:
                    if line.course not in self._found:
                        await self._begin(line.course, header.id, cleanup)
                    await self._write(line)
            self._check_whole()
            for name, stage in self._stages.items():
                await stage.go_live(self._found[name].record)
        left = [] if self._options.validate_only else [n for n in self._found if n not in self._stages]
        return Restored(header.time, list(self._found.values()), [self._found[name].id for name in left])

    async def _begin(self, name: str, backup_id: str, cleanup: AsyncExitStack) -> None:
        self._found[name] = inventory = Inventory(self._new_id or name)
        # The name is part of the source, as two of a file's courses may be sent to the same new id.
        stage = Stage(self._store, inventory.id, f"{backup_id} {name}", replace=self._options.replace)
        if not self._options.validate_only and await stage.is_needed():
            self._stages[name] = stage
            cleanup.push_async_callback(_close, stage)
            await stage.begin()

    async def _write(self, line: Line) -> None:
        self._found[line.course].add(line)
        if not (stage := self._stages.get(line.course)):
            return
        if isinstance(line, CourseLine):
            await stage.write({part: v for part, v in line.parts.items() if part is not CoursePart.COURSE})
        else:
            await stage.write_learner(line.learner, line.parts)

    def _check_whole(self) -> None:
        for name in self._named:
            if name not in self._found:
                raise NotFound(f"The backup has no course {name!r}. Nothing was changed.")
        for inventory in self._found.values():
            inventory.check_whole()


async def _close(stage: Stage) -> None:
    """It goes on if the caller hangs up. If Redis has gone, the course's next restore or deletion finishes it."""
    with suppress(Unavailable):
        await asyncio.shield(stage.close())


def _checked_ids(course_ids: Sequence[str]) -> dict[str, None]:
    return dict.fromkeys(checked_id("course_id", course_id) for course_id in course_ids)
