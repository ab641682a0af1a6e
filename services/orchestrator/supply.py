"""Writes questions ahead of need, for courses that take generated questions unseen.

A turn only leaves word here. The rest happens in the background, and no failure of it reaches a learner.
"""

import asyncio
import contextvars
import logging
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from services.orchestrator.drafting import Drafter, Summary
from services.orchestrator.offer_queue import Order
from services.orchestrator.passage_search import PassageSearch
from services.orchestrator.standing import Standing
from shared.documents.passages import Passage
from shared.errors import NextqError
from shared.proposals import Wanted
from shared.store.courses import Course
from shared.store.texts import Texts
from shared.text.forms import folded

LOW_STOCK = 3
"""Writing starts when a learner has fewer questions than this left, in their topic or in the course."""
REFILL = 5

_MAX_COURSES = 4
_WORK_SECONDS, _EXHAUSTED_SECONDS = 300, 7 * 86_400
_RELATED_PASSAGES, _RELATED_COSINE = 12, 0.35

log = logging.getLogger(__name__)


@dataclass
class Supply:
    drafter: Drafter
    texts: Texts
    search: PassageSearch
    _working: dict[str, asyncio.Task[None]] = field(default_factory=dict)

    def notice(self, course: Course, learner_id: str, standing: Standing) -> None:
        """Returns at once. An exam's bank must be the same for everyone, so it never grows by itself."""
        wanted = course.settings.accept_generated and course.text_revision and not course.settings.exam
        if wanted and course.uid not in self._working and len(self._working) < _MAX_COURSES:
            # A context of its own, or the work would end at the deadline of the learner's call.
            task = asyncio.create_task(
                self._top_up(course, learner_id, standing), context=contextvars.Context()
            )
            self._working[course.uid] = task
            task.add_done_callback(lambda _: self._working.pop(course.uid))

    async def _top_up(self, course: Course, learner_id: str, standing: Standing) -> None:
        try:
            for topic in _scopes(course, standing):
                is_low = await self._is_low(course, learner_id, standing, topic)
                if is_low and await self._refill(course, standing, topic):
                    return
        except NextqError as error:
            log.warning("generating ahead failed", extra={"fields": {"status": error.status}})
        except Exception:
            log.exception("generating ahead failed")

    async def _is_low(self, course: Course, learner_id: str, standing: Standing, topic: str | None) -> bool:
        if not course.question_count:
            return True
        wanted = Wanted(
            bank=course.bank,
            learner_id=learner_id,
            enrolment=standing.position.enrolment,
            log_length=standing.position.length,
            done_ids=list(standing.done),
            topics=[] if topic is None else [topic],
            limit=LOW_STOCK,
        )
        return len(await self.drafter.retriever.propose(wanted)) < LOW_STOCK

    async def _refill(self, course: Course, standing: Standing, topic: str | None) -> bool:
        """Whether anything was made. A topic that gives too few is left alone until the texts change."""
        job, drafts = "course" if topic is None else f"topic:{folded(topic)}", self.drafter.drafts
        if not await drafts.claim(course, job, _WORK_SECONDS):
            return False
        order = Order(await self._passages(course, standing, topic), REFILL, topic=topic)
        async with aclosing(self.drafter.write(course, order)) as updates:
            (summary,) = [update async for update in updates if isinstance(update, Summary)]
        await drafts.hold(course, job, _EXHAUSTED_SECONDS if summary.shortfall else 0)
        return summary.made > 0

    async def _passages(self, course: Course, standing: Standing, topic: str | None) -> Sequence[Passage]:
        """Where a bank's topic is none of the text's headings, the open question says what it is about."""
        passages = [passage async for passage in self.texts.passages(course)]
        if topic is None:
            return passages
        names = {name for name in {passage.topic for passage in passages} if folded(name) == folded(topic)}
        if names:
            return [passage for passage in passages if passage.topic in names]
        query = f"{topic} {standing.current.question.text if standing.current else ''}"
        matches = await self.search.search(course, query, _RELATED_PASSAGES)
        return [match.passage for match in matches if match.cosine >= _RELATED_COSINE]


def _scopes(course: Course, standing: Standing) -> list[str | None]:
    """The open question's topic, and then the course's own topics or, as None, the whole of it."""
    own = [standing.current.question.topic] if standing.current and standing.current.question.topic else []
    return [*own, *(course.settings.topics or [None])]
