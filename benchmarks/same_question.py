"""Whether a taught answer reaches the same question in other words, and no other question.

The pairs in same_questions.tsv are model-written. The rules were made on its `dev` half.
"""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from nextq import Client
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.review_pb2 import TeachAnswerRequest
from services.cli.courses import ensure_course
from services.cli.suite import Suite
from shared.text.forms import language_of


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    with Path(__file__).with_name("same_questions.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split][:limit]
    reached = defaultdict(list)
    with Client(suite.address, suite.key) as client:
        for number, row in enumerate(rows):
            ensure_course(client, course_id := f"pair-{split}-{number}")
            client.reviews.TeachAnswer(
                TeachAnswerRequest(course_id=course_id, question=row["taught"], answer="42")
            )
            reply = client.asking.Ask(AskRequest(course_id=course_id, question=row["asked"]))
            reached[f"{language_of(row['asked'])}_{'same' if row['same'] == '1' else 'other'}"].append(
                reply.taught
            )
    shares = {f"{name}_taught": fmean(values) for name, values in reached.items()}
    return shares | {f"{name}_pairs": len(values) for name, values in reached.items()}
