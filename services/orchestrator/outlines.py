"""Which topic each question of a bank is in, kept for as long as the bank is unchanged."""

from collections import Counter

import msgspec
from cachetools import LRUCache

from shared.limits import MAX_BANK_QUESTIONS
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.text.forms import folded


class Outline(msgspec.Struct, frozen=True):
    revision: int
    topic_of: dict[str, str]
    """Topics that differ only in letter case all have the first spelling."""
    sizes: Counter[str]
    """In the bank's order."""


class Outlines:
    def __init__(self, banks: Banks) -> None:
        self._banks = banks
        self._known: LRUCache[str, Outline] = LRUCache(
            2 * MAX_BANK_QUESTIONS, lambda outline: len(outline.topic_of) + 10
        )

    async def of(self, course: Course) -> Outline:
        outline = self._known.get(course.uid)
        if outline is None or outline.revision != course.revision:
            spellings: dict[str, str] = {}
            topic_of = {
                question.id: spellings.setdefault(folded(question.topic), question.topic)
                async for question in self._banks.questions(course)
            }
            self._known[course.uid] = outline = Outline(course.revision, topic_of, Counter(topic_of.values()))
        return outline
