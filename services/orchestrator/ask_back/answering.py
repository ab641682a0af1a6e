"""Answers with all that a course has learned: its taught answers first, then its own trained readers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from services.orchestrator.ask_back.course_readers import CourseModels
from services.orchestrator.ask_back.matching import Matcher
from services.orchestrator.ask_back.referring import Referrer
from services.orchestrator.asking import Answerer, Outcome, Reply
from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.conversation.follow_ups import meanings
from services.orchestrator.passage_search import PassageSearch
from shared.errors import Conflict, Overloaded, Unavailable
from shared.readings import ReaderKind
from shared.reviews import Item
from shared.store.courses import Course
from shared.store.reviews import Reviews
from shared.text.forms import language_of

TEACHER = {"en": "Your teacher", "ko": "선생님"}

_PASSED_ON = {"en": "I have passed your question on to your teacher.", "ko": "질문을 선생님께 전달했습니다."}
_REMEMBERED = 20


@dataclass
class CourseAnswerer:
    search: PassageSearch
    models: CourseModels
    second_reader: ReaderKind
    reviews: Reviews
    matcher: Matcher
    referrer: Referrer

    async def from_course(self, course: Course, question: str, previous: Exchange, file: str = "") -> Reply:
        taught = (
            [] if file else [item for item in (await self.reviews.items(course)).values() if item.is_taught]
        )
        related: list[Item] = []
        for meaning in meanings(question, previous) if taught else ():
            if item := await self.matcher.same(meaning, taught):
                return taught_reply(meaning, item)
            related = related or await self.matcher.related(meaning, taught, _REMEMBERED)
        readers = await self.models.readers(course, [item.answer for item in related])
        reply = await Answerer(self.search, readers, self.second_reader).from_course(
            course, question, previous, file
        )
        if reply.outcome is Outcome.UNSURE and readers.version and self.second_reader != "memory":
            recalled = await Answerer(self.search, readers, "memory").from_course(
                course, question, previous, file
            )
            reply = recalled if recalled.outcome is Outcome.ANSWERED else reply
        return reply

    async def from_passages(self, passages: Sequence[str], question: str, previous: Exchange) -> Reply:
        answerer = Answerer(self.search, self.models.shipped, self.second_reader)
        return await answerer.from_passages(passages, question, previous)

    async def refer(self, course: Course, learner_id: str, typed: str, reply: Reply) -> Reply:
        """Pass an unanswered question on. The reply says so only if the teacher's queue really took it."""
        if reply.outcome not in (Outcome.ANSWERED, Outcome.UNCLEAR):
            with suppress(Conflict, Overloaded, Unavailable):
                if await self.referrer.refer(course, learner_id, typed, reply):
                    return replace(
                        reply, queued=True, reply=f"{reply.reply} {_PASSED_ON[language_of(typed)]}"
                    )
        return reply


def taught_reply(question: str, item: Item) -> Reply:
    return Reply(
        outcome=Outcome.ANSWERED,
        reply=item.answer,
        understood_as=question,
        answer=item.answer,
        sentence=item.answer,
        source=TEACHER[language_of(question)],
        guess=item.answer,
        taught=True,
    )
