"""Answers a question from a course's text, or says why it cannot."""

from collections.abc import Awaitable, Callable, Sequence
from enum import StrEnum

import msgspec

from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.conversation.follow_ups import meanings
from services.orchestrator.passage_search import PassageSearch
from services.orchestrator.readers import Readers
from services.orchestrator.routing import Finding, best_finding
from shared.documents.passages import PassageMatch
from shared.readings import Query, ReaderKind, Reading
from shared.store.courses import Course
from shared.text.forms import folded, language_of

PASSAGES_READ = 4
_MIN_WORD_SHARE, _MIN_COSINE = 0.25, 0.3


class Outcome(StrEnum):
    ANSWERED = "answered"
    UNSURE = "unsure"
    OFF_SUBJECT = "off_subject"
    NO_TEXT = "no_text"
    UNCLEAR = "unclear"


_REFUSALS = {
    Outcome.UNSURE: {
        "en": "I don't know. I could not find an answer in the course text that I am sure of.",
        "ko": "잘 모르겠습니다. 강의 자료에서 확실한 답을 찾지 못했습니다.",
    },
    Outcome.OFF_SUBJECT: {
        "en": "I don't know. The course text does not seem to cover that.",
        "ko": "잘 모르겠습니다. 강의 자료에서 다루지 않는 내용인 것 같습니다.",
    },
    Outcome.NO_TEXT: {
        "en": "I don't know. This course has no text to answer from yet.",
        "ko": "잘 모르겠습니다. 이 강의에는 아직 참고할 자료가 없습니다.",
    },
    Outcome.UNCLEAR: {
        "en": "I don't know what that refers to. Please ask the question in full.",
        "ko": "무엇에 관한 질문인지 모르겠습니다. 질문을 풀어서 다시 해 주세요.",
    },
}


class Reply(msgspec.Struct, frozen=True, kw_only=True):
    """AskResponse in ask.proto describes the fields."""

    outcome: Outcome
    reply: str
    understood_as: str
    answer: str = ""
    sentence: str = ""
    source: str = ""
    failure_probability: float | None = None
    reader: ReaderKind | None = None
    guess: str = ""
    taught: bool = False
    queued: bool = False


class Answerer(msgspec.Struct, frozen=True):
    search: PassageSearch
    readers: Readers
    second_reader: ReaderKind

    async def from_course(self, course: Course, question: str, previous: Exchange, file: str = "") -> Reply:
        async def answer(meaning: str) -> Reply:
            matches = await self.search.search(course, meaning, PASSAGES_READ, file)
            if not matches:
                return _refusal(Outcome.NO_TEXT, meaning)
            if not any(map(_is_on_subject, matches)):
                return _refusal(Outcome.OFF_SUBJECT, meaning)
            passages = [match.passage for match in matches]
            return await self._read(meaning, [p.text for p in passages], [p.source for p in passages])

        return await _first_answer(question, previous, answer)

    async def from_passages(self, passages: Sequence[str], question: str, previous: Exchange) -> Reply:
        sources = [""] * len(passages)
        if not previous.understood_as:  # Then "it" is whatever the passages are about.
            return await self._read(question, passages, sources)
        return await _first_answer(question, previous, lambda meaning: self._read(meaning, passages, sources))

    async def _read(self, question: str, passages: Sequence[str], sources: Sequence[str]) -> Reply:
        finding = await best_finding(self.readers, Query(question, list(passages)), self.second_reader)
        return msgspec.structs.replace(
            _answer(question, finding, sources),
            failure_probability=finding.assessment.failure_probability,
            reader=finding.reader,
            guess=finding.reading.answer,
        )


async def _first_answer(
    question: str, previous: Exchange, answer: Callable[[str], Awaitable[Reply]]
) -> Reply:
    refusals = []
    for meaning in meanings(question, previous):
        reply = await answer(meaning)
        if reply.outcome is Outcome.ANSWERED:
            return reply
        refusals.append(reply)
    if refusals:
        return refusals[0]
    return msgspec.structs.replace(_refusal(Outcome.UNCLEAR, question), understood_as="")


def _is_on_subject(match: PassageMatch) -> bool:
    return match.word_share >= _MIN_WORD_SHARE or match.cosine >= _MIN_COSINE


def _answer(question: str, finding: Finding, sources: Sequence[str]) -> Reply:
    reading = finding.reading
    if not finding.assessment.trusted or reading.passage is None:
        return _refusal(Outcome.UNSURE, question)
    return Reply(
        outcome=Outcome.ANSWERED,
        reply=_in_full(reading),
        understood_as=question,
        answer=reading.answer,
        sentence=reading.sentence,
        source=sources[reading.passage],
    )


def _in_full(reading: Reading) -> str:
    """The text's own sentence, after the answer if that is in other words."""
    answer, sentence = reading.answer.rstrip("."), " ".join(reading.sentence.split())
    return sentence if folded(answer) in folded(sentence) else f"{answer[:1].upper()}{answer[1:]}. {sentence}"


def _refusal(outcome: Outcome, question: str) -> Reply:
    return Reply(outcome=outcome, reply=_REFUSALS[outcome][language_of(question)], understood_as=question)
