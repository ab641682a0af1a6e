"""Checks a teacher's request for questions, and finds the passages that it means."""

import msgspec

from services.orchestrator.offer_queue import Order
from shared.documents.formats import checked_name
from shared.errors import Invalid, NotFound, WrongState
from shared.limits import MAX_LABEL_CHARS, checked_text
from shared.store.courses import Course
from shared.store.texts import MAX_TEXTS, Texts
from shared.text.forms import folded

DEFAULT_COUNT, MAX_COUNT = 10, 1000
_MAX_ANSWER_CHARS = 400


class Wish(msgspec.Struct, frozen=True):
    """GenerateDraftsRequest describes the fields."""

    count: int = 0
    text_names: tuple[str, ...] = ()
    topic: str = ""
    answers: tuple[str, ...] = ()


async def order_for(wish: Wish, course: Course, texts: Texts) -> Order:
    if not 0 <= wish.count <= MAX_COUNT or len(wish.answers) > MAX_COUNT:
        raise Invalid(f"One call makes 1 to {MAX_COUNT:,} questions.")
    if len(wish.text_names) > MAX_TEXTS:
        raise Invalid(f"One call names at most {MAX_TEXTS:,} texts.")
    answers = list(dict.fromkeys(checked_text("An answer", one, _MAX_ANSWER_CHARS) for one in wish.answers))
    topic = checked_text("The topic", wish.topic, MAX_LABEL_CHARS, required=False)
    names = dict.fromkeys(map(checked_name, wish.text_names)) or [""]
    passages = [passage for name in names async for passage in texts.passages(course, name)]
    if not passages:
        raise WrongState(f"The course {course.id!r} has no text to write questions from. Add one first.")
    if topic:
        known = dict.fromkeys(passage.topic for passage in passages)
        matching = {name for name in known if folded(name) == folded(topic)}
        if not matching:
            raise NotFound(f"The text has no topic {topic!r}. Its topics are: {'; '.join(list(known)[:20])}.")
        passages = [passage for passage in passages if passage.topic in matching]
    return Order(passages, wish.count or len(answers) or DEFAULT_COUNT, answers)
