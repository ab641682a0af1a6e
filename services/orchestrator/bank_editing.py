"""Changing a bank, and getting the other services ready for it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from shared.errors import Invalid, Unavailable
from shared.proposals import BankVersion
from shared.questions import Question, checked_question
from shared.store.banks import BankChange, Banks
from shared.store.courses import Course


def checked_questions(questions: Sequence[Question]) -> list[Question]:
    checked: dict[str, Question] = {}
    for number, question in enumerate(questions, 1):
        try:
            question = checked_question(question)
            if checked.setdefault(question.id, question) != question:
                raise Invalid("An earlier question has the same id.")
        except Invalid as error:
            raise Invalid(f"Question {number} ({question.id[:40]!r}): {error} Nothing was saved.") from None
    return list(checked.values())


@dataclass
class BankEditor:
    banks: Banks
    retriever: Retriever
    scorer: Scorer

    async def upsert(self, course: Course, questions: Sequence[Question], request_id: str = "") -> BankChange:
        """Store the questions, and return once they can be asked."""
        questions = await asyncio.to_thread(checked_questions, questions)
        change = await self.banks.upsert(course, questions, request_id)
        async for _ in self.prepare(course, change, questions):
            pass
        return change

    async def prepare(
        self, course: Course, change: BankChange, questions: Sequence[Question]
    ) -> AsyncIterator[tuple[int, int]]:
        """Index the bank and load its models now, so that no learner waits for them. Yields progress."""
        loading = asyncio.gather(*map(self.scorer.load, {question.language for question in questions}))
        try:
            async for progress in self.retriever.index(BankVersion(course.uid, change.revision)):
                yield progress
            await loading
        except Unavailable as error:
            raise Unavailable(f"The questions are saved, but cannot be asked yet. {error}") from None
        finally:
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
