"""Turns a course's passages into vetted drafts: plan, write, read back, compare, store."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec
from prometheus_client import Counter as Metric

from services.orchestrator.draft_review import DraftReview
from services.orchestrator.generator import Generator
from services.orchestrator.readers import Readers
from services.orchestrator.repeats import Repeats
from services.orchestrator.retriever import Retriever
from services.orchestrator.shortfall import shortfall
from services.orchestrator.vetting import Vetted, vet
from shared.documents.passages import Passage
from shared.generation import Cause, Target
from shared.questions import Question, checked_question
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.drafts import Draft, Drafts
from shared.text.forms import folded

OUTCOMES = Metric("nextq_generated_sentences", "Sentences written about, by outcome.", ["outcome"])

_PLANNED_AT_ONCE = 400
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 2, 12


class Order(msgspec.Struct, frozen=True):
    passages: Sequence[Passage]
    count: int
    answers: Sequence[str] = ()
    topic: str | None = None
    """The topic to file the questions under, if not each passage's own."""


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
class _Tally:
    used: set[str]
    """The ids of the course's drafts."""
    made: int = 0
    tried: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    answers_found: set[str] = field(default_factory=set)
    answers_done: set[str] = field(default_factory=set)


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
        tally = _Tally({draft.id for draft in existing})
        yield Progress(order.count, 0, 0)
        async for targets in self._batches(order, tally):
            offers = await self.generator.offer(targets)
            for target, offer in zip(targets, offers, strict=True):
                if tally.made < order.count and target.answer not in tally.answers_done:
                    vetted = await vet(target, offer, self.readers)
                    kept = (
                        vetted
                        if isinstance(vetted, Cause)
                        else await self._keep(course, _draft(target, vetted, order), repeats)
                    )
                    _count(tally, target, kept)
                    yield kept if isinstance(kept, Draft) else Progress(order.count, tally.made, tally.tried)
        missing = [answer for answer in order.answers if answer not in tally.answers_found]
        reason = shortfall(tally.dropped, missing) if tally.made < order.count else ""
        yield Summary(order.count, tally.made, reason, dict(tally.dropped))

    async def _batches(self, order: Order, tally: _Tally) -> AsyncIterator[list[Target]]:
        """Sentences to try, a few more at a time than are still wanted, until there are enough questions."""
        # A long book is planned in interleaved parts, each of which spans the whole of it.
        parts = -(-len(order.passages) // _PLANNED_AT_ONCE)
        for part in range(parts):
            plan = await self.generator.plan(order.passages[part::parts], order.answers)
            tally.dropped.update(plan.dropped)
            fresh = _fresh(plan.targets, tally)
            while tally.made < order.count:
                size = min(_FEWEST_AT_ONCE + order.count - tally.made, _MOST_AT_ONCE)
                if not (targets := [target for _, target in zip(range(size), fresh, strict=False)]):
                    break
                yield targets
            else:
                return

    async def _keep(self, course: Course, draft: Draft, repeats: Repeats) -> Draft | Cause:
        if await repeats.holds(draft) or not await self.drafts.add(course, draft):
            return Cause.DUPLICATE
        repeats.add(draft)
        if course.settings.accept_generated:
            return (await self.review.approve(course, [draft.id]) or [draft])[0]
        return draft


def _fresh(targets: Sequence[Target], tally: _Tally) -> Iterator[Target]:
    for target in targets:
        tally.answers_found.add(target.answer)
        if _draft_id(target) in tally.used:
            tally.dropped[Cause.ALREADY_USED.value] += 1
        elif target.answer not in tally.answers_done:
            yield target


def _count(tally: _Tally, target: Target, outcome: Draft | Cause) -> None:
    tally.tried += 1
    OUTCOMES.labels("kept" if isinstance(outcome, Draft) else outcome.value).inc()
    if isinstance(outcome, Cause):
        tally.dropped[outcome.value] += 1
        return
    tally.made += 1
    if target.answer:
        tally.answers_done.add(target.answer)


def _draft_id(target: Target) -> str:
    content = f"{folded(target.sentence)}\n{target.answer}"
    return "g-" + hashlib.blake2b(content.encode(), digest_size=5).hexdigest()


def _draft(target: Target, vetted: Vetted, order: Order) -> Draft:
    passage, wording = target.passage, vetted.wording
    question = Question(
        id=_draft_id(target),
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
