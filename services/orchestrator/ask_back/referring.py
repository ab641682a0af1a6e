"""Puts a question that nextq could not answer in the teacher's queue."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from msgspec.structs import replace

from services.orchestrator.ask_back.admission import admitted, new_item_id
from services.orchestrator.ask_back.matching import Matcher, identical
from services.orchestrator.ask_back.phrasing import plain
from services.orchestrator.asking import Outcome, Reply
from services.orchestrator.learners import now
from shared.reviews import Item, Kind, State, Voice
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews
from shared.text.overlap import terms


@dataclass
class Referrer:
    reviews: Reviews
    matcher: Matcher
    _matching: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def refer(self, course: Course, learner_id: str, typed: str, reply: Reply) -> bool:
        """Whether the teacher will see it. Raises `Overloaded` if there is no room."""
        question = reply.understood_as
        if not terms(question):
            return False
        comment = "" if plain(typed) == plain(question) else typed
        voice = Voice(learner_id=learner_id, text=question, comment=comment, time=now())
        fresh = Item(
            id=new_item_id(),
            kind=Kind.QUESTION,
            time=voice.time,
            doubt=1.0 if reply.failure_probability is None else reply.failure_probability,
            off_subject=reply.outcome is Outcome.OFF_SUBJECT,
            guess=reply.guess,
        )
        # A class asks the same thing at the same moment, so each must see what the one before it added.
        async with self._matching.setdefault(course.uid, asyncio.Lock()):
            same = await self.matcher.same(question, _questions(await self.reviews.items(course)))

            def home(items: Items) -> Item:
                return items.get(same.id if same else "") or identical(question, _questions(items)) or fresh

            after = await self.reviews.change(
                course, lambda items: _joined(items, home(items), voice), by=learner_id
            )
        return home(after).state is not State.DISMISSED


def _joined(items: Items, item: Item, voice: Voice) -> Changes:
    """A dismissed question opens again when someone new asks it."""
    if any(other.learner_id == voice.learner_id for other in item.voices):
        return {}
    state = State.OPEN if item.state is State.DISMISSED else item.state
    grown = replace(item, kind=Kind.QUESTION, state=state, voices=(*item.voices, voice))
    return admitted(items, grown, voice.learner_id)


def _questions(items: Items) -> list[Item]:
    return [item for item in items.values() if item.is_question]
