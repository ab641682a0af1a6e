"""Long quizzes on the real banks, with other authors' answers as the learner's. Each skip is printed, to be read."""

import json
import random
import sys
from itertools import cycle, islice
from pathlib import Path

from benchmarks.quizzing import load_bank
from nextq import Client, Quiz
from nextq.client import paged
from nextq.v1.bank_pb2 import ListDuplicatesRequest
from nextq.v1.course_pb2 import CourseSettings, UpdateCourseRequest
from services.cli.suite import Suite
from shared.datasets import read_rows
from shared.text.forms import LANGUAGES

_TURNS = 200


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures, turns = {}, limit or _TURNS
    with Client(suite.address, suite.key) as client:
        for language in LANGUAGES:
            bank = load_bank(client, data, language)
            # Second tries and reviews are repeats by design.
            settings = CourseSettings(single_try=True, exam=True)
            client.courses.UpdateCourse(UpdateCourseRequest(course_id=language, settings=settings))
            texts = [row["text"] for row in read_rows(data, f"similar-{language}", split)]
            texts += [
                row["text"] for row in read_rows(data, f"skip-{language}", split) if row["label"] == "covered"
            ]
            texts = list(dict.fromkeys(texts))
            random.Random(0).shuffle(texts)
            quiz, asked, skipped = Quiz(client, language, "learner"), [], []
            for text in islice(cycle(texts), turns):
                asked.append(quiz.step.question.question_id)
                quiz.answer(text)
                skipped += [skip.question_id for skip in quiz.step.skipped]
                for skip in quiz.step.skipped:
                    shown = {
                        "question": skip.text,
                        "reference": bank[skip.question_id]["answer"],
                        "said": skip.evidence,
                    }
                    print(json.dumps(shown, ensure_ascii=False), file=sys.stderr)
            figures[f"{language}_skips_per_100_answers"] = 100 * len(skipped) / turns
            figures |= _repeats(client, language, [*asked, *skipped])
    return figures


def _repeats(client: Client, language: str, met: list[str]) -> dict[str, float]:
    pages = paged(client.banks.ListDuplicates, ListDuplicatesRequest(course_id=language, page_size=1000))
    groups = [list(group.question_ids) for page in pages for group in page.groups]
    twice = sum(first in met and other in met for first, *others in groups for other in others)
    return {
        f"{language}_repeats": len(met) - len(set(met)) + twice,
        f"{language}_duplicate_groups": len(groups),
    }
