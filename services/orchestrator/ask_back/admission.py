"""What fits in a queue, and what makes way when it is full."""

import secrets
from collections.abc import Iterable

from msgspec.structs import replace

from services.orchestrator.learners import now
from shared.errors import Overloaded
from shared.reviews import Item, Kind, State
from shared.store.reviews import Changes, Items

MAX_OPEN = 300
MAX_UNSURE = 100
MAX_WAITING_PER_LEARNER = 20
MAX_VOICES = 500
MAX_CLOSED = 2000
"""Of the closed items that hold no taught answer or reference. The oldest are forgotten."""


def new_item_id() -> str:
    return secrets.token_hex(5)


def admitted(items: Items, item: Item, learner_id: str = "") -> Changes:
    """The changes that put a new or grown item in the queue. `learner_id` will wait for the reply.

    An item that a learner waits for is never pushed out: a full queue refuses the newcomer instead.
    """
    if len(item.voices) > MAX_VOICES:
        raise Overloaded(f"{MAX_VOICES} learners have sent the teacher this already.")
    if item.state is not State.OPEN:
        return {item.id: item}
    others = [other for other in items.values() if other.state is State.OPEN and other.id != item.id]
    if learner_id and _awaited_by(others, learner_id) >= MAX_WAITING_PER_LEARNER:
        raise Overloaded(
            f"A learner may have {MAX_WAITING_PER_LEARNER} things waiting for the teacher. Wait for a reply."
        )
    if item.id in items and items[item.id].state is State.OPEN:
        return {item.id: item}
    unsure = [other for other in others if other.kind is Kind.UNSURE]
    if item.kind is Kind.UNSURE and len(unsure) >= MAX_UNSURE:
        return _in_place_of_one(unsure, item)
    return _in_place_of_one(others, item) if len(others) >= MAX_OPEN else {item.id: item}


def revised(items: Items, *decided: Item) -> Changes:
    """The changes that store a teacher's decision about some items. Repeating a decision changes nothing."""
    if not (changed := [item for item in decided if item != items.get(item.id)]):
        return {}
    spent = [i for i in items.values() if i.state is not State.OPEN and not (i.is_taught or i.accepted)]
    forgotten = sorted(spent, key=lambda old: old.time)[:-MAX_CLOSED]
    return {old.id: None for old in forgotten} | {
        item.id: replace(item, edition=item.edition + 1, time=now()) for item in changed
    }


def _awaited_by(items: Iterable[Item], learner_id: str) -> int:
    return sum(voice.learner_id == learner_id for item in items for voice in item.waiting)


def _in_place_of_one(rivals: Iterable[Item], item: Item) -> Changes:
    spare = [rival for rival in rivals if not (rival.waiting or rival.answer)]
    least = min([item, *spare], key=lambda each: (bool(each.waiting), each.doubt * len(each.voices)))
    if least is item:
        raise Overloaded("The teacher's queue is full. Try again once they have worked through some of it.")
    return {least.id: None, item.id: item}
