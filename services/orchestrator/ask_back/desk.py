"""The parts of asking back, put together, and what a teacher can do with an item of any kind."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from services.orchestrator.ask_back.admission import revised
from services.orchestrator.ask_back.answering import CourseAnswerer
from services.orchestrator.ask_back.collecting import Collecting
from services.orchestrator.ask_back.course_readers import CourseModels
from services.orchestrator.ask_back.doubts import Doubts
from services.orchestrator.ask_back.forgetting import Forgetting
from services.orchestrator.ask_back.matching import Matcher
from services.orchestrator.ask_back.ranking import listing
from services.orchestrator.ask_back.references import References
from services.orchestrator.ask_back.referring import Referrer
from services.orchestrator.ask_back.retraining import Retraining
from services.orchestrator.ask_back.rewriting import Rewriting
from services.orchestrator.ask_back.rulings import Rulings
from services.orchestrator.ask_back.teaching import Teaching
from services.orchestrator.bank_editing import BankEditor
from services.orchestrator.learners import Learners
from services.orchestrator.passage_search import PassageSearch
from shared.errors import Overloaded, Unavailable, WrongState
from shared.reviews import Item, State, Suggestion
from shared.settings import Settings
from shared.store.connection import Store
from shared.store.courses import Course
from shared.store.reviews import Changes, Items, Reviews, item_of
from shared.store.versions import Versions


class Desk:
    def __init__(
        self, settings: Settings, store: Store, learners: Learners, editor: BankEditor, search: PassageSearch
    ) -> None:
        self.reviews, self.versions = Reviews(store), Versions(store)
        self.matcher, models = Matcher(editor.retriever, editor.scorer), CourseModels(settings, self.versions)
        referrer = Referrer(self.reviews, self.matcher)
        self.answerer = CourseAnswerer(
            search, models, settings.second_reader, self.reviews, self.matcher, referrer
        )
        self.teaching = Teaching(self.reviews, self.matcher, editor)
        self.references = References(self.reviews, editor.banks)
        self.rulings = Rulings(self.reviews, learners, self.references)
        self.doubts = Doubts(self.reviews, editor.banks, learners, self.rulings)
        self.collecting = Collecting(self.reviews, learners)
        self.forgetting = Forgetting(self.reviews, self.references)
        self.rewriting = Rewriting(settings, editor.banks, self.answerer)
        self.retraining = Retraining(self.reviews, models, search, editor.scorer)

    async def listing(self, course: Course, state: State) -> list[Item]:
        return listing(await self.reviews.items(course), state)

    async def suggestions(self, course: Course, items: Sequence[Item]) -> dict[str, Suggestion]:
        """By the id of an open question. Found afresh, as the answer may have been taught a moment ago."""
        asked = [item for item in items if item.is_question and item.state is State.OPEN and item.question]
        taught = [item for item in (await self.reviews.items(course)).values() if item.is_taught]
        with suppress(Overloaded, Unavailable):  # The queue can be worked without them.
            similar = await self.matcher.similar([item.question for item in asked], taught)
            pairs = zip(asked, similar, strict=True)
            return {item.id: Suggestion(like.id, like.question, like.answer) for item, like in pairs if like}
        return {}

    async def withdraw(self, course: Course, item_id: str) -> Item:
        item = item_of(await self.reviews.items(course), item_id)
        return await (self.teaching if item.is_question else self.rulings).withdraw(course, item)

    async def dismiss(self, course: Course, item_id: str) -> Item:
        def decide(items: Items) -> Changes:
            if (item := item_of(items, item_id)).state is State.REPLIED:
                raise WrongState(f"The item {item_id!r} has a reply. Withdraw that first.")
            return revised(items, replace(item, state=State.DISMISSED))

        return (await self.reviews.change(course, decide))[item_id]
