"""The story memory (Jun, Kim and Zhang): that it learns bAbI's first task, and its BLEU on fairy tales.

It trains as it goes, so it runs the reader's code in this process and needs no suite.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from sacrebleu.metrics.bleu import BLEU

from services.cli.suite import Suite
from services.reader.memory_network import Weights, untrained
from services.reader.story_memory import Lesson, SentenceVectors, StoryMemory, weights_file
from services.reader.training.memory import embedded, learn
from shared.datasets import Row, read_rows
from shared.models.tensors import load_tensors
from shared.readings import Query
from shared.settings import Settings
from shared.text.sentences import sentences

_NORMS: tuple[Literal[1, 2], ...] = (1, 2)
_BABI_EPOCHS = 30
_TESTED_EVERY = 5


class Case(NamedTuple):
    lesson: Lesson
    references: Sequence[str]
    taught: Sequence[str] = ()


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    return asyncio.run(_measure(suite.settings, data, read_rows(data, "fairytaleqa", split)[:limit]))


async def _measure(settings: Settings, data: Path, tales: list[Row]) -> dict[str, float]:
    vectors = SentenceVectors("en", settings)
    shipped = load_tensors(settings.weights(weights_file("en")))
    return await _babi(data, vectors) | await _tales(tales, vectors, shipped)


async def _babi(data: Path, vectors: SentenceVectors) -> dict[str, float]:
    train, test = (
        _babi_lessons(data / "babi" / f"qa1_single-supporting-fact_{s}.txt") for s in ("train", "test")
    )
    known, taught = await embedded(train, vectors), sorted({lesson.answer for lesson in train})
    cases, figures = [Case(lesson, [lesson.answer], taught) for lesson in test], {}
    for norm in _NORMS:
        replies = await _replies(cases, vectors, learn(train, known, norm=norm, epochs=_BABI_EPOCHS))
        figures[f"babi_norm{norm}_accuracy"] = fmean(
            r == t.answer for r, t in zip(replies, test, strict=True)
        )
    return figures


async def _tales(tales: list[Row], vectors: SentenceVectors, shipped: Weights) -> dict[str, float]:
    """Unseen tales; then, as in the paper, unseen questions about tales whose other answers were taught."""
    unseen: list[Case] = []
    tested: list[Case] = []
    lessons: list[Lesson] = []
    for tale in tales:
        story = [
            sentence for section in tale["sections"] for sentence in sentences(" ".join(section.split()))
        ]
        cases = [Case(Lesson(q["question"], story, q["answers"][0]), q["answers"]) for q in tale["questions"]]
        taught = [case.lesson for number, case in enumerate(cases) if number % _TESTED_EVERY]
        tested += [
            case._replace(taught=[lesson.answer for lesson in taught]) for case in cases[::_TESTED_EVERY]
        ]
        unseen += cases
        lessons += taught
    known, nothing = await embedded(lessons, vectors), untrained(len(shipped["bias"]))
    runs = {
        "unseen_untrained": (unseen, nothing),
        "unseen": (unseen, shipped),
        "taught_untrained": (tested, nothing),
    }
    runs |= {f"taught_norm{norm}": (tested, learn(lessons, known, shipped, norm=norm)) for norm in _NORMS}
    figures: dict[str, float] = {}
    for name, (cases, weights) in runs.items():
        replies = await _replies(cases, vectors, weights)
        figures |= {f"{name}_bleu{order}": _bleu(replies, cases, order) for order in (1, 4)}
    return figures


async def _replies(cases: Sequence[Case], vectors: SentenceVectors, weights: Weights) -> list[str]:
    memory = StoryMemory("en", vectors, weights)
    queries = [Query(case.lesson.question, list(case.lesson.story), list(case.taught)) for case in cases]
    return [(await memory.read(query)).answer for query in queries]


def _bleu(replies: Sequence[str], cases: Sequence[Case], order: int) -> float:
    """The mean sentence BLEU, from 0 to 1 as the paper gives it."""
    bleu = BLEU(lowercase=True, max_ngram_order=order, effective_order=True)
    pairs = zip(replies, cases, strict=True)
    return fmean(bleu.sentence_score(reply, case.references).score / 100 for reply, case in pairs)


def _babi_lessons(path: Path) -> list[Lesson]:
    lessons, story = [], list[str]()
    for line in path.read_text().splitlines():
        number, _, text = line.partition(" ")
        story = [] if number == "1" else story
        if "\t" in text:
            question, answer, _ = text.split("\t")
            lessons.append(Lesson(question.strip(), story.copy(), answer))
        else:
            story.append(text)
    return lessons
