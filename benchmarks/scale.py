"""What a turn costs on a very large bank, and late in a very long quiz, against a new learner on the real bank.

The three learners give the same answers, in rotation, so that a slow moment of the machine falls on all alike.
"""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.quizzing import load_bank, unseen_answers
from benchmarks.timing import milliseconds_at, seconds
from nextq import Client, Quiz
from nextq.v1.question_pb2 import Question
from services.cli.suite import Suite
from shared.datasets import Row

_QUESTIONS, _HISTORY = 100_000, 2000
_TURNS, _WARM_UP = 150, 3
_FILLER_WORDS = 6


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    """With a limit, the bank has only that many fillers, and the history that many turns."""
    with Client(suite.address, suite.key) as client:
        bank = load_bank(client, data, "en")
        load_bank(client, data, "en", "large")
        fillers = list(islice(_fillers(list(bank.values())), limit or _QUESTIONS - len(bank)))
        figures = {"bank_100k_import_s": seconds(partial(client.upsert_questions, "large", fillers))}
        edited = Question(id=fillers[0].id, text="What has changed?", references=["One question."])
        figures["bank_100k_edit_ms"] = 1000 * seconds(partial(client.upsert_questions, "large", [edited]))

        quizzes = {
            "new_learner": Quiz(client, "en", "new"),
            "bank_100k": Quiz(client, "large", "new"),
            "history_2k": _after_a_long_quiz(client, bank, min(limit or _HISTORY, _HISTORY)),
        }
        times = _in_rotation(list(quizzes.values()), unseen_answers(data, "en", split)[: _WARM_UP + _TURNS])
    for name, its in zip(quizzes, times, strict=True):
        figures |= {f"{name}_turn_ms": milliseconds_at(50, its), f"{name}_p95_ms": milliseconds_at(95, its)}
    return {
        "bank_100k_slowdown": median(times[1]) / median(times[0]),
        "history_2k_slowdown": median(times[2]) / median(times[0]),
        **figures,
    }


def _fillers(rows: Sequence[Row]) -> Iterator[Question]:
    """Words drawn from the bank. They are searched like any question, but seldom asked in place of a real one,
    whose longer reference would make the turn dearer and hide the cost of searching."""
    chance = random.Random(0)
    words = [word for row in rows for word in row["answer"].split() if word.isascii() and word.isalpha()]
    for number in range(_QUESTIONS):
        text, reference = (" ".join(chance.choices(words, k=_FILLER_WORDS)) for _ in range(2))
        yield Question(
            id=f"filler-{number}", topic=chance.choice(rows)["topic"], text=text, references=[reference]
        )


def _after_a_long_quiz(client: Client, bank: dict[str, Row], turns: int) -> Quiz:
    """A learner who got every question right, so that all of the history counts as evidence."""
    quiz = Quiz(client, "en", "veteran")
    for _ in range(turns):
        quiz.answer(bank[quiz.step.question.question_id]["answer"])
    return quiz


def _in_rotation(quizzes: Sequence[Quiz], answers: Sequence[str]) -> list[list[float]]:
    times: list[list[float]] = [[] for _ in quizzes]
    for number, answer in enumerate(answers):
        for step in range(len(quizzes)):
            place = (number + step) % len(quizzes)
            times[place].append(seconds(partial(quizzes[place].answer, answer)))
    return [its[_WARM_UP:] for its in times]
