import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

from msgspec import Struct

from nextq.v1 import draft_pb2 as pb
from nextq.v1.draft_pb2_grpc import DraftServiceServicer
from services.orchestrator.draft_orders import Wish, order_for
from services.orchestrator.draft_review import Edit
from services.orchestrator.drafting import Progress, Summary
from services.orchestrator.handlers.streams import pieces
from services.orchestrator.paging import cursor, page, page_size
from services.orchestrator.parts import Parts
from services.orchestrator.squad import squad_file
from shared.generation import AnswerPrompt
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.store.drafts import Draft, State

_UPDATES: dict[type, str] = {Progress: "progress", Draft: "draft", Summary: "summary"}


class _Filter(Struct):
    state: State | None = None


class DraftHandler(DraftServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._texts, self._drafter = parts.access, parts.texts, parts.drafter
        self._drafts, self._review = parts.drafter.drafts, parts.drafter.review

    async def GenerateDrafts(
        self, request: pb.GenerateDraftsRequest, context: Context
    ) -> AsyncIterator[pb.GenerateDraftsResponse]:
        course = await self._access.course(request.course_id)
        order = await order_for(from_message(request, Wish), course, self._texts)
        async with aclosing(self._drafter.write(course, order)) as updates:
            async for update in updates:
                yield to_message({_UPDATES[type(update)]: update}, pb.GenerateDraftsResponse)

    async def ListDrafts(self, request: pb.ListDraftsRequest, context: Context) -> pb.ListDraftsResponse:
        course = await self._access.course(request.course_id)
        after, state = cursor(request, 0), from_message(request, _Filter).state
        placed = await self._drafts.placed(course)
        chosen = [(at, draft) for at, draft in placed if at > after and state in (None, draft.state)]
        drafts, token = page(chosen, page_size(request))
        return to_message({"drafts": drafts, "next_page_token": token}, pb.ListDraftsResponse)

    async def UpdateDraft(self, request: pb.UpdateDraftRequest, context: Context) -> pb.UpdateDraftResponse:
        course = await self._access.course(request.course_id)
        draft = await self._review.edit(course, from_message(request, Edit))
        return to_message({"draft": draft}, pb.UpdateDraftResponse)

    async def ApproveDrafts(
        self, request: pb.ApproveDraftsRequest, context: Context
    ) -> pb.ApproveDraftsResponse:
        course = await self._access.course(request.course_id)
        return pb.ApproveDraftsResponse(changed=len(await self._review.approve(course, request.draft_ids)))

    async def RejectDrafts(
        self, request: pb.RejectDraftsRequest, context: Context
    ) -> pb.RejectDraftsResponse:
        course = await self._access.course(request.course_id)
        return pb.RejectDraftsResponse(changed=len(await self._review.reject(course, request.draft_ids)))

    async def ExportSquad(
        self, request: pb.ExportSquadRequest, context: Context
    ) -> AsyncIterator[pb.ExportSquadResponse]:
        drafts = await self._drafts.all(await self._access.course(request.course_id))
        states = {State.APPROVED} if request.approved_only else {State.APPROVED, State.PENDING}
        data = await asyncio.to_thread(squad_file, [draft for draft in drafts if draft.state in states])
        for piece in pieces(data):
            yield pb.ExportSquadResponse(data=piece)

    async def WriteQuestions(
        self, request: pb.WriteQuestionsRequest, context: Context
    ) -> pb.WriteQuestionsResponse:
        prompts = [from_message(prompt, AnswerPrompt) for prompt in request.prompts]
        return pb.WriteQuestionsResponse(questions=await self._drafter.generator.phrase(prompts))
