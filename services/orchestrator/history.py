"""A learner's answers, passes and skips, as they count now. HistoryEntry in progress.proto describes them."""

from collections.abc import AsyncIterator
from datetime import datetime

import msgspec
from msgspec.structs import replace

from services.orchestrator.learners import Learners
from services.orchestrator.results import Outcome, Result
from services.orchestrator.standing import Standing
from shared.events import Answered, Asked, Event, Passed, Retaken, Skipped
from shared.store.courses import Course

_EVENTS_READ = 64


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    time: datetime
    question_id: str
    topic: str
    text: str
    outcome: Outcome
    overruled: bool
    attempt: int | None
    answered: Answered | None = None
    skipped: Skipped | None = None


async def history(
    learners: Learners, course: Course, learner_id: str, before: int, *, for_teacher: bool
) -> AsyncIterator[tuple[int, Entry]]:
    """The entries whose sequence numbers are below `before`, newest first. Only the log's tail is read."""
    standing = await learners.standing(course, learner_id)
    settled: tuple[int, Answered | Passed] | None = None
    async for sequence, event in _backwards(learners, course, learner_id, standing.position.length):
        if isinstance(event, Retaken) and event.afresh and not for_teacher:
            return
        if isinstance(event, Skipped) and sequence < before:
            yield sequence, skip_entry(event, standing)
        elif isinstance(event, Answered | Passed) and sequence < before:
            settled = sequence, event if for_teacher else _without_crib(event, standing)
        elif isinstance(event, Asked) and settled:
            yield settled[0], _turn_entry(event, settled[1], standing)
            settled = None


def skip_entry(skip: Skipped, standing: Standing) -> Entry:
    result = _result(standing, skip.question_id, skip.evidence_turn, skip.time)
    return Entry(
        time=skip.time,
        question_id=skip.question_id,
        topic=skip.topic,
        text=skip.text,
        outcome=Outcome.SKIPPED,
        overruled=result is None,
        attempt=result.attempt if result else None,
        skipped=skip,
    )


def _turn_entry(asked: Asked, event: Answered | Passed, standing: Standing) -> Entry:
    result = _result(standing, event.question_id, event.turn, event.time)
    assert result is not None
    answered = event if isinstance(event, Answered) else None
    first = Outcome.PASSED
    if answered:
        first = Outcome.WRONG if answered.assisted else Outcome.of(answered.grade.verdict)
    return Entry(
        time=event.time,
        question_id=event.question_id,
        topic=asked.question.topic,
        text=asked.question.text,
        outcome=result.outcome,
        overruled=result.outcome is not first,
        attempt=result.attempt,
        answered=answered,
    )


def _result(standing: Standing, question_id: str, turn: int, time: datetime) -> Result | None:
    results = standing.history.get(question_id, ())
    return next((result for result in results if (result.turn, result.time) == (turn, time)), None)


def _without_crib(event: Answered | Passed, standing: Standing) -> Answered | Passed:
    is_open = standing.current is not None and standing.current.question.id == event.question_id
    return replace(event, reference="") if is_open and isinstance(event, Answered) else event


async def _backwards(
    learners: Learners, course: Course, learner_id: str, length: int
) -> AsyncIterator[tuple[int, Event]]:
    for end in range(length, 0, -_EVENTS_READ):
        span = range(max(end - _EVENTS_READ, 0), end)
        for numbered in reversed(list(enumerate(await learners.log(course, learner_id, span), span.start))):
            yield numbered
