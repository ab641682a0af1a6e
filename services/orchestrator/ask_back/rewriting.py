"""Tops a queue up with rule-made questions that nextq could not answer."""

import random
from collections.abc import Sequence
from contextlib import suppress

from nextq.v1.ask_back_pb2 import RewriteQuestionsRequest
from nextq.v1.ask_back_pb2_grpc import RewriteServiceStub
from services.orchestrator.ask_back.admission import admitted, new_item_id
from services.orchestrator.ask_back.answering import CourseAnswerer
from services.orchestrator.ask_back.matching import identical
from services.orchestrator.ask_back.phrasing import plain
from services.orchestrator.asking import Outcome
from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.learners import now
from shared.errors import Overloaded
from shared.questions import Question
from shared.reviews import Item, Kind, Rewrite, State
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.reviews import Changes, Items

REWRITE_SHARE = 0.25
"""Rule-made questions, open or answered, for each question that a person wrote."""
MAX_OPEN_REWRITES = 5

_BANK_SAMPLE = 1000
_TRIED_PER_PLACE = 2


class Rewriting:
    def __init__(self, settings: Settings, banks: Banks, answerer: CourseAnswerer) -> None:
        self._banks, self._answerer, self._reviews = banks, answerer, answerer.reviews
        self._generator = Peer(Service.QUESTION_GENERATOR, settings)
        self._rewrite = RewriteServiceStub(self._generator.channel).RewriteQuestions

    async def propose(self, course: Course) -> list[Item]:
        items = await self._reviews.items(course)
        if not (places := room(items, course.question_count)):
            return []
        candidates: list[Item] = []
        for rewrite in (await self._new_rewrites(course, items))[: _TRIED_PER_PLACE * places]:
            known = [*candidates, *(item for item in items.values() if item.is_question)]
            if item := await self._if_unanswered(course, rewrite, known):
                candidates.append(item)
        added = []
        for item in sorted(candidates, key=lambda item: (item.off_subject, -item.doubt)):
            if await self._add(course, item):
                added.append(item)
        return added

    async def _new_rewrites(self, course: Course, items: Items) -> list[Rewrite]:
        """Of taught questions and a stretch of the bank, shuffled so that each call tries others."""
        start = random.randrange(max(course.question_count - _BANK_SAMPLE, 0) + 1)
        bank = [placed.question for placed in await self._banks.page(course, start, _BANK_SAMPLE)]
        # A learner's wording is left out: its rewrite would outlive the learner. Nor is a rewrite rewritten.
        taught = [i for i in items.values() if i.is_taught and i.wording and not (i.rule or i.question_id)]
        known = [*bank, *(Question(text=item.wording, references=(item.answer,)) for item in taught)]
        # The first reference alone, since the others may be learners' words.
        sent = [{"text": q.text, "references": q.references[:1]} for q in known if q.tolerance is None]
        request = to_message({"questions": sent}, RewriteQuestionsRequest)
        reply = await self._generator.call(self._rewrite, request)
        seen = {plain(question.text) for question in bank} | {plain(item.question) for item in items.values()}
        rewrites = [from_message(r, Rewrite) for r in reply.rewrites if plain(r.question) not in seen]
        return random.sample(rewrites, len(rewrites))

    async def _if_unanswered(self, course: Course, rewrite: Rewrite, known: Sequence[Item]) -> Item | None:
        if await self._answerer.matcher.same(rewrite.question, known):
            return None
        reply = await self._answerer.from_course(course, rewrite.question, Exchange())
        if reply.outcome in (Outcome.ANSWERED, Outcome.UNCLEAR):
            return None
        return Item(
            id=new_item_id(),
            kind=Kind.REWRITE,
            time=now(),
            wording=rewrite.question,
            rule=rewrite.rule,
            origin=rewrite.origin,
            doubt=1.0 if reply.failure_probability is None else reply.failure_probability,
            off_subject=reply.outcome is Outcome.OFF_SUBJECT,
            guess=reply.guess,
        )

    async def _add(self, course: Course, item: Item) -> bool:
        def decide(items: Items) -> Changes:
            fits = room(items, course.question_count) and not identical(item.question, items.values())
            return admitted(items, item) if fits else {}

        with suppress(Overloaded):
            return item.id in await self._reviews.change(course, decide)
        return False


def room(items: Items, bank_size: int) -> int:
    """How many more rule-made questions the queue may take."""
    taught = [item for item in items.values() if item.is_taught and not item.same_as]
    by_people = bank_size + sum((not item.rule) - bool(item.question_id) for item in taught)
    states = [item.state for item in items.values() if item.kind is Kind.REWRITE]
    share = max(int(REWRITE_SHARE * by_people), 1) - states.count(State.OPEN) - states.count(State.REPLIED)
    return max(min(share, MAX_OPEN_REWRITES - states.count(State.OPEN)), 0)
