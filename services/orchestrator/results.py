"""What came of a question for a learner, what it is worth, and when the question is next due."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cache

import fsrs
import msgspec

from shared.grades import Verdict


class Outcome(StrEnum):
    RIGHT = "right"
    PARTLY_RIGHT = "partly_right"
    WRONG = "wrong"
    PASSED = "passed"
    SKIPPED = "skipped"

    @classmethod
    def of(cls, verdict: Verdict) -> "Outcome":
        return cls.WRONG if verdict is Verdict.UNRELATED else cls(verdict)

    @property
    def credit(self) -> float:
        return _CREDITS.get(self, 0.0)


_CREDITS = {Outcome.RIGHT: 1.0, Outcome.SKIPPED: 1.0, Outcome.PARTLY_RIGHT: 0.5}


class Result(msgspec.Struct, frozen=True, gc=False):
    outcome: Outcome
    time: datetime
    topic: str
    turn: int
    """The turn of the answer or pass; for a skip, that of its evidence."""
    attempt: int | None
    """None for a review, which belongs to no attempt."""


class Progress(msgspec.Struct, frozen=True):
    attempt: int
    right: int
    partly_right: int
    wrong: int
    passed: int
    skipped: int
    mark: float
    length: int


def progress(outcomes: Iterable[Outcome], attempt: int, length: int) -> Progress:
    counts = Counter(outcomes)
    mark = sum(outcome.credit * count for outcome, count in counts.items()) / max(counts.total(), 1)
    return Progress(
        attempt=attempt, mark=mark, length=length, **{kind.value: counts[kind] for kind in Outcome}
    )


# Fuzzing is off because every replica must replay a log to the same dates.
_SCHEDULER = fsrs.Scheduler(learning_steps=[timedelta(minutes=10)], enable_fuzzing=False)
_RATINGS = {1.0: fsrs.Rating.Good, 0.5: fsrs.Rating.Hard, 0.0: fsrs.Rating.Again}


def next_review(history: Sequence[Result]) -> datetime:
    # Most questions have one result, and scheduling each of them was much of the cost of replaying a class.
    if len(history) == 1:
        return history[0].time + _first_interval(history[0].outcome)
    return _scheduled([(result.outcome, result.time) for result in history])


@cache
def _first_interval(outcome: Outcome) -> timedelta:
    start = datetime.fromtimestamp(0, UTC)
    return _scheduled([(outcome, start)]) - start


def _scheduled(reviews: Sequence[tuple[Outcome, datetime]]) -> datetime:
    card = fsrs.Card(card_id=1, due=reviews[0][1])
    for outcome, time in reviews:
        card, _ = _SCHEDULER.review_card(card, _RATINGS[outcome.credit], time)
    return card.due
