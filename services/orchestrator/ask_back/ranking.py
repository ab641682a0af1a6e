"""Orders a queue by how much each reply would help."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from services.orchestrator.ask_back.matching import Matcher
from shared.errors import Unavailable
from shared.models.tensors import Floats
from shared.reviews import Item, Kind, State
from shared.store.reviews import Items

# A mark that a learner contests outweighs a question, which outweighs what nobody has asked for.
_WEIGHTS = {Kind.DISPUTE: 3.0, Kind.QUESTION: 1.0, Kind.UNSURE: 0.7, Kind.REWRITE: 0.25}
_OFF_SUBJECT = 0.5
_UNRELATED_COSINE = 0.8
"""Under this, one question's answer is of no use for another."""


async def ranked(items: Items, matcher: Matcher) -> list[tuple[float, Item]]:
    """The open items with their priorities, the most useful first, and the oldest first among equals."""
    waiting = [item for item in items.values() if item.state is State.OPEN]
    priorities = {item.id: need(item) for item in waiting}
    asked = [item for item in waiting if item.is_question and item.question]
    taught = [item for item in items.values() if item.is_taught]
    with suppress(Unavailable):  # The queue is still usable in its plainer order.
        if asked:
            texts = [item.question for item in asked]
            cosines = await matcher.cosines(texts, [*texts, *(item.question for item in taught)])
            for item, gain in zip(asked, _gains(asked, cosines), strict=True):
                priorities[item.id] = float(gain)
    return sorted(
        ((priorities[item.id], item) for item in waiting), key=lambda p: (-p[0], p[1].time, p[1].id)
    )


def need(item: Item) -> float:
    """What the item is worth alone: how many learners it concerns, and how likely nextq is to fail them."""
    doubt = max(item.doubt, 0.5) if item.kind is Kind.DISPUTE else item.doubt
    learners = len({voice.learner_id for voice in item.voices}) or 1
    return _WEIGHTS[item.kind] * doubt * learners * (_OFF_SUBJECT if item.off_subject else 1)


def _gains(asked: Sequence[Item], cosines: Floats) -> Floats:
    """Each question's own need, plus that of its neighbours as far as no taught answer is nearer to them.

    Where many are asking, more will: this is the greedy step of facility location.
    """
    nearness = ((cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)).clip(0, 1)
    covered = nearness[:, len(asked) :].max(axis=1, initial=0)
    added = (nearness[:, : len(asked)] - covered).clip(0)
    np.fill_diagonal(added, 1 - covered / 2)
    needs = np.array([need(item) for item in asked], np.float32)
    weights = np.array([_WEIGHTS[item.kind] for item in asked], np.float32)
    own = added.diagonal() * needs
    gains: Floats = own + weights * (added @ needs - own)
    return gains
