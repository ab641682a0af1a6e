from typing import Any

import msgspec

from nextq.v1 import review_pb2 as pb
from nextq.v1.review_pb2_grpc import ReferralServiceServicer, ReviewServiceServicer
from services.orchestrator.ask_back.collecting import referral
from services.orchestrator.ask_back.ranking import priority
from services.orchestrator.ask_back.teaching import Lesson
from services.orchestrator.paging import cursor, page, page_size
from services.orchestrator.parts import Parts
from shared.errors import Invalid
from shared.grades import Verdict
from shared.limits import checked_id
from shared.reviews import Item, State
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message


class _Choices(msgspec.Struct):
    state: State = State.OPEN
    verdict: Verdict | None = None


class ReviewHandler(ReviewServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._desk = parts.access, parts.desk

    async def ListReviewItems(
        self, request: pb.ListReviewItemsRequest, context: Context
    ) -> pb.ListReviewItemsResponse:
        course = await self._access.course(request.course_id)
        start, size = max(cursor(request, -1) + 1, 0), page_size(request)
        listed = await self._desk.listing(course, from_message(request, _Choices).state)
        suggestions = await self._desk.suggestions(course, some := listed[start : start + size + 1])
        shown = [_shown(item) | {"suggestion": suggestions.get(item.id)} for item in some]
        items, token = page(list(enumerate(shown, start)), size)
        fields = {"items": items, "next_page_token": token, "total_size": len(listed)}
        return to_message(fields, pb.ListReviewItemsResponse)

    async def TeachAnswer(self, request: pb.TeachAnswerRequest, context: Context) -> pb.TeachAnswerResponse:
        course = await self._access.course(request.course_id)
        item = await self._desk.teaching.teach(course, from_message(request, Lesson))
        return to_message({"item": item}, pb.TeachAnswerResponse)

    async def RuleOnAnswer(
        self, request: pb.RuleOnAnswerRequest, context: Context
    ) -> pb.RuleOnAnswerResponse:
        course, item_id = await self._access.course(request.course_id), checked_id("item_id", request.item_id)
        if not (verdict := from_message(request, _Choices).verdict):
            raise Invalid("verdict is required.")
        item = await self._desk.rulings.rule(course, item_id, verdict, marks_only=request.marks_only)
        return to_message({"item": item}, pb.RuleOnAnswerResponse)

    async def WithdrawReply(
        self, request: pb.WithdrawReplyRequest, context: Context
    ) -> pb.WithdrawReplyResponse:
        course, item_id = await self._access.course(request.course_id), checked_id("item_id", request.item_id)
        return to_message({"item": await self._desk.withdraw(course, item_id)}, pb.WithdrawReplyResponse)

    async def DismissItem(self, request: pb.DismissItemRequest, context: Context) -> pb.DismissItemResponse:
        course, item_id = await self._access.course(request.course_id), checked_id("item_id", request.item_id)
        return to_message({"item": await self._desk.dismiss(course, item_id)}, pb.DismissItemResponse)

    async def ProposeRewrites(
        self, request: pb.ProposeRewritesRequest, context: Context
    ) -> pb.ProposeRewritesResponse:
        items = await self._desk.rewriting.propose(await self._access.course(request.course_id))
        return to_message({"items": items}, pb.ProposeRewritesResponse)

    async def RetrainCourse(
        self, request: pb.RetrainCourseRequest, context: Context
    ) -> pb.RetrainCourseResponse:
        course = await self._access.course(request.course_id)
        version = await self._desk.retraining.retrain(course, request.request_id)
        return to_message({"version": version}, pb.RetrainCourseResponse)

    async def ListVersions(
        self, request: pb.ListVersionsRequest, context: Context
    ) -> pb.ListVersionsResponse:
        history = await self._desk.versions.history(await self._access.course(request.course_id))
        return to_message(history, pb.ListVersionsResponse)

    async def RollBackVersion(
        self, request: pb.RollBackVersionRequest, context: Context
    ) -> pb.RollBackVersionResponse:
        await self._desk.versions.make_live(await self._access.course(request.course_id), request.number)
        return pb.RollBackVersionResponse()


class ReferralHandler(ReferralServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._desk = parts.access, parts.desk

    async def DisputeVerdict(
        self, request: pb.DisputeVerdictRequest, context: Context
    ) -> pb.DisputeVerdictResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        item, voice = await self._desk.doubts.dispute(course, learner_id, request.turn, request.comment)
        return to_message({"referral": referral(item, voice)}, pb.DisputeVerdictResponse)

    async def CollectReplies(
        self, request: pb.CollectRepliesRequest, context: Context
    ) -> pb.CollectRepliesResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        referrals = await self._desk.collecting.collect(course, learner_id)
        return to_message({"referrals": referrals}, pb.CollectRepliesResponse)


def _shown(item: Item) -> dict[str, Any]:
    return msgspec.structs.asdict(item) | {"question": item.question, "priority": priority(item)}
