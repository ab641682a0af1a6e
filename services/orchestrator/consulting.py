"""A question put to the course: who may ask what, and what the learner's log keeps of it."""

from collections.abc import Sequence

import msgspec
from prometheus_client import Counter

from services.orchestrator.ask_back.answering import CourseAnswerer
from services.orchestrator.asking import Reply
from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.learners import Learners, now
from services.orchestrator.standing import Standing
from shared.errors import Forbidden
from shared.events import Consulted, Event
from shared.limits import checked_text
from shared.store.courses import Course
from shared.store.requests import Request
from shared.store.texts import Texts

MAX_ASKED_CHARS = 1000

REPLIES = Counter("nextq_ask_replies", "Replies to learners' own questions.", ["outcome"])


class Inquiry(msgspec.Struct, frozen=True):
    """AskRequest in ask.proto describes the fields."""

    question: str
    request_id: str = ""
    file: str = ""
    previous: Exchange | None = None
    passages: list[str] = []


class Consultation(msgspec.Struct, frozen=True):
    answerer: CourseAnswerer
    learners: Learners
    texts: Texts

    async def preview(self, course: Course, inquiry: Inquiry) -> Reply:
        """A teacher's question, of which nothing is kept."""
        return await self._reply(course, _checked(inquiry), Exchange())

    async def ask(self, course: Course, learner_id: str, inquiry: Inquiry, *, by_teacher: bool) -> Event:
        """The reply as it was logged. Nothing is shown to a learner that their log does not hold."""
        inquiry = _checked(inquiry)
        if by_teacher:
            await self.learners.enrol(course, learner_id)
        elif inquiry.passages:
            raise Forbidden("Only a teacher may send passages. Ask about the course text instead.")

        async def consult(standing: Standing) -> Sequence[Event]:
            last = standing.last_consulted
            logged = Exchange(last.understood_as, last.answer, last.sentence) if last else Exchange()
            reply = await self._reply(course, inquiry, logged)
            if not (inquiry.passages or inquiry.file):
                reply = await self.answerer.refer(course, learner_id, inquiry.question, reply)
            fields = msgspec.structs.asdict(reply)
            del fields["guess"]
            REPLIES.labels(fields["outcome"]).inc()
            return [Consulted(inquiry.question, **fields, time=now())]

        request = Request.of(inquiry.request_id, "ask", inquiry)
        [consulted], _ = await self.learners.record(course, learner_id, consult, request)
        return consulted

    async def _reply(self, course: Course, inquiry: Inquiry, logged: Exchange) -> Reply:
        previous = logged if inquiry.previous is None else inquiry.previous
        if inquiry.passages:
            return await self.answerer.from_passages(inquiry.passages, inquiry.question, previous)
        file = inquiry.file and (await self.texts.get(course, inquiry.file)).name
        return await self.answerer.from_course(course, inquiry.question, previous, file)


def _checked(inquiry: Inquiry) -> Inquiry:
    previous = inquiry.previous and Exchange(
        **{
            name: checked_text(f"previous.{name}", text, 2 * MAX_ASKED_CHARS, required=False)
            for name, text in msgspec.structs.asdict(inquiry.previous).items()
        }
    )
    question = checked_text("question", inquiry.question, MAX_ASKED_CHARS)
    return msgspec.structs.replace(inquiry, question=question, previous=previous)
