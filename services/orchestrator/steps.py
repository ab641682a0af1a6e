"""What a learner is shown after each action. Nothing here holds a reference answer."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from services.orchestrator.results import Progress
from services.orchestrator.standing import Standing
from shared.events import Asked, Event, Reason, Skipped
from shared.store.courses import CourseSettings
from shared.text.forms import language_of

_EXPLANATIONS = {
    Reason.IN_ORDER: {"en": "It comes first in the bank.", "ko": "문제 은행의 첫 문제입니다."},
    Reason.DEEPER: {
        "en": "It follows on from the last question and your reply.",
        "ko": "직전 문제와 답변에서 이어지는 문제입니다.",
    },
    Reason.NEW_TOPIC: {
        "en": "It is from a topic that you have seen least.",
        "ko": "가장 적게 다룬 주제의 문제입니다.",
    },
    Reason.NEW_GROUND: {
        "en": "Nothing you have said comes near it.",
        "ko": "아직 전혀 언급하지 않은 내용입니다.",
    },
    Reason.SECOND_TRY: {
        "en": "Your first answer to it was about something else.",
        "ko": "첫 답변이 질문과 다른 내용이어서 다시 묻습니다.",
    },
    Reason.REOPENED: {
        "en": "Your teacher would like to hear your answer.",
        "ko": "선생님이 직접 답해 보기를 요청한 문제입니다.",
    },
    Reason.REVIEW: {"en": "It is due for review.", "ko": "복습할 때가 된 문제입니다."},
}


class Prompt(msgspec.Struct, frozen=True, kw_only=True):
    turn: int
    question_id: str
    topic: str
    text: str
    choices: tuple[str, ...]
    reason: Reason
    explanation: str
    numeric: bool
    generated: bool
    difficulty: float | None


class Ending(msgspec.Struct, frozen=True):
    at_length: bool
    may_retake: bool
    next_review: datetime | None


class Step(msgspec.Struct, frozen=True):
    skipped: list[Skipped]
    progress: Progress
    question: Prompt | None = None
    finished: Ending | None = None


def step(events: Sequence[Event], standing: Standing, settings: CourseSettings) -> Step:
    """The reply to a call that wrote `events` and so reached `standing`."""
    skipped, progress = [event for event in events if isinstance(event, Skipped)], standing.progress(settings)
    if standing.current:
        return Step(skipped, progress, question=_prompt(standing.current))
    assert standing.finished is not None
    ahead = (
        [] if settings.exam else [time for time in standing.due.values() if time > standing.turn_times[-1]]
    )
    ending = Ending(standing.finished.at_length, standing.may_retake(settings), min(ahead, default=None))
    return Step(skipped, progress, finished=ending)


def _prompt(asked: Asked) -> Prompt:
    question = asked.question
    return Prompt(
        turn=asked.turn,
        question_id=question.id,
        topic=question.topic,
        text=question.text,
        choices=question.choices,
        reason=asked.reason,
        explanation=_EXPLANATIONS[asked.reason][language_of(question.text)],
        numeric=question.tolerance is not None,
        generated=question.generated,
        difficulty=question.difficulty,
    )
