"""Takes a deleted learner's words out of the queue and the references."""

from dataclasses import dataclass

from msgspec.structs import replace

from services.orchestrator.ask_back.references import References
from shared.reviews import Item, State
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews


@dataclass
class Forgetting:
    reviews: Reviews
    references: References

    async def forget(self, course: Course, learner_id: str) -> None:
        """Call it once the learner is off the roster. The items go last, so a repeat finishes the job."""
        for item in (await self.reviews.items(course)).values():
            # A reference stays if another learner gave the same answer: it is their words too.
            if item.accepted and _without(item, learner_id) is None:
                await self.references.remove(course, item)

        def decide(items: Items) -> Changes:
            return {item.id: _without(item, learner_id) for item in items.values()}

        await self.reviews.change(course, decide, erasing=True)


def _without(item: Item, learner_id: str) -> Item | None:
    rest = replace(item, voices=tuple(voice for voice in item.voices if voice.learner_id != learner_id))
    if rest.voices or not item.voices or (item.is_question and item.wording):
        return rest
    # The teacher's answer is not the learner's to take along. It waits in the queue for a new wording.
    return replace(rest, state=State.OPEN) if item.answer and not item.same_as else None
