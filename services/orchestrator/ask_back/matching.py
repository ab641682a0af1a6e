"""Finds the item that asks the same as a question. Answering another question does more harm than a miss."""

import asyncio
from collections.abc import Iterable, Sequence

import numpy as np
from cachetools import LRUCache

from services.orchestrator.ask_back.wording import Likeness, likeness, plain
from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from shared.grades import Pair
from shared.models.tensors import Floats
from shared.questions import Question
from shared.reviews import Item
from shared.text.forms import Language, language_of

_VECTORS_IN_MEMORY = 30_000
_CANDIDATES = 4
_MIN_COSINE = 0.6
_MIN_RIGHT = 0.9
"""The verifier is lenient with two questions about the same people and things, so it must be sure."""
_FRAMES = {"en": "What did the student ask?", "ko": "학생이 무엇을 물었나요?"}


class Matcher:
    def __init__(self, retriever: Retriever, scorer: Scorer) -> None:
        self._retriever, self._scorer = retriever, scorer
        self._vectors: LRUCache[tuple[Language, str], Floats] = LRUCache(_VECTORS_IN_MEMORY)

    async def same(self, question: str, items: Iterable[Item]) -> Item | None:
        items = list(items)
        if item := identical(question, items):
            return item
        for cosine, wording, item in (await self._nearest(question, items))[:_CANDIDATES]:
            if cosine < _MIN_COSINE:
                break
            # In a thread, as the first Korean text loads the analyser.
            found = await asyncio.to_thread(likeness, question, wording)
            if found is Likeness.SAME or (
                found is Likeness.POSSIBLE and await self._agree(question, wording)
            ):
                return item
        return None

    async def related(self, question: str, items: Iterable[Item]) -> list[Item]:
        """The items in the question's language, the nearest first."""
        return list({item.id: item for _, _, item in await self._nearest(question, items)}.values())

    async def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        vectors = await self._embedded([text, *others], language_of(text))
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]

    async def _nearest(self, question: str, items: Iterable[Item]) -> list[tuple[float, str, Item]]:
        language = language_of(question)
        worded = [(text, item) for item in items for text in _wordings(item) if language_of(text) == language]
        cosines = await self.cosines(question, [text for text, _ in worded]) if worded else []
        found = [(cosine, *each) for cosine, each in zip(cosines, worded, strict=True)]
        return sorted(found, key=lambda each: -each[0])

    async def _embedded(self, texts: Sequence[str], language: Language) -> Floats:
        found = {text: self._vectors[language, text] for text in texts if (language, text) in self._vectors}
        if new := list(dict.fromkeys(text for text in texts if text not in found)):
            vectors, _ = await self._retriever.embed(new, language, background=True)
            for text, vector in zip(new, vectors, strict=True):
                found[text] = self._vectors[language, text] = vector.copy()
        return np.stack([found[text] for text in texts])

    async def _agree(self, first: str, second: str) -> bool:
        """Whether the verifier finds that each says all that the other does."""
        frame = _FRAMES[language_of(first)]
        pairs = [
            Pair(Question(text=frame, references=(a,)), b) for a, b in ((first, second), (second, first))
        ]
        grades = await self._scorer.judge(pairs, background=True)
        return all(grade.probabilities.right >= _MIN_RIGHT for grade in grades)


def identical(question: str, items: Iterable[Item]) -> Item | None:
    """The item with this very wording, but for case, spacing and the closing mark."""
    wanted = plain(question)
    return next((item for item in items if wanted in map(plain, _wordings(item))), None)


def _wordings(item: Item) -> list[str]:
    """Not every merged wording: a chain of near matches would drift from what the teacher answered."""
    return list(dict.fromkeys(filter(None, [item.wording, *(voice.text for voice in item.voices[:1])])))
