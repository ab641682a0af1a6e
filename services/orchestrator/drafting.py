"""Turns a course's passages into vetted drafts: plan, write, read back, compare, store."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass

import msgspec
from prometheus_client import Counter

from services.orchestrator.draft_review import DraftReview
from services.orchestrator.generator import Generator
from services.orchestrator.offer_queue import OfferQueue, Order, draft_id
from services.orchestrator.readers import Readers
from services.orchestrator.repeats import Repeats
from services.orchestrator.retriever import Retriever
from services.orchestrator.shortfall import shortfall
from services.orchestrator.vetting import Vetted, vet
from shared.generation import Cause, Target
from shared.questions import Question, checked_question
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.drafts import Draft, Drafts

OUTCOMES = Counter("nextq_generated_sentences", "Sentences vetted, by outcome.", ["outcome"])


class Progress(msgspec.Struct, frozen=True):
    wanted: int
    made: int
    tried: int


class Summary(msgspec.Struct, frozen=True):
    wanted: int
    made: int
    shortfall: str
    dropped: dict[str, int]


@dataclass
class Drafter:
    drafts: Drafts
    banks: Banks
    review: DraftReview
    generator: Generator
    readers: Readers
    retriever: Retriever

    async def write(self, course: Course, order: Order) -> AsyncGenerator[Progress | Draft | Summary]:
        """Each draft is stored before it is yielded, so stopping early loses nothing."""
        existing = await self.drafts.all(course)
        repeats = await asyncio.to_thread(Repeats, self.retriever, self.banks, course, existing)
        queue = OfferQueue(self.generator, order, {draft.id for draft in existing})
        yield Progress(order.count, 0, 0)
        while turn := await queue.next():
            target, offer = turn
            outcome: Draft | Vetted | Cause = await vet(target, offer, self.readers)
            if isinstance(outcome, Vetted):
                outcome = await self._keep(course, _draft(target, outcome, order), repeats)
            queue.settle(target, outcome if isinstance(outcome, Cause) else None)
            OUTCOMES.labels(outcome.value if isinstance(outcome, Cause) else "kept").inc()
            yield outcome if isinstance(outcome, Draft) else Progress(order.count, queue.made, queue.tried)
        reason = shortfall(queue.dropped, queue.missing_answers) if queue.made < order.count else ""
        yield Summary(order.count, queue.made, reason, dict(queue.dropped))

    async def _keep(self, course: Course, draft: Draft, repeats: Repeats) -> Draft | Cause:
        if await repeats.holds(draft) or not await self.drafts.add(course, draft):
            return Cause.DUPLICATE
        repeats.add(draft)
        if course.settings.accept_generated:
            return (await self.review.approve(course, [draft.id]) or [draft])[0]
        return draft


def _draft(target: Target, vetted: Vetted, order: Order) -> Draft:
    passage, wording = target.passage, vetted.wording
    question = Question(
        id=draft_id(target),
        topic=passage.topic if order.topic is None else order.topic,
        text=wording.question,
        references=(wording.answer,),
        source=passage.source,
        generated=True,
        difficulty=vetted.failure_probability,
    )
    return Draft(
        question=checked_question(question),
        quality=vetted.quality,
        answer=wording.answer,
        sentence=target.sentence,
        passage=passage.text,
        answer_start=wording.answer_start,
        file=passage.file,
    )
