"""Learners' answers that a teacher accepted, as further references of the bank's questions."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from services.orchestrator.ask_back.phrasing import plain
from shared.errors import Invalid
from shared.questions import Question, checked_question
from shared.reviews import Item
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.reviews import Items, Reviews

MAX_ACCEPTED = 5000


@dataclass
class References:
    reviews: Reviews
    banks: Banks
    _editing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def acceptable(self, course: Course, item: Item, items: Items) -> str:
        """The item's answer, if its question can take it and does not have it."""
        question = await self.banks.find(course, item.question_id)
        if not question or sum(bool(other.accepted) for other in items.values()) >= MAX_ACCEPTED:
            return ""
        text = item.voices[0].text
        return text if _widened(question, [replace(item, accepted=text)]) != question else ""

    async def add(self, course: Course, item: Item) -> None:
        async with self._editing:
            if item.accepted and (question := await self.banks.find(course, item.question_id)):
                await self.banks.upsert(course, [_widened(question, [item])])
        # Its learner may have been deleted meanwhile, before there was a reference to remove.
        if item.accepted and item.id not in await self.reviews.items(course):
            await self.remove(course, item)

    async def remove(self, course: Course, item: Item) -> None:
        """If the teacher has made it the question's only answer, it is theirs, and stays."""
        async with self._editing:
            if item.accepted and (question := await self.banks.find(course, item.question_id)):
                kept = tuple(text for text in question.references if text != item.accepted)
                await self.banks.upsert(course, [replace(question, references=kept or question.references)])

    async def kept_in(self, course: Course, questions: Sequence[Question]) -> Sequence[Question]:
        """Questions from a file, with the answers that were accepted since the file was written."""
        accepted = defaultdict(list)
        for item in sorted((await self.reviews.items(course)).values(), key=lambda item: item.time):
            if item.accepted:
                accepted[item.question_id].append(item)
        return [_widened(q, accepted[q.id]) if q.id in accepted else q for q in questions]


def _widened(question: Question, items: Iterable[Item]) -> Question:
    for item in items:
        is_new = plain(item.accepted) not in map(plain, question.references)
        if is_new and question.is_open and question.text == item.wording:
            with suppress(Invalid):  # It has no room for another.
                question = checked_question(
                    replace(question, references=(*question.references, item.accepted))
                )
    return question
