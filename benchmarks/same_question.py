"""Whether a taught answer reaches the same question in other words, and no other question.

The pairs in same_questions.tsv are model-written. The rules were made on `dev` alone.
"""

import csv
from collections import defaultdict
from pathlib import Path

from nextq import Client
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.review_pb2 import ListReviewItemsRequest, TeachAnswerRequest
from services.cli.courses import ensure_course
from services.cli.suite import Suite
from shared.text.forms import language_of


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    with Path(__file__).with_name("same_questions.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split][:limit]
    outcomes = defaultdict(list)
    with Client(suite.address, suite.key) as client:
        for number, row in enumerate(rows):
            group = f"{language_of(row['asked'])}_{'same' if row['same'] == '1' else 'other'}"
            outcomes[group].append(_outcome(client, f"pair-{number}", row["taught"], row["asked"]))
    figures: dict[str, float] = {}
    for group, found in outcomes.items():
        figures[f"{group}_pairs"] = len(found)
        figures |= {f"{group}_{name}": found.count(name) / len(found) for name in ("taught", "suggested")}
    return figures


def _outcome(client: Client, course_id: str, taught: str, asked: str) -> str:
    """Whether the learner gets the answer, or else the teacher is offered it."""
    ensure_course(client, course_id)
    client.reviews.TeachAnswer(TeachAnswerRequest(course_id=course_id, question=taught, answer="42"))
    if client.asking.Ask(AskRequest(course_id=course_id, learner_id="learner", question=asked)).taught:
        return "taught"
    queue = client.reviews.ListReviewItems(ListReviewItemsRequest(course_id=course_id)).items
    return "suggested" if any(item.suggestion.item_id for item in queue) else "missed"
