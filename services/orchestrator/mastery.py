"""What one learner knows. protos/nextq/v1/progress.proto describes the fields."""

from collections import defaultdict
from enum import StrEnum
from itertools import islice

import msgspec

from services.orchestrator.outlines import Outline
from services.orchestrator.results import Outcome, Progress, progress
from services.orchestrator.standing import Standing
from shared.store.courses import CourseSettings

MAX_REPORT_TOPICS = 200
_KNOWN, _PARTLY_KNOWN = 0.8, 0.5


class Level(StrEnum):
    NOT_REACHED = "not_reached"
    NOT_KNOWN = "not_known"
    PARTLY_KNOWN = "partly_known"
    KNOWN = "known"


class AttemptState(StrEnum):
    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    FINISHED = "finished"


class Mastery(msgspec.Struct, frozen=True):
    topic: str
    question_count: int
    reached: int
    share: float
    level: Level


class LearnerReport(msgspec.Struct, frozen=True):
    id: str
    state: AttemptState
    progress: Progress
    best_mark: float | None
    topics: list[Mastery]


def reported_topics(outline: Outline) -> list[str]:
    return list(islice(outline.sizes, MAX_REPORT_TOPICS))


def learner_report(
    learner_id: str, standing: Standing, settings: CourseSettings, outline: Outline
) -> LearnerReport:
    credits: defaultdict[str, list[float]] = defaultdict(list)
    for question_id, results in standing.history.items():
        if question_id in outline.topic_of:
            credits[outline.topic_of[question_id]].append(results[-1].outcome.credit)
    topics = [_mastery(topic, outline.sizes[topic], credits[topic]) for topic in reported_topics(outline)]
    return LearnerReport(
        learner_id, _state(standing), standing.progress(settings), _best_mark(standing), topics
    )


def _mastery(topic: str, size: int, credits: list[float]) -> Mastery:
    if not credits:
        return Mastery(topic, size, 0, 0.0, Level.NOT_REACHED)
    share = sum(credits) / len(credits)
    level = (
        Level.KNOWN if share >= _KNOWN else Level.PARTLY_KNOWN if share >= _PARTLY_KNOWN else Level.NOT_KNOWN
    )
    return Mastery(topic, size, len(credits), share, level)


def _state(standing: Standing) -> AttemptState:
    if not standing.marks:
        return AttemptState.NOT_STARTED
    return AttemptState.FINISHED if standing.finished else AttemptState.IN_PROGRESS


def _best_mark(standing: Standing) -> float | None:
    attempts: defaultdict[int, dict[str, Outcome]] = defaultdict(dict)
    for question_id, results in standing.history.items():
        # An attempt that new questions have reopened keeps the mark with which it finished.
        is_finished = standing.finished is not None or question_id in standing.finished_with
        for result in results:
            if result.attempt and (result.attempt < standing.attempt or is_finished):
                attempts[result.attempt][question_id] = result.outcome
    return max((progress(marks.values(), n, 0).mark for n, marks in attempts.items()), default=None)
