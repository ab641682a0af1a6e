"""Orders a queue by how much each reply would help."""

from shared.reviews import Item, Kind, State
from shared.store.reviews import Items

# A mark that a learner contests outweighs a question, which outweighs what nobody has asked for.
_WEIGHTS = {Kind.DISPUTE: 3.0, Kind.QUESTION: 1.0, Kind.UNSURE: 0.7, Kind.REWRITE: 0.25}
_OFF_SUBJECT = 0.5
_DISPUTED_DOUBT = 0.5


def listing(items: Items, state: State) -> list[Item]:
    """Open items with the most useful first, and the oldest among equals. Others with the latest first."""
    listed = sorted((item for item in items.values() if item.state is state), key=lambda i: (i.time, i.id))
    return sorted(listed, key=priority, reverse=True) if state is State.OPEN else listed[::-1]


def priority(item: Item) -> float:
    """How many learners the item concerns, and how likely nextq is to fail them."""
    if item.state is not State.OPEN:
        return 0
    doubt = max(item.doubt, _DISPUTED_DOUBT) if item.kind is Kind.DISPUTE else item.doubt
    learners = len({voice.learner_id for voice in item.voices}) or 1
    return _WEIGHTS[item.kind] * doubt * learners * (_OFF_SUBJECT if item.off_subject else 1)
