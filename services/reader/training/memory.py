"""Trains the story memory. `learn` takes plain lessons and needs seconds on a CPU once they are embedded."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from services.reader.excerpts import all_sentences
from services.reader.memory_network import Weights, ages, predict, untrained
from services.reader.story_memory import Lesson, SentenceVectors, weights_file
from services.reader.training.examples import TALES, load
from shared.models.tensors import Floats, save_tensors
from shared.settings import Settings
from shared.text.forms import Language

_BATCH = 32
_LESSONS: dict[Language, tuple[str, int]] = {"en": (TALES, 3500), "ko": ("korquad", 1200)}


def train(data: Path, output: Path, settings: Settings) -> None:
    """Train the story memory, in English and in Korean."""
    for language, (source, count) in _LESSONS.items():
        lessons = _lessons(data, source)[:count]
        vectors = asyncio.run(embedded(lessons, SentenceVectors(language, settings)))
        save_tensors(learn(lessons, vectors), output / weights_file(language).name)


async def embedded(lessons: Sequence[Lesson], vectors: SentenceVectors) -> dict[str, Floats]:
    """The vector of every text in the lessons."""
    texts = list(
        dict.fromkeys(t for lesson in lessons for t in (lesson.question, lesson.answer, *lesson.story))
    )
    return dict(zip(texts, await vectors.of(texts), strict=True))


def learn(
    lessons: Sequence[Lesson],
    vectors: Mapping[str, Floats],
    start: Weights | None = None,
    *,
    norm: Literal[1, 2] = 2,
    epochs: int = 4,
    learning_rate: float = 0.003,
    seed: int = 0,
) -> Weights:
    """Weights, from `start` or from nothing, that bring each prediction near its answer in the given norm."""
    rng = np.random.default_rng(seed)
    start = start or untrained(len(vectors[lessons[0].question]), seed)
    weights = {name: torch.tensor(value, requires_grad=True) for name, value in start.items()}
    optimizer = torch.optim.Adam(weights.values(), learning_rate)
    batches = [
        order[first : first + _BATCH]
        for order in (rng.permutation(len(lessons)) for _ in range(epochs))
        for first in range(0, len(lessons), _BATCH)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in batches:
        optimizer.zero_grad()
        _errors(weights, [lessons[i] for i in batch], vectors).norm(norm, dim=1).mean().backward()
        optimizer.step()
        schedule.step()
    return {name: value.detach().numpy() for name, value in weights.items()}


def _errors(
    weights: Mapping[str, torch.Tensor], lessons: Sequence[Lesson], vectors: Mapping[str, Floats]
) -> torch.Tensor:
    def stacked(texts: Sequence[str]) -> torch.Tensor:
        return torch.from_numpy(np.stack([vectors[text] for text in texts]))

    pad = torch.nn.utils.rnn.pad_sequence
    memories = pad([stacked(lesson.story) for lesson in lessons], batch_first=True)
    age = pad([torch.from_numpy(ages(len(lesson.story))) for lesson in lessons], True, padding_value=-1)
    questions = stacked([lesson.question for lesson in lessons])
    predicted: torch.Tensor = predict(
        weights, questions, memories, age, lambda scores: scores.masked_fill(age < 0, -torch.inf).softmax(-1)
    )
    return predicted - stacked([lesson.answer for lesson in lessons])


def _lessons(data: Path, source: str) -> list[Lesson]:
    lessons = []
    for example in load(data, source, "train"):
        story = all_sentences(example.passages)
        # A tale's answer is a phrase of its own. Any other is a word or two, so its sentence stands for it.
        holding = [s.text for s in story if example.answer_start in range(s.start, s.end)]
        if not example.held_out:
            answer = [*holding, example.answers[0]][0]
            lessons.append(Lesson(example.question, [sentence.text for sentence in story], answer))
    return lessons
