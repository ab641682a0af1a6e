"""Queues verdicts for the teacher: those that the scorer was unsure of, and those that learners dispute."""

import asyncio
import contextvars
import logging
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from services.orchestrator.ask_back.admission import admitted, new_item_id
from services.orchestrator.ask_back.phrasing import plain
from services.orchestrator.ask_back.rulings import Rulings
from services.orchestrator.learners import Learners, now
from shared.errors import NextqError, NotFound, WrongState
from shared.events import Answered, Asked, VerdictOverruled
from shared.grades import Basis, Grade, Verdict
from shared.limits import checked_text
from shared.questions import Question
from shared.reviews import Item, Kind, State, Voice
from shared.store.banks import Banks
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews

UNSURE_FROM = 0.45
"""The chance of a wrong mark from which a verdict is worth a teacher's look."""
MAX_COMMENT_CHARS = 1000

_MAX_PENDING = 200

log = logging.getLogger(__name__)


@dataclass
class Doubts:
    reviews: Reviews
    banks: Banks
    learners: Learners
    rulings: Rulings
    _pending: set[asyncio.Task[None]] = field(default_factory=set)

    def notice(self, course: Course, learner_id: str, answered: Answered) -> None:
        """Returns at once, and no failure of it reaches the learner's turn."""
        counts = answered.grade.basis is Basis.VERIFIER and not (answered.assisted or answered.will_return)
        if counts and doubt(answered.grade) >= UNSURE_FROM and len(self._pending) < _MAX_PENDING:
            # A context of its own, or the work would end at the deadline of the learner's call.
            task = asyncio.create_task(self._add(course, learner_id, answered), context=contextvars.Context())
            self._pending.add(task)
            task.add_done_callback(self._pending.discard)

    async def dispute(self, course: Course, learner_id: str, turn: int, comment: str) -> tuple[Item, Voice]:
        comment = checked_text("The comment", comment, MAX_COMMENT_CHARS, required=False)
        question, answered, verdict = await self._turn(course, learner_id, turn)
        voice = replace(_voice(learner_id, answered), verdict=verdict, disputed=True, comment=comment)
        fresh = _item(question, answered)

        def decide(items: Items) -> Changes:
            item = _home(items, fresh, voice)
            earlier = next((other for other in item.voices if _is_same_turn(other, voice)), None)
            if earlier and earlier.disputed:
                return {}
            if verdict is Verdict.RIGHT and not answered.assisted:
                raise WrongState(
                    f"The answer in turn {turn} earned full credit, so there is nothing to dispute."
                )
            mine = replace(earlier, disputed=True, comment=comment) if earlier else voice
            voices = (*(other for other in item.voices if other is not earlier), mine)
            state = State.OPEN if item.state is State.DISMISSED else item.state
            return admitted(items, replace(item, kind=Kind.DISPUTE, state=state, voices=voices), learner_id)

        item = _home(await self.reviews.change(course, decide, by=learner_id), fresh, voice)
        # Unless the teacher has ruled on this learner's own turn, which is the later word.
        if item.ruling and verdict is answered.grade.verdict:
            await self.rulings.mark(course, voice, item.ruling)
        return item, next(other for other in item.voices if _is_same_turn(other, voice))

    async def _add(self, course: Course, learner_id: str, answered: Answered) -> None:
        try:
            # A full queue, a deleted learner or question, or a store that is down.
            with suppress(NextqError):
                fresh = _item(await self.banks.get(course, answered.question_id), answered)
                voice = _voice(learner_id, answered)
                await self.reviews.change(course, lambda items: _noted(items, fresh, voice), by=learner_id)
        except Exception:
            log.exception("queueing a verdict failed")

    async def _turn(self, course: Course, learner_id: str, turn: int) -> tuple[Question, Answered, Verdict]:
        """What was asked and answered in a turn, and the verdict that stands."""
        standing = await self.learners.standing(course, learner_id)
        if turn not in standing.answered:
            raise NotFound(f"{learner_id!r} gave no answer in turn {turn}.")
        past = await self.learners.log(course, learner_id, range(standing.position.length))
        asked = next(event for event in past if isinstance(event, Asked) and event.turn == turn)
        answered = next(event for event in past if isinstance(event, Answered) and event.turn == turn)
        rulings = [e.verdict for e in past if isinstance(e, VerdictOverruled) and e.turn == turn]
        return asked.question, answered, [answered.grade.verdict, *rulings][-1]


def doubt(grade: Grade) -> float:
    """The chance that the mark is wrong. Wrong and unrelated answers earn the same."""
    chances = grade.probabilities
    no_credit = grade.verdict in (Verdict.WRONG, Verdict.UNRELATED)
    return max(1 - (chances.wrong + chances.unrelated if no_credit else chances.of(grade.verdict)), 0)


def _noted(items: Items, fresh: Item, voice: Voice) -> Changes:
    item = _home(items, fresh, voice)
    if item.state is not State.OPEN or any(_is_same_turn(other, voice) for other in item.voices):
        return {}
    return admitted(items, replace(item, voices=(*item.voices, voice)))


def _home(items: Items, fresh: Item, voice: Voice) -> Item:
    """The item with this answer to this question. One ruling marks all in it, so near is not enough."""
    for item in items.values():
        if not item.is_question and item.question_id == fresh.question_id:
            first = item.voices[0]
            alike = (item.wording, plain(first.text), first.assisted) == (
                fresh.wording,
                plain(voice.text),
                voice.assisted,
            )
            if alike or any(_is_same_turn(other, voice) for other in item.voices):
                return item
    return fresh


def _is_same_turn(first: Voice, second: Voice) -> bool:
    return (first.learner_id, first.turn) == (second.learner_id, second.turn)


def _voice(learner_id: str, answered: Answered) -> Voice:
    return Voice(
        learner_id=learner_id,
        text=answered.answer,
        time=now(),
        turn=answered.turn,
        verdict=answered.grade.verdict,
        assisted=answered.assisted,
    )


def _item(question: Question, answered: Answered) -> Item:
    return Item(
        id=new_item_id(),
        kind=Kind.UNSURE,
        time=now(),
        wording=question.text,
        question_id=question.id,
        reference=question.references[0],
        doubt=doubt(answered.grade),
    )
