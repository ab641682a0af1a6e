"""A teacher's answer to a question. Each step can be repeated, so a call that fails halfway can be too."""

from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from services.orchestrator.ask_back.admission import new_item_id, revised
from services.orchestrator.ask_back.matching import Matcher, identical
from services.orchestrator.bank_editing import BankEditor
from services.orchestrator.learners import now
from shared.errors import Invalid, WrongState
from shared.limits import MAX_LABEL_CHARS, checked_id, checked_text
from shared.questions import Question
from shared.reviews import Item, Kind, State
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews, item_of

MAX_TAUGHT = 2000
MAX_ANSWER_CHARS, MAX_WORDING_CHARS = 2000, 1000


class Lesson(Struct, frozen=True):
    """TeachAnswerRequest describes the fields."""

    answer: str = ""
    item_id: str = ""
    question: str = ""
    add_to_bank: bool = False
    topic: str = ""
    same_as: str = ""


@dataclass
class Teaching:
    reviews: Reviews
    matcher: Matcher
    editor: BankEditor

    async def teach(self, course: Course, lesson: Lesson) -> Item:
        lesson = _checked(lesson)
        item_id = lesson.item_id or await self._item_for(course, lesson.question)

        def decide(items: Items) -> Changes:
            if lesson.item_id or item_id in items:
                return _taught(items, item_of(items, item_id), lesson)
            return _taught(items, Item(id=item_id, kind=Kind.QUESTION, time=now()), lesson)

        item = (await self.reviews.change(course, decide))[item_id]
        if item.question_id:
            await self._file(course, item, lesson)
        return item

    async def withdraw(self, course: Course, item: Item) -> Item:
        if item.question_id:
            await self.editor.banks.delete(course, [item.question_id])

        def decide(items: Items) -> Changes:
            # Other items may hold the answer as their guess, and must not suggest it any more.
            echoes = {i.id: replace(i, guess="") for i in items.values() if i.guess == item.answer != ""}
            return echoes | dict(
                revised(items, *map(_untaught, [item_of(items, item.id), *_followers(items, item)]))
            )

        return (await self.reviews.change(course, decide))[item.id]

    async def _item_for(self, course: Course, question: str) -> str:
        """Learners may be waiting for it. A taught answer is replaced only under its very wording."""
        questions = [item for item in (await self.reviews.items(course)).values() if item.is_question]
        item = identical(question, questions) or await self.matcher.same(
            question, (item for item in questions if not item.is_taught)
        )
        return item.id if item else new_item_id()

    async def _file(self, course: Course, item: Item, lesson: Lesson) -> None:
        stored = await self.editor.banks.find(course, item.question_id)
        if not (stored or lesson.add_to_bank):  # The teacher has deleted it from the bank since.
            return
        old = stored or Question(id=item.question_id, text="", references=(), source="Taught in review")
        references = (item.answer, *old.references[1:])
        question = replace(old, text=item.question, references=references, topic=lesson.topic or old.topic)
        await self.editor.upsert(course, [question])


def _taught(items: Items, item: Item, lesson: Lesson) -> Changes:
    if not item.is_question:
        raise WrongState(f"The item {item.id!r} is a verdict. Rule on it instead.")
    if not (lesson.question or item.question):
        raise Invalid("Everyone who asked this has been deleted, with their words. Give the question too.")
    if not item.is_taught and sum(other.is_taught for other in items.values()) >= MAX_TAUGHT:
        raise WrongState(f"A course holds at most {MAX_TAUGHT:,} taught answers. Withdraw one first.")
    leader = _leader(items, item, lesson.same_as) if lesson.same_as else None
    taught = replace(
        item,
        state=State.REPLIED,
        answer=leader.answer if leader else lesson.answer,
        same_as=leader.id if leader else "",
        wording=lesson.question or (item.question if lesson.add_to_bank else item.wording),
        serial=item.serial or (0 if leader else 1 + max((i.serial for i in items.values()), default=0)),
        question_id=f"taught-{item.id}" if lesson.add_to_bank else item.question_id,
    )
    following = {"answer": taught.answer, "same_as": taught.same_as or taught.id}
    return revised(items, taught, *(replace(other, **following) for other in _followers(items, item)))


def _leader(items: Items, item: Item, same_as: str) -> Item:
    """The item whose answer `item` is to follow. It follows no other, so there are no chains."""
    named = item_of(items, same_as)
    leader = items.get(named.same_as, named)
    if not named.is_taught or leader.id == item.id:
        raise WrongState(f"The item {same_as!r} has no answer that this one could take.")
    if item.question_id:
        raise WrongState(f"The item {item.id!r} is a question of the bank, so it needs an answer of its own.")
    return leader


def _followers(items: Items, item: Item) -> list[Item]:
    return [other for other in items.values() if other.same_as == item.id]


def _untaught(item: Item) -> Item:
    # With no wording left, there is nothing to ask again.
    state = State.OPEN if item.question else State.DISMISSED
    return replace(item, state=state, answer="", same_as="", question_id="")


def _checked(lesson: Lesson) -> Lesson:
    if lesson.same_as and (lesson.answer or lesson.add_to_bank):
        raise Invalid("same_as takes the place of answer and add_to_bank. Send one or the other.")
    return replace(
        lesson,
        item_id=lesson.item_id and checked_id("item_id", lesson.item_id),
        answer=checked_text("The answer", lesson.answer, MAX_ANSWER_CHARS, required=not lesson.same_as),
        same_as=lesson.same_as and checked_id("same_as", lesson.same_as),
        question=checked_text(
            "The question", lesson.question, MAX_WORDING_CHARS, required=not lesson.item_id
        ),
        topic=checked_text("The topic", lesson.topic, MAX_LABEL_CHARS, required=False),
    )
