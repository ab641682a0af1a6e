"""Paper 1's task: given another author's answer, rank the whole bank."""

from functools import partial
from pathlib import Path

from benchmarks.asking import sample
from benchmarks.quizzing import in_parallel, load_bank, ranking_figures
from nextq import Client
from nextq.v1.bank_pb2 import SearchQuestionsRequest
from services.cli.suite import Suite
from shared.datasets import Row, read_rows
from shared.text.forms import LANGUAGES


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures = {}
    with Client(suite.address, suite.key) as client:
        for language in LANGUAGES:
            size = len(load_bank(client, data, language))
            rows = sample(read_rows(data, f"similar-{language}", split), limit)
            rankings = in_parallel(partial(_ranking, client, language, size), rows)
            figures[f"{language}_mrr"], figures[f"{language}_map"] = ranking_figures(rankings, rows)
    return figures


def _ranking(client: Client, course_id: str, size: int, row: Row) -> list[str]:
    request = SearchQuestionsRequest(course_id=course_id, text=row["text"], limit=size)
    return [match.question_id for match in client.banks.SearchQuestions(request).matches]
