"""Finds the item that asks the same as a question. Answering another question does more harm than a miss."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import permutations

from cachetools import LRUCache

from services.orchestrator.ask_back.neighbours import Near, Neighbours, wordings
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
from shared.questions import Question
from shared.reviews import Item
from shared.text.forms import language_of
from shared.text.words import subject_words

_VERDICTS_IN_MEMORY = 30_000
_CANDIDATES = 4
_MIN_COSINE, _MIN_SIMILAR = 0.6, 0.7
_MIN_COSINE_OF_SYNONYMS = {"en": _MIN_COSINE, "ko": 0.88}
"""The Korean verifier can take any two verbs for synonyms, so the encoder must agree with it."""
_SHORT_WORDS, _MIN_RIGHT_IF_PLAIN, _MIN_RIGHT = 4, 0.7, 0.9
_FRAMES = {"en": "What did the student ask?", "ko": "학생이 무엇을 물었나요?"}


class Matcher:
    def __init__(self, retriever: Retriever, scorer: Scorer) -> None:
        self._neighbours, self._scorer = Neighbours(retriever), scorer
        self._verdicts: LRUCache[tuple[str, str], bool] = LRUCache(_VERDICTS_IN_MEMORY)

    async def same(self, question: str, items: Iterable[Item]) -> Item | None:
        items = list(items)
        if item := identical(question, items):
            return item
        for near in (await self._neighbours.of([question], items, _CANDIDATES, _MIN_COSINE))[0]:
            if await self._agree(question, near):
                return near.item
        return None

    async def similar(self, questions: Sequence[str], items: Sequence[Item]) -> list[Item | None]:
        """For each question, the item that may ask the same. Only a person can be trusted to say that it does."""
        nearest = await self._neighbours.of(questions, items, _CANDIDATES, _MIN_SIMILAR)
        return [
            next((near.item for near in found if may_want_the_same(question, near.wording)), None)
            for question, found in zip(questions, nearest, strict=True)
        ]

    async def related(self, question: str, items: Sequence[Item], limit: int) -> list[Item]:
        """The nearest items in the question's language, however far."""
        [found] = await self._neighbours.of([question], items, limit, -1)
        return list({near.item.id: near.item for near in found}.values())

    async def _agree(self, question: str, near: Near) -> bool:
        if (verdict := self._verdicts.get(pair := (question, near.wording))) is None:
            # In a thread, as the first Korean text loads the analyser.
            found = await asyncio.to_thread(likeness, *pair)
            verdict = found is Likeness.SAME
            if found is Likeness.POSSIBLE:
                is_far = near.cosine < _MIN_COSINE_OF_SYNONYMS[language_of(question)]
                verdict = not (is_far and swaps_a_word(*pair)) and await self._verified(*pair)
            self._verdicts[pair] = self._verdicts[near.wording, question] = verdict
        return verdict

    async def _verified(self, *questions: str) -> bool:
        """Whether the verifier finds that each says all that the other does."""
        for reference, text in permutations(map(with_plain_question_word, questions)):
            pair = Pair(Question(text=_FRAMES[language_of(text)], references=(reference,)), text)
            [grade] = await self._scorer.judge([pair])
            if grade.probabilities.right < _needed(questions):
                return False
        return True


def _needed(questions: Sequence[str]) -> float:
    """The verifier is too lenient in Korean, with long questions, and with "what" against "when"."""
    is_short = all(len(subject_words(question)) <= _SHORT_WORDS for question in questions)
    kinds = {asked_for(question)[0] for question in questions}
    is_plain = is_short and len(kinds) == 1 and language_of(*questions) == "en"
    return _MIN_RIGHT_IF_PLAIN if is_plain else _MIN_RIGHT


def identical(question: str, items: Iterable[Item]) -> Item | None:
    """The item with this very wording, but for case, spacing and the closing mark."""
    wanted = plain(question)
    return next((item for item in items if wanted in map(plain, wordings(item))), None)
