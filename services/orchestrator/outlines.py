"""Which topic each question of a bank is in, brought up to date from the bank's changes."""

from collections import Counter
from typing import NamedTuple

from cachetools import LRUCache

from shared.lazy import SharedWork
from shared.limits import MAX_BANK_QUESTIONS
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.text.forms import folded


class Place(NamedTuple):
    position: int
    topic: str


class Outline:
    def __init__(self, revision: int, places: dict[str, Place]) -> None:
        self.revision, self.places = revision, places
        in_order = [place.topic for place in sorted(places.values())]
        firsts: dict[str, str] = {}
        spelling = {topic: firsts.setdefault(folded(topic), topic) for topic in dict.fromkeys(in_order)}
        self.topic_of = {question_id: spelling[place.topic] for question_id, place in places.items()}
        """Topics that differ only in letter case all have the first spelling."""
        self.sizes = Counter(spelling[topic] for topic in in_order)
        """In the bank's order."""


class Outlines:
    def __init__(self, banks: Banks) -> None:
        self._banks = banks
        self._known: LRUCache[str, Outline] = LRUCache(
            2 * MAX_BANK_QUESTIONS, lambda outline: len(outline.places) + 10
        )
        self._updates: SharedWork[tuple[str, int], Outline] = SharedWork()

    async def of(self, course: Course) -> Outline:
        old = self._known.get(course.uid) or Outline(0, {})
        if old.revision >= course.revision:
            return old
        return await self._updates.join((course.uid, course.revision), lambda: self._update(course.uid, old))

    async def _update(self, uid: str, old: Outline) -> Outline:
        revision, changes = await self._banks.changes(uid, old.revision)
        places = {key: place for key, place in old.places.items() if key not in changes}
        places |= {key: Place(new.position, new.question.topic) for key, new in changes.items() if new}
        self._known[uid] = outline = Outline(revision, places)
        return outline
