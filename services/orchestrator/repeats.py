"""Whether a new question asks for a fact that a draft or the bank already covers.

The retriever's duplicates must be certain, because they are hidden from learners. Here a mistake costs
only one generated question, so a fact that is merely stated another way counts too.
"""

import heapq
import re
from collections.abc import Iterable
from typing import NamedTuple

from services.orchestrator.retriever import Retriever
from shared.questions import Question
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.drafts import Draft
from shared.text.forms import folded
from shared.text.overlap import share_found, terms

_COMPARED = 6
_FROM_BANK = 2
_SAME_ANSWERS_COSINE, _SAME_NAMES_COSINE = 0.7, 0.86
_HOLDS = 0.6
_NAME = re.compile(r"(?<=\w )[A-Z][\w+#-]*|\d[\d.,]*")


class Fact(NamedTuple):
    statement: str
    question: str
    answer: str
    wording: frozenset[str]


def fact(statement: str, question: Question) -> Fact:
    return Fact(statement, folded(question.text), question.references[0], frozenset(terms(statement)))


def is_same_fact(first: Fact, second: Fact, cosine: float) -> bool:
    """`cosine` is that of the two statements. It is high for parallel facts, so words must agree too."""
    if first.question == second.question:
        return True
    pairs = ((first, second), (second, first))
    names_agree = any(b.wording.issuperset(terms(" ".join(_NAME.findall(a.statement)))) for a, b in pairs)
    answers_held = [share_found(terms(a.answer), list(b.wording)) >= _HOLDS for a, b in pairs]
    if all(answers_held):
        return names_agree and cosine >= _SAME_ANSWERS_COSINE
    return names_agree and any(answers_held) and cosine >= _SAME_NAMES_COSINE


class Repeats:
    def __init__(self, retriever: Retriever, banks: Banks, course: Course, drafts: Iterable[Draft]) -> None:
        self._retriever, self._banks, self._course = retriever, banks, course
        self._known = [fact(draft.sentence, draft.question) for draft in drafts]

    def add(self, draft: Draft) -> None:
        self._known.append(fact(draft.sentence, draft.question))

    async def holds(self, draft: Draft) -> bool:
        new, course = fact(draft.sentence, draft.question), self._course
        near = heapq.nlargest(_COMPARED, self._known, key=lambda old: _likeness(new, old))
        if course.question_count:
            if (await self._retriever.duplicates(course.bank, [draft.question]))[0]:
                return True
            near += await self._from_bank(draft)
        if not near:
            return False
        statements = [one.statement for one in (new, *near)]
        vectors, _ = await self._retriever.embed(statements, draft.question.language, background=True)
        return any(map(is_same_fact, [new] * len(near), near, vectors[1:] @ vectors[0]))

    async def _from_bank(self, draft: Draft) -> list[Fact]:
        matches = await self._retriever.rank(self._course.bank, draft.sentence, _FROM_BANK)
        found = await self._banks.read(self._course.uid, [match.question_id for match in matches])
        questions = [placed.question for placed in found.values() if placed]
        return [fact(f"{question.text} {question.references[0]}", question) for question in questions]


def _likeness(first: Fact, second: Fact) -> float:
    shared = len(first.wording & second.wording) / max(len(first.wording | second.wording), 1)
    return shared + (first.question == second.question)
