"""A teacher's ruling on a queued verdict. Marks change first, so a failed call can be repeated."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from services.orchestrator.ask_back.admission import revised
from services.orchestrator.ask_back.references import References
from services.orchestrator.learners import Learners, now
from services.orchestrator.results import Outcome
from services.orchestrator.standing import Standing
from shared.errors import Conflict, NotFound, WrongState
from shared.events import Event, VerdictOverruled
from shared.grades import Verdict
from shared.reviews import Item, State, Voice
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews, item_of


@dataclass
class Rulings:
    reviews: Reviews
    learners: Learners
    references: References

    async def rule(self, course: Course, item_id: str, verdict: Verdict, *, marks_only: bool = False) -> Item:
        items = await self.reviews.items(course)
        item = item_of(items, item_id)
        if item.is_question:
            raise WrongState(f"The item {item.id!r} is a question. Teach its answer instead.")
        for voice in item.voices:
            await self.mark(course, voice, verdict)
        accepted = ""
        if verdict is Verdict.RIGHT and not marks_only:
            accepted = item.accepted or await self.references.acceptable(course, item, items)
        else:
            await self.references.remove(course, item)
        ruled = await self._close(course, item, State.REPLIED, verdict, accepted)
        await self.references.add(course, ruled)
        return ruled

    async def withdraw(self, course: Course, item: Item) -> Item:
        for voice in item.voices if item.ruling else ():
            if voice.verdict:
                await self.mark(course, voice, Verdict.WRONG if voice.assisted else voice.verdict)
        await self.references.remove(course, item)
        return await self._close(course, item, State.OPEN, None, "")

    async def overruled(self, course: Course, learner_id: str, turn: int, verdict: Verdict) -> None:
        """The teacher has ruled on one turn outside the queue, so the queue need not ask about it."""

        def decide(items: Items) -> Changes:
            for item in items.values():
                mine = tuple(v for v in item.voices if (v.learner_id, v.turn) == (learner_id, turn))
                if item.is_question or not mine or item.state is not State.OPEN:
                    continue
                if others := tuple(voice for voice in item.voices if voice not in mine):
                    return {item.id: replace(item, voices=others)}
                return revised(items, replace(item, state=State.REPLIED, ruling=verdict))
            return {}

        await self.reviews.change(course, decide)

    async def mark(self, course: Course, voice: Voice, verdict: Verdict) -> None:
        """Overrule the learner's turn, unless it has that mark already."""

        async def decide(standing: Standing) -> Sequence[Event]:
            results = standing.history.get(standing.answered.get(voice.turn, ""), ())
            marks = {r.outcome for r in results if r.turn == voice.turn} - {Outcome.SKIPPED}
            return (
                [VerdictOverruled(voice.turn, verdict, time=now())] if marks - {Outcome.of(verdict)} else []
            )

        with suppress(NotFound):  # The learner is being deleted.
            await self.learners.record(course, voice.learner_id, decide)

    async def _close(
        self, course: Course, marked: Item, state: State, ruling: Verdict | None, accepted: str
    ) -> Item:
        def decide(items: Items) -> Changes:
            item = item_of(items, marked.id)
            if len(item.voices) != len(marked.voices):
                raise Conflict("A learner joined or left this item just now. Send the same again.")
            return revised(items, replace(item, state=state, ruling=ruling, accepted=accepted))

        return (await self.reviews.change(course, decide))[marked.id]
