"""Orders a queue by how much each reply would help."""

from services.orchestrator.ask_back.phrasing import depends_on_the_moment
from shared.reviews import Item, Kind, State
from shared.store.reviews import Items

# A mark that a learner contests outweighs a question, which outweighs what nobody has asked for.
_WEIGHTS = {Kind.DISPUTE: 3.0, Kind.QUESTION: 1.0, Kind.UNSURE: 0.7, Kind.REWRITE: 0.25}
_OFF_SUBJECT, _MOMENTARY = 0.5, 0.05
_DISPUTED_DOUBT = 0.5


def listing(items: Items, state: State) -> list[Item]:
    """Open items with the most useful first, and the oldest among equals. Others with the latest first."""
    listed = sorted((item for item in items.values() if item.state is state), key=lambda i: (i.time, i.id))
    return sorted(listed, key=priority, reverse=True) if state is State.OPEN else listed[::-1]


def priority(item: Item) -> float:
    """How many learners a reply will reach, and how likely nextq is to fail them without it."""
    if item.state is not State.OPEN:
        return 0
    doubt = max(item.doubt, _DISPUTED_DOUBT) if item.kind is Kind.DISPUTE else item.doubt
    # Most things come up once, but what has come up twice tends to come up many more times.
    reach = (len({voice.learner_id for voice in item.voices}) or 1) ** 2
    # The next learner to ask "What did she say?" will mean another moment, and need another answer.
    lasting = _MOMENTARY if item.is_question and depends_on_the_moment(item.question) else 1
    return _WEIGHTS[item.kind] * doubt * reach * lasting * (_OFF_SUBJECT if item.off_subject else 1)
