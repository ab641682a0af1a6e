"""What a learner sees of the queue: their own questions and disputes, and the replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import asdict, replace

from services.orchestrator.ask_back.answering import taught_reply
from services.orchestrator.learners import Learners, now
from services.orchestrator.standing import Standing
from shared.events import Consulted, Event
from shared.grades import Verdict
from shared.reviews import Item, Kind, State, Voice
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews

MAX_LISTED = 100


class Referral(msgspec.Struct, frozen=True):
    """review.proto describes the fields."""

    kind: Kind
    state: State
    question: str
    answer: str
    turn: int
    ruling: Verdict | None
    fresh: bool
    time: datetime


@dataclass
class Collecting:
    reviews: Reviews
    learners: Learners

    async def collect(self, course: Course, learner_id: str) -> list[Referral]:
        items = await self.reviews.items(course)
        own = [(item, v) for item in items.values() for v in item.waiting if v.learner_id == learner_id]
        own = sorted(own, key=lambda pair: (_is_fresh(*pair), pair[1].time), reverse=True)[:MAX_LISTED]
        fresh = [(item, voice) for item, voice in own if _is_fresh(item, voice)]

        # As with Ask, an answer that the learner was shown earns them no credit when they give it back.
        async def log(_: Standing) -> Sequence[Event]:
            return [_consulted(item, voice) for item, voice in fresh if item.is_taught]

        await self.learners.record(course, learner_id, log)
        if fresh:
            editions = {item.id: item.edition for item, _ in fresh}
            await self.reviews.change(course, lambda items: _collected(items, learner_id, editions))
        return sorted((referral(*pair) for pair in own), key=lambda each: each.time, reverse=True)


def referral(item: Item, voice: Voice) -> Referral:
    return Referral(
        kind=Kind.QUESTION if item.is_question else Kind.DISPUTE,
        state=item.state,
        question=voice.text if item.is_question else item.wording,
        answer=item.answer if item.is_taught else "",
        turn=voice.turn,
        ruling=item.ruling,
        fresh=_is_fresh(item, voice),
        time=voice.time,
    )


def _is_fresh(item: Item, voice: Voice) -> bool:
    return item.state is not State.OPEN and voice.collected < item.edition


def _consulted(item: Item, voice: Voice) -> Consulted:
    fields = asdict(taught_reply(voice.text, item))
    del fields["guess"]
    return Consulted(voice.text, **fields, time=now())


def _collected(items: Items, learner_id: str, editions: dict[str, int]) -> Changes:
    def seen(item: Item) -> Item:
        voices = (
            replace(v, collected=editions[item.id]) if v.learner_id == learner_id else v for v in item.voices
        )
        return replace(item, voices=tuple(voices))

    return {item_id: seen(items[item_id]) for item_id in editions if item_id in items}
