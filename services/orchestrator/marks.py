"""The marks file. docs/teaching.md describes its columns."""

from collections.abc import Iterable, Sequence

from services.orchestrator.mastery import AttemptState, LearnerReport
from services.orchestrator.results import Outcome
from shared.spreadsheets import csv_bytes

_HEADER = ("learner", "best finished mark %", "attempt", "state", "mark %", "questions")


def marks_file(topics: Sequence[str], reports: Iterable[LearnerReport]) -> bytes:
    header = [
        *_HEADER,
        *(outcome.replace("_", " ") for outcome in Outcome),
        *(f"{topic or 'no topic'} %" for topic in topics),
    ]
    return csv_bytes([header, *map(_row, reports)])


def _row(report: LearnerReport) -> list[object]:
    """What a learner has not reached is an empty cell, which a spreadsheet does not average as a zero."""
    counts = [getattr(report.progress, outcome) for outcome in Outcome]
    return [
        report.id,
        _percent(report.best_mark),
        report.progress.attempt,
        report.state.replace("_", " "),
        _percent(None if report.state is AttemptState.NOT_STARTED else report.progress.mark),
        sum(counts),
        *counts,
        *(_percent(topic.share if topic.reached else None) for topic in report.topics),
    ]


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)
