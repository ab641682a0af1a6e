"""A reader that writes its answer, for the why and how questions that no span answers."""

import asyncio
import math
from collections.abc import Sequence
from typing import Protocol

from tokenizers import Tokenizer

from services.reader.excerpts import Sentence, best_sentences
from services.reader.models import ReaderModel
from shared.readings import Query, Reading
from shared.text.overlap import share_found, terms

DECLINED = "unanswerable"
MAX_ANSWER_TOKENS = 48
_MAX_QUESTION_CHARS = 500


class WritingModel(Protocol):
    tokenizer: Tokenizer

    async def write(
        self, prompts: Sequence[str], *, max_tokens: int, background: bool
    ) -> Sequence[Sequence[tuple[str, float]]]: ...


class WritingReader:
    def __init__(self, spec: ReaderModel, model: WritingModel) -> None:
        self._spec, self._model = spec, model

    async def read(self, query: Query, *, background: bool = False) -> Reading:
        sentences = await asyncio.to_thread(best_sentences, query.question, query.passages, self._spec.budget)
        if not sentences:
            return Reading(model=self._spec.name)
        excerpt = joined(sentences)
        [[(answer, mean)]] = await self._model.write(
            [prompt(query.question, excerpt)], max_tokens=MAX_ANSWER_TOKENS, background=background
        )
        total = mean * len(self._model.tokenizer.encode(answer).ids)
        signals = {"mean_log_probability": mean, "log_probability": total}
        if answer in (DECLINED, ""):
            return Reading(model=self._spec.name, excerpt=excerpt, signals=signals)
        evidence = support(query.question, answer, sentences)
        return Reading(
            model=self._spec.name,
            answer=answer,
            sentence=evidence.text,
            passage=evidence.passage,
            excerpt=excerpt,
            confidence=math.exp(total),
            signals=signals,
        )


def prompt(question: str, excerpt: str) -> str:
    # The question is at the front because a prompt that is too long loses its end; the last of a
    # rambling question is kept because that is where people put what they ask.
    asked = question[-_MAX_QUESTION_CHARS:]
    return f'Answer from the text, or say "{DECLINED}". Question: {asked} Text: {excerpt}'


def joined(sentences: Sequence[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)


def support(question: str, answer: str, sentences: Sequence[Sentence]) -> Sentence:
    """The sentence that best bears out the answer. The question decides between those that hold it."""
    asked, given = terms(question), terms(answer)
    quoted = answer.casefold().rstrip(".")

    def score(sentence: Sentence) -> float:
        held = terms(sentence.text)
        return (quoted in sentence.text.casefold()) + 2 * share_found(given, held) + share_found(asked, held)

    return max(sentences, key=score)
