"""Finds the item that asks the same as a question. Answering another question does more harm than a miss."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from services.orchestrator.ask_back.phrasing import (
    asked_for,
    may_want_the_same,
    plain,
    with_plain_question_word,
)
from services.orchestrator.ask_back.wording import Likeness, likeness, swaps_a_word
from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from shared.grades import Pair
from shared.models.tensors import Floats
from shared.questions import Question
from shared.reviews import Item
from shared.text.forms import Language, language_of
from shared.text.words import subject_words

_VECTORS_IN_MEMORY = _VERDICTS_IN_MEMORY = 30_000
_CANDIDATES = 4
_MIN_COSINE, _MIN_SIMILAR = 0.6, 0.7
_MIN_COSINE_OF_SYNONYMS = {"en": _MIN_COSINE, "ko": 0.88}
"""The Korean verifier can take any two verbs for synonyms, so the encoder must agree with it."""
_SHORT_WORDS, _MIN_RIGHT_IF_PLAIN, _MIN_RIGHT = 4, 0.7, 0.9
_FRAMES = {"en": "What did the student ask?", "ko": "학생이 무엇을 물었나요?"}


class Near(NamedTuple):
    item: Item
    wording: str
    cosine: float


class Matcher:
    def __init__(self, retriever: Retriever, scorer: Scorer) -> None:
        self._retriever, self._scorer = retriever, scorer
        self._vectors: LRUCache[tuple[Language, str], Floats] = LRUCache(_VECTORS_IN_MEMORY)
        self._verdicts: LRUCache[tuple[str, str], bool] = LRUCache(_VERDICTS_IN_MEMORY)

    async def same(self, question: str, items: Iterable[Item]) -> Item | None:
        items = list(items)
        if item := identical(question, items):
            return item
        for near in (await self._nearest([question], items, _CANDIDATES, _MIN_COSINE))[0]:
            if await self._agree(question, near.wording, near.cosine):
                return near.item
        return None

    async def similar(self, questions: Sequence[str], items: Sequence[Item]) -> list[Item | None]:
        """For each question, the item that may ask the same. Only a person can be trusted to say that it does."""
        nearest = await self._nearest(questions, items, _CANDIDATES, _MIN_SIMILAR)
        return [
            next((near.item for near in found if may_want_the_same(question, near.wording)), None)
            for question, found in zip(questions, nearest, strict=True)
        ]

    async def related(self, question: str, items: Sequence[Item], limit: int) -> list[Item]:
        """The nearest items in the question's language, however far."""
        [found] = await self._nearest([question], items, limit, -1)
        return list({near.item.id: near.item for near in found}.values())

    async def _nearest(
        self, questions: Sequence[str], items: Sequence[Item], limit: int, min_cosine: float
    ) -> list[list[Near]]:
        """For each question, the nearest wordings in its language, with their items."""
        worded = defaultdict(list)
        for item in items:
            for text in _wordings(item):
                worded[language_of(text)].append((item, text))
        found = {}
        for language, own in worded.items():
            if asked := [question for question in questions if language_of(question) == language]:
                vectors = await self._embedded([*asked, *(text for _, text in own)], language)
                for question, row in zip(asked, vectors[: len(asked)] @ vectors[len(asked) :].T, strict=True):
                    places = np.argsort(-row, kind="stable")[:limit]
                    found[question] = [Near(*own[n], float(row[n])) for n in places if row[n] >= min_cosine]
        return [found.get(question, []) for question in questions]

    async def _embedded(self, texts: Sequence[str], language: Language) -> Floats:
        found = {text: self._vectors[language, text] for text in texts if (language, text) in self._vectors}
        if new := list(dict.fromkeys(text for text in texts if text not in found)):
            vectors, _ = await self._retriever.embed(new, language, background=True)
            for text, vector in zip(new, vectors, strict=True):
                found[text] = self._vectors[language, text] = vector.copy()
        return np.stack([found[text] for text in texts])

    async def _agree(self, first: str, second: str, cosine: float) -> bool:
        if (verdict := self._verdicts.get((first, second))) is None:
            # In a thread, as the first Korean text loads the analyser.
            found = await asyncio.to_thread(likeness, first, second)
            verdict = found is Likeness.SAME
            if found is Likeness.POSSIBLE:
                is_near = cosine >= _MIN_COSINE_OF_SYNONYMS[language_of(first)] or not swaps_a_word(
                    first, second
                )
                verdict = is_near and await self._verified(first, second)
            self._verdicts[first, second] = self._verdicts[second, first] = verdict
        return verdict

    async def _verified(self, *questions: str) -> bool:
        """Whether the verifier finds that each says all that the other does."""
        for reference, text in permutations(map(with_plain_question_word, questions)):
            pair = Pair(Question(text=_FRAMES[language_of(text)], references=(reference,)), text)
            [grade] = await self._scorer.judge([pair], background=True)
            if grade.probabilities.right < _needed(questions):
                return False
        return True


def _needed(questions: Sequence[str]) -> float:
    """The verifier is too lenient in Korean, with long questions, and with "what" against "when"."""
    is_short = all(len(subject_words(question)) <= _SHORT_WORDS for question in questions)
    kinds = {asked_for(question)[0] for question in questions}
    return (
        _MIN_RIGHT_IF_PLAIN
        if is_short and len(kinds) == 1 and language_of(*questions) == "en"
        else _MIN_RIGHT
    )


def identical(question: str, items: Iterable[Item]) -> Item | None:
    """The item with this very wording, but for case, spacing and the closing mark."""
    wanted = plain(question)
    return next((item for item in items if wanted in map(plain, _wordings(item))), None)


def _wordings(item: Item) -> list[str]:
    """Not every merged wording: a chain of near matches would drift from what the teacher answered."""
    return list(dict.fromkeys(filter(None, [item.wording, *(voice.text for voice in item.voices[:1])])))
