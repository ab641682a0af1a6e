"""A reader that replies with a whole sentence: the one nearest to what the memory network predicts."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from scipy.special import softmax

from services.reader.excerpts import all_sentences
from services.reader.memory_network import Weights, ages, predict
from services.reader.models import WEIGHTS
from shared.models.model import Model
from shared.models.recipes import Recipe, built
from shared.models.tensors import Floats, load_tensors
from shared.readings import Query, Reading
from shared.settings import Settings
from shared.text.forms import Language

_BUILDER = "shared.models.pooling:build"
_ENCODERS = {
    "en": Recipe("story-encoder-en", "sentence-transformers/all-MiniLM-L6-v2", _BUILDER),
    "ko": Recipe("story-encoder-ko", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _BUILDER),
}
_MAX_TOKENS = 128
_CACHED_SENTENCES = 20_000
_TEMPERATURE = 0.05


class Lesson(NamedTuple):
    """What the memory learns from."""

    question: str
    story: Sequence[str]
    """Its sentences, in order."""
    answer: str


def weights_file(language: Language) -> Path:
    return WEIGHTS / f"reader-memory-{language}.safetensors"


class SentenceVectors:
    """Unit vectors of sentences. It remembers them, since a story is asked about many times."""

    def __init__(self, language: Language, settings: Settings) -> None:
        self._model = Model(built(_ENCODERS[language], settings), settings.threads)
        self._model.tokenizer.enable_truncation(_MAX_TOKENS)
        self._known: LRUCache[str, Floats] = LRUCache(_CACHED_SENTENCES)

    async def of(self, texts: Sequence[str], *, background: bool = False) -> Floats:
        found = {text: self._known[text] for text in texts if text in self._known}
        new = list(dict.fromkeys(text for text in texts if text not in found))
        encodings = await asyncio.to_thread(self._model.tokenizer.encode_batch_fast, new)
        vectors = await self._model.run([encoding.ids for encoding in encodings], background=background)
        for text, vector in zip(new, vectors, strict=True):
            found[text] = self._known[text] = vector / np.linalg.norm(vector)
        return np.stack([found[text] for text in texts])


class StoryMemory:
    def __init__(self, language: Language, vectors: SentenceVectors, weights: Weights) -> None:
        self._name, self._vectors, self._weights = f"memory-{language}", vectors, weights

    async def read(self, query: Query, *, background: bool = False) -> Reading:
        story = await asyncio.to_thread(all_sentences, query.passages)
        if not story:
            return Reading(model=self._name)
        replies = [*(sentence.text for sentence in story), *query.taught_answers]
        vectors = await self._vectors.of([query.question, *replies], background=background)
        question, candidates = vectors[:1], vectors[1:]
        memories, age = candidates[None, : len(story)], ages(len(story))
        [wanted] = predict(self._weights, question, memories, age, partial(softmax, axis=-1))
        # Among unit vectors, the nearest is the one with the greatest cosine.
        cosines = candidates @ wanted / np.linalg.norm(wanted)
        best = int(cosines.argmax())
        passage = story[best].passage if best < len(story) else None
        return Reading(
            model=self._name,
            answer=replies[best],
            sentence=replies[best],
            passage=passage,
            excerpt=replies[best] if passage is None else query.passages[passage],
            confidence=float(softmax(cosines / _TEMPERATURE)[best]),
            signals={
                "cosine": float(cosines[best]),
                "question_cosine": float(candidates[best] @ question[0]),
            },
        )


def load_memory(language: Language, settings: Settings) -> StoryMemory:
    weights = load_tensors(settings.weights(weights_file(language)))
    return StoryMemory(language, SentenceVectors(language, settings), weights)
