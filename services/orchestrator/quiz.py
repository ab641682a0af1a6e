"""What a learner can do in a quiz. Each action is one atomic addition to their log."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from prometheus_client import Counter

from services.orchestrator.choosing import Chooser, Steering
from services.orchestrator.learners import Decide, Learners, now
from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from services.orchestrator.standing import Standing
from services.orchestrator.steps import Step, step
from services.orchestrator.supply import Supply
from shared.errors import Invalid, WrongState
from shared.events import Answered, Asked, Event, Finished, Passed, Reason, Retaken, Withdrawn
from shared.grades import Basis, Pair, Verdict
from shared.limits import checked_text
from shared.proposals import Statement
from shared.questions import Question
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.requests import Request
from shared.text.forms import folded

EVENTS = Counter("nextq_quiz_events", "Events in replies to learners.", ["event"])

_SURELY_OFF_TOPIC = 0.7
_REPLIES_CHECKED = 8


@dataclass
class Quiz:
    """One learner's quiz, for the length of one call."""

    learners: Learners
    banks: Banks
    retriever: Retriever
    scorer: Scorer
    supply: Supply
    course: Course
    learner_id: str
    steering: Steering

    def __post_init__(self) -> None:
        if self.steering.topics and self.course.settings.exam:
            raise Invalid("Topics cannot be chosen in an exam.")
        for topic in self.steering.topics:
            if not _within(topic, self.course.settings.topics):
                raise Invalid(
                    f"This course quizzes on {', '.join(self.course.settings.topics)}, not {topic!r}."
                )

    async def current(self) -> Step:
        async def decide(standing: Standing) -> Sequence[Event]:
            withdrawn = []
            if asked := standing.current:
                if await self._still_stands(asked.question):
                    return []
                withdrawn = [Withdrawn(asked.turn, asked.question.id, time=now())]
            if not self.course.question_count and not standing.turn:
                self.supply.notice(self.course, self.learner_id, standing)
                settings = self.course.settings
                coming = settings.accept_generated and self.course.text_revision and not settings.exam
                advice = " They are being written: try again in a minute." if coming else ""
                raise WrongState(f"The course {self.course.id!r} has no questions yet.{advice}")
            return [*withdrawn, *await self._move_on(standing.after(withdrawn))]

        return (await self._record(decide))[1]

    async def answer(self, request_id: str, turn: int, answer: str) -> tuple[Answered, Step]:
        answer = checked_text("The answer", answer)

        async def decide(standing: Standing) -> Sequence[Event]:
            asked = _open_turn(standing, turn)
            own_words = standing.shown.own_words(answer) if asked.question.is_open else ""
            chooser = self._chooser(standing)
            chooser.latest = Statement(turn, own_words, asked.question.text) if own_words else None
            chooser.grading = grading = asyncio.ensure_future(self._grade(standing, asked, answer, own_words))
            choosing = asyncio.ensure_future(chooser.choose())
            try:
                answered, following = await asyncio.gather(grading, choosing)
            finally:
                grading.cancel()
                choosing.cancel()
            if answered.will_return and not following:
                following = Asked(turn + 1, asked.question, Reason.SECOND_TRY, time=now())
            return [answered, *_next_events(chooser, following)]

        events, following = await self._record(
            decide, Request.of(request_id, "answer", turn, answer, self.steering)
        )
        assert isinstance(events[0], Answered)
        return events[0], following

    async def pass_on(self, request_id: str, turn: int) -> Step:
        async def decide(standing: Standing) -> Sequence[Event]:
            return [
                Passed(turn, _open_turn(standing, turn).question.id, time=now()),
                *await self._move_on(standing),
            ]

        return (await self._record(decide, Request.of(request_id, "pass", turn, self.steering)))[1]

    async def retake(self, request_id: str) -> Step:
        async def decide(standing: Standing) -> Sequence[Event]:
            settings, review = self.course.settings, standing.current
            if not standing.finished:
                raise WrongState("This attempt is not finished yet.")
            if not standing.may_retake(settings):
                raise WrongState("There are no retakes left.")
            events: list[Event] = [Withdrawn(review.turn, review.question.id, time=now())] if review else []
            # A practice quiz goes on through the bank for as long as there is enough of it for a whole attempt.
            goes_on = standing.finished.at_length and not settings.exam
            goes_on = goes_on and await self._chooser(standing).has_unmet(settings.quiz_length)
            events.append(Retaken(afresh=not goes_on, time=now()))
            return [*events, *await self._move_on(standing.after(events))]

        return (await self._record(decide, Request.of(request_id, "retake", self.steering)))[1]

    async def _record(self, decide: Decide, request: Request | None = None) -> tuple[Sequence[Event], Step]:
        events, standing = await self.learners.record(self.course, self.learner_id, decide, request)
        self.supply.notice(self.course, self.learner_id, standing)
        for event in events:
            EVENTS.labels(event.__struct_config__.tag).inc()
        return events, step(events, standing, self.course.settings)

    async def _grade(self, standing: Standing, asked: Asked, answer: str, own_words: str) -> Answered:
        # A teacher's correction to the answers counts at once, as long as the question is the one asked.
        edited = await self.banks.find(self.course, asked.question.id)
        question = edited if edited and _same_wording(edited, asked.question) else asked.question
        replies = [consulted.reply for consulted in standing.consulted if consulted.answer][
            -_REPLIES_CHECKED:
        ]
        told = Question(text=question.text, references=question.references)
        grade, *of_replies = await self.scorer.judge(
            [Pair(question, answer), *(Pair(told, r) for r in replies)]
        )
        off_topic = grade.basis is Basis.VERIFIER and grade.probabilities.unrelated >= _SURELY_OFF_TOPIC
        first_try = asked.reason not in (Reason.SECOND_TRY, Reason.REVIEW)
        will_return = off_topic and first_try and not self.course.settings.single_try
        return Answered(
            asked.turn,
            question.id,
            answer,
            grade,
            reference="" if will_return else question.references[0],
            will_return=will_return,
            assisted=any(reply.verdict in (Verdict.RIGHT, Verdict.PARTLY_RIGHT) for reply in of_replies),
            own_words="" if grade.basis is Basis.NO_ATTEMPT else None if own_words == answer else own_words,
            time=now(),
        )

    async def _move_on(self, standing: Standing) -> list[Event]:
        chooser = self._chooser(standing)
        return _next_events(chooser, await chooser.choose())

    def _chooser(self, standing: Standing) -> Chooser:
        return Chooser(
            self.retriever, self.scorer, self.course, self.learner_id, standing, self.steering, now()
        )

    async def _still_stands(self, asked: Question) -> bool:
        stored = await self.banks.find(self.course, asked.id)
        topics = self.steering.topics or self.course.settings.topics
        return stored is not None and _same_wording(stored, asked) and _within(stored.topic, topics)


def _next_events(chooser: Chooser, asked: Asked | None) -> list[Event]:
    finished = chooser.standing.finished
    if asked or (finished and finished.at_length == chooser.at_length):
        return [*chooser.skips, *filter(None, [asked])]
    return [*chooser.skips, Finished(chooser.at_length, time=chooser.now)]


def _open_turn(standing: Standing, turn: int) -> Asked:
    if standing.current is None:
        raise WrongState("No question is open. Get the current question first.")
    if standing.current.turn != turn:
        raise WrongState(
            f"Turn {turn} is not the open one, so nothing was recorded. The open turn is {standing.current.turn}."
        )
    return standing.current


def _same_wording(first: Question, second: Question) -> bool:
    return (first.text, first.choices) == (second.text, second.choices)


def _within(topic: str, topics: Sequence[str]) -> bool:
    return not topics or folded(topic) in map(folded, topics)
