"""Reads learners' standings, and adds to their logs so that no two writes act on the same standing."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from datetime import UTC, datetime

from cachetools import LRUCache

from services.orchestrator.standing import Standing
from shared.errors import Conflict, NotFound
from shared.events import Enrolled, Event
from shared.store.connection import Store
from shared.store.courses import Course, Courses
from shared.store.keys import LearnerRef
from shared.store.logs import Logs, Position
from shared.store.requests import Request

Decide = Callable[[Standing], Awaitable[Sequence[Event]]]

_EVENTS_IN_MEMORY = 200_000
_TRIES = 5
_LONG_REPLAY = 200


def now() -> datetime:
    return datetime.now(UTC)


class Learners:
    def __init__(self, store: Store) -> None:
        self._courses, self._logs = Courses(store), Logs(store)
        self._known: LRUCache[LearnerRef, Standing] = LRUCache(
            _EVENTS_IN_MEMORY, lambda standing: min(standing.position.length + 10, _EVENTS_IN_MEMORY)
        )

    async def standing(self, course: Course, learner_id: str) -> Standing:
        standing, _ = await self._caught_up(course.learner(learner_id))
        return _enrolled(standing, course, learner_id)

    async def standings(self, course: Course, after: str = "") -> AsyncIterator[tuple[str, Standing]]:
        """Every learner of the course, in order of id."""
        while learner_ids := await self._courses.learner_ids(course, after, 100):
            after = learner_ids[-1]
            for learner_id in learner_ids:
                standing, _ = await self._caught_up(course.learner(learner_id))
                if standing.position.length:
                    yield learner_id, standing

    async def enrol(self, course: Course, learner_id: str) -> None:
        learner = course.learner(learner_id)
        standing, _ = await self._caught_up(learner)
        if not standing.position.length:
            # The roster first, so that deleting the course always finds the log.
            await self._courses.add_to_roster(course, learner_id)
            await self._logs.append(learner, Position(), [Enrolled(secrets.token_hex(6), time=now())])

    async def record(
        self, course: Course, learner_id: str, decide: Decide, request: Request | None = None
    ) -> tuple[Sequence[Event], Standing]:
        """Append what `decide` makes of the learner's standing, and return it with the standing after.

        If another write gets in first, `decide` runs again. A repeated request gets the first outcome.
        """
        learner = course.learner(learner_id)
        for _ in range(_TRIES):
            standing, repeated = await self._caught_up(learner, request)
            if repeated:
                past = await self._logs.read(learner, range(repeated.stop))
                return past[repeated.start :], await _replayed(Standing(), past)
            events = await decide(_enrolled(standing, course, learner_id))
            if not events or await self._logs.append(learner, standing.position, events, request):
                self._known[learner] = standing = standing.after(events)
                return events, standing
        raise Conflict("Other calls kept changing this learner's quiz. Try again.")

    async def log(self, course: Course, learner_id: str, span: range) -> list[Event]:
        return await self._logs.read(course.learner(learner_id), span)

    async def delete(self, course: Course, learner_id: str) -> bool:
        self._known.pop(course.learner(learner_id), None)
        return await self._courses.delete_learner(course.learner(learner_id))

    async def _caught_up(
        self, learner: LearnerRef, request: Request | None = None
    ) -> tuple[Standing, range | None]:
        known = self._known.get(learner) or Standing()
        news = await self._logs.catch_up(learner, known.position, request)
        self._known[learner] = standing = await _replayed(known if news.start else Standing(), news.events)
        return standing, news.repeated


async def _replayed(standing: Standing, events: Sequence[Event]) -> Standing:
    return (
        standing.after(events)
        if len(events) < _LONG_REPLAY
        else await asyncio.to_thread(standing.after, events)
    )


def _enrolled(standing: Standing, course: Course, learner_id: str) -> Standing:
    if not standing.position.length:
        raise NotFound(f"The course {course.id!r} has no learner {learner_id!r}.")
    return standing
