"""What the benchmarks of quizzing share."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from nextq import Client
from nextq.v1.course_pb2 import CreateCourseRequest
from nextq.v1.grade_pb2 import Grade
from nextq.v1.grading_pb2 import GradeAnswerRequest
from nextq.v1.question_pb2 import Question
from shared.datasets import Row, read_rows
from shared.text.forms import clean

Item = TypeVar("Item")
Result = TypeVar("Result")


def load_bank(client: Client, data: Path, language: str, course_id: str = "") -> dict[str, Row]:
    """Make a course, by default named for its language, of that language's bank. Returns the rows by id."""
    rows = read_rows(data, f"similar-{language}", "bank")
    client.courses.CreateCourse(CreateCourseRequest(course_id=course_id or language))
    questions = (
        Question(id=r["id"], topic=r["topic"], text=r["question"], references=[r["answer"]]) for r in rows
    )
    client.upsert_questions(course_id or language, questions)
    return {row["id"]: row for row in rows}


def unseen_answers(data: Path, language: str, split: str) -> list[str]:
    """Other authors' answers on the bank's subjects, each once."""
    sets = (f"similar-{language}", f"skip-{language}")
    return list(dict.fromkeys(row["text"] for name in sets for row in read_rows(data, name, split)))


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], callers: int = 4) -> list[Result]:
    with ThreadPoolExecutor(callers) as pool:
        return list(pool.map(work, items))


def graded(client: Client, rows: Sequence[Row]) -> list[Grade]:
    def grade(row: Row) -> Grade:
        # The API refuses an empty answer, which some sets hold.
        request = GradeAnswerRequest(
            question=row["question"], references=row["references"][:20], answer=clean(row["text"]) or "?"
        )
        return client.grading.GradeAnswer(request).grade

    return in_parallel(grade, rows)


def ranking_figures(rankings: Sequence[Sequence[str]], rows: Sequence[Row]) -> tuple[float, float]:
    """The mean reciprocal rank and the mean average precision of each row's `gold` ids."""
    ranks = [
        [n for n, key in enumerate(ranking, 1) if key in row["gold"]]
        for ranking, row in zip(rankings, rows, strict=True)
    ]
    precisions = [fmean(found / rank for found, rank in enumerate(its, 1)) for its in ranks]
    return fmean(1 / its[0] for its in ranks), fmean(precisions)
