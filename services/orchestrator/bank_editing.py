"""Changing a bank, and getting the other services ready for it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from shared.errors import AlreadyExists, Invalid, Unavailable
from shared.proposals import BankVersion
from shared.questions import Question, checked_question
from shared.store.banks import BankChange, Banks
from shared.store.courses import Course
from shared.text.forms import folded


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


def _is_another(old: Question, new: Question) -> bool:
    """Rather than a correction, which keeps the answer or most of the wording."""
    if old.text == new.text or set(old.references) & set(new.references):
        return False
    old_words, new_words = (set(folded(f"{q.text} {q.references[0]}").split()) for q in (old, new))
    return len(old_words & new_words) <= len(old_words | new_words) / 2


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

    async def check_no_id_clash(self, course: Course, questions: Sequence[Question]) -> None:
        """Two files that both number their rows from 1 must not overwrite each other."""
        stored = await self.banks.read(course.uid, [question.id for question in questions])
        for question in questions:
            if (old := stored[question.id]) and _is_another(old.question, question):
                raise AlreadyExists(
                    f"The id {question.id!r} already belongs to another question, {old.question.text[:60]!r}. "
                    "Nothing was imported. Give the file other ids or none, or delete the old question first."
                )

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
