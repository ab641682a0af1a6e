"""What a teacher does with drafts. The bank changes first, so a call that fails halfway can be repeated."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from services.orchestrator.bank_editing import BankEditor
from shared.errors import Invalid, WrongState
from shared.limits import checked_id
from shared.questions import checked_question
from shared.store.courses import Course
from shared.store.drafts import MAX_DRAFTS, Draft, Drafts, State


class Edit(Struct, frozen=True):
    """UpdateDraftRequest describes the fields."""

    draft_id: str
    text: str | None = None
    references: tuple[str, ...] = ()
    topic: str | None = None


@dataclass
class DraftReview:
    drafts: Drafts
    editor: BankEditor

    async def approve(self, course: Course, ids: Sequence[str]) -> list[Draft]:
        """The drafts that changed. One approved before is left alone: the bank may hold edits to it."""
        waiting = await self._not_yet(course, ids, State.APPROVED)
        if waiting:
            await self.editor.upsert(course, [draft.question for draft in waiting])
        return await self._move(course, waiting, State.APPROVED)

    async def reject(self, course: Course, ids: Sequence[str]) -> list[Draft]:
        waiting = await self._not_yet(course, ids, State.REJECTED)
        if waiting:
            await self.editor.banks.delete(course, [draft.id for draft in waiting])
        return await self._move(course, waiting, State.REJECTED)

    async def edit(self, course: Course, edit: Edit) -> Draft:
        (draft,) = await self.drafts.get(course, [checked_id("draft_id", edit.draft_id)])
        if draft.state is State.APPROVED:
            raise WrongState(f"The draft {draft.id!r} is approved. Edit the bank's question with that id.")
        old = draft.question
        question = replace(
            old,
            text=old.text if edit.text is None else edit.text,
            references=edit.references or old.references,
            topic=old.topic if edit.topic is None else edit.topic,
        )
        edited = replace(draft, question=checked_question(question))
        await self.drafts.replace(course, [(draft, edited)])
        return edited

    async def _not_yet(self, course: Course, ids: Sequence[str], state: State) -> list[Draft]:
        if len(ids) > MAX_DRAFTS:
            raise Invalid(f"One call names at most {MAX_DRAFTS:,} drafts.")
        checked = list(dict.fromkeys(checked_id("draft_id", draft_id) for draft_id in ids))
        return [draft for draft in await self.drafts.get(course, checked) if draft.state is not state]

    async def _move(self, course: Course, drafts: Sequence[Draft], state: State) -> list[Draft]:
        moved = [replace(draft, state=state) for draft in drafts]
        await self.drafts.replace(course, list(zip(drafts, moved, strict=True)))
        return moved
