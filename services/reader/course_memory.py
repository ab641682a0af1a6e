"""The story memory with a course's own weights: one safetensors file, with each name after its language."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean

import msgspec
import numpy as np
from safetensors.numpy import load, save
from scipy.special import softmax

from services.reader.excerpts import all_sentences
from services.reader.memory_network import Weights, ages, predict
from services.reader.readers import language_for
from services.reader.story_memory import Lesson, SentenceVectors, StoryMemory, weights_file
from shared.errors import Invalid, Unavailable
from shared.lazy import Lazy
from shared.models.tensors import Floats, load_tensors
from shared.readings import Query, Reading
from shared.reviews import TaughtExample, TrainedMemory
from shared.settings import Settings
from shared.text.forms import Language

Job = tuple[list[tuple[str, list[str], str]], bytes, bytes]
"""For the training process: lessons, the vector of each text in them, and the weights to start from."""


class CourseMemory:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._training = settings, asyncio.Lock()
        self._vectors: Lazy[Language, SentenceVectors] = Lazy(partial(SentenceVectors, settings=settings))
        self._shipped: Lazy[Language, Weights] = Lazy(
            lambda key: load_tensors(settings.weights(weights_file(key)))
        )

    async def recall(self, query: Query, packed: bytes) -> Reading:
        language = language_for(query)
        weights = await self._weights(packed, language)
        return await StoryMemory(language, await self._vectors.get(language), weights).read(query)

    async def train(self, examples: Sequence[TaughtExample], live: bytes) -> TrainedMemory:
        """Always from the shipped weights, so that a withdrawn answer leaves nothing in the next version."""
        if not any(example.set_aside for example in examples) or not all(e.passages for e in examples):
            raise Invalid("Training needs passages for each example, and at least one example set aside.")
        tensors: Weights = {}
        before: list[float] = []
        after: list[float] = []
        for language in sorted(set(map(_language, examples))):
            own = [(_lesson(e), e.set_aside) for e in examples if _language(e) == language]
            texts = sorted({text for each, _ in own for text in (each.question, each.answer, *each.story)})
            encoder = await self._vectors.get(language)
            vectors = dict(zip(texts, await encoder.of(texts, background=True), strict=True))
            learned = await self._learned([each for each, aside in own if not aside], vectors, language)
            checks, answers = [each for each, aside in own if aside], [each.answer for each, _ in own]
            before += reciprocal_ranks(await self._weights(live, language), checks, answers, vectors)
            after += reciprocal_ranks(learned, checks, answers, vectors)
            tensors |= {f"{language}/{name}": value for name, value in learned.items()}
        return TrainedMemory(save(tensors), fmean(before), fmean(after))

    async def _weights(self, packed: bytes, language: Language) -> Weights:
        stored = load(packed) if packed else {}
        own = {name[3:]: value for name, value in stored.items() if name.startswith(f"{language}/")}
        return own or await self._shipped.get(language)

    async def _learned(
        self, lessons: list[Lesson], vectors: Mapping[str, Floats], language: Language
    ) -> Weights:
        start = await self._shipped.get(language)
        if not lessons:
            return start
        # Texts go by number: safetensors names cannot hold every text, and the child needs none of them.
        name = {text: str(number) for number, text in enumerate(vectors)}
        named = [(name[x.question], [name[text] for text in x.story], name[x.answer]) for x in lessons]
        job: Job = (named, save({name[text]: vector for text, vector in vectors.items()}), save(start))
        async with self._training:
            return load(await _in_child(msgspec.msgpack.encode(job), self._settings))


def reciprocal_ranks(
    weights: Weights, lessons: Sequence[Lesson], answers: Sequence[str], vectors: Mapping[str, Floats]
) -> list[float]:
    """Where the memory puts each teacher's answer, among the story's sentences and every taught answer."""
    ranks = []
    for lesson in lessons:
        memories = np.stack([vectors[text] for text in lesson.story])[None]
        question, age = vectors[lesson.question][None], ages(len(lesson.story))
        [wanted] = predict(weights, question, memories, age, partial(softmax, axis=-1))
        own = vectors[lesson.answer] @ wanted
        rivals = {*lesson.story, *answers} - {lesson.answer}
        # Weights that are not numbers rank it last.
        ranks.append(1 / (1 + sum(not vectors[text] @ wanted < own for text in rivals)))
    return ranks


async def _in_child(job: bytes, settings: Settings) -> bytes:
    """A child process, so that torch and its gigabyte never enter a server."""
    pipe, module = asyncio.subprocess.PIPE, "services.reader.training.course"
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, stdin=pipe, stdout=pipe, env=settings.environment()
    )
    try:
        output, _ = await child.communicate(job)
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode:
        raise Unavailable(f"Training stopped with status {child.returncode}. The live version is unchanged.")
    return output


def _language(example: TaughtExample) -> Language:
    return language_for(Query(example.question, example.passages))


def _lesson(example: TaughtExample) -> Lesson:
    story = [sentence.text for sentence in all_sentences(example.passages)]
    return Lesson(example.question, story, example.answer)
