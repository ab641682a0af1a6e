"""A teacher's last word on a verdict or a skip."""

from collections.abc import Sequence

from services.orchestrator.learners import Learners, now
from services.orchestrator.results import Outcome, Progress
from services.orchestrator.standing import Standing
from shared.errors import NotFound
from shared.events import Event, SkipOverruled, VerdictOverruled
from shared.grades import Verdict
from shared.store.courses import Course
from shared.store.requests import Request


async def overrule_verdict(
    learners: Learners, course: Course, learner_id: str, turn: int, verdict: Verdict, request_id: str = ""
) -> Progress:
    async def decide(standing: Standing) -> Sequence[Event]:
        if turn not in standing.answered:
            raise NotFound(f"{learner_id!r} gave no answer in turn {turn}.")
        return [VerdictOverruled(turn, verdict, time=now())]

    _, standing = await learners.record(
        course, learner_id, decide, Request.of(request_id, "overrule", turn, verdict)
    )
    return standing.progress(course.settings)


async def overrule_skip(learners: Learners, course: Course, learner_id: str, question_id: str) -> Progress:
    async def decide(standing: Standing) -> Sequence[Event]:
        if any(result.outcome is Outcome.SKIPPED for result in standing.history.get(question_id, ())):
            return [SkipOverruled(question_id, time=now())]
        log = await learners.log(course, learner_id, range(standing.position.length))
        if not any(isinstance(event, SkipOverruled) and event.question_id == question_id for event in log):
            raise NotFound(f"The question {question_id!r} is not skipped for {learner_id!r}.")
        return []

    _, standing = await learners.record(course, learner_id, decide)
    return standing.progress(course.settings)
