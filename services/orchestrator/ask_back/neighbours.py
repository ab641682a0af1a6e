"""The items whose questions lie nearest to a question, by the retriever's encoder."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from services.orchestrator.retriever import Retriever
from shared.models.tensors import Floats
from shared.reviews import Item
from shared.text.forms import Language, language_of

_VECTORS_IN_MEMORY = 30_000
_FEW = 16


class Near(NamedTuple):
    item: Item
    wording: str
    cosine: float


class Neighbours:
    def __init__(self, retriever: Retriever) -> None:
        self._retriever = retriever
        self._vectors: LRUCache[tuple[Language, str], Floats] = LRUCache(_VECTORS_IN_MEMORY)

    async def of(
        self, questions: Sequence[str], items: Sequence[Item], limit: int, min_cosine: float
    ) -> list[list[Near]]:
        """For each question, the nearest wordings in its language, with their items."""
        worded: dict[Language, list[tuple[Item, str]]] = defaultdict(list)
        for item in items:
            for text in wordings(item):
                worded[language_of(text)].append((item, text))
        found = {}
        for language, own in worded.items():
            if asked := [question for question in questions if language_of(question) == language]:
                vectors = await self._embedded([*asked, *(text for _, text in own)], language)
                for question, row in zip(asked, vectors[: len(asked)] @ vectors[len(asked) :].T, strict=True):
                    places = np.argsort(-row, kind="stable")[:limit]
                    found[question] = [
                        Near(own[n][0], own[n][1], row[n]) for n in places if row[n] >= min_cosine
                    ]
        return [found.get(question, []) for question in questions]

    async def _embedded(self, texts: Sequence[str], language: Language) -> Floats:
        found = {text: self._vectors[language, text] for text in texts if (language, text) in self._vectors}
        if new := list(dict.fromkeys(text for text in texts if text not in found)):
            # A learner waits for their own question, but a whole queue must not hold up others' turns.
            vectors, _ = await self._retriever.embed(new, language, background=len(new) > _FEW)
            for text, vector in zip(new, vectors, strict=True):
                found[text] = self._vectors[language, text] = vector.copy()
        return np.stack([found[text] for text in texts])


def wordings(item: Item) -> list[str]:
    """Not every merged wording: a chain of near matches would drift from what the teacher answered."""
    return list(dict.fromkeys(filter(None, [item.wording, *(voice.text for voice in item.voices[:1])])))
