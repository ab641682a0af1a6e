from collections.abc import AsyncIterator
from datetime import timedelta

import msgspec

from nextq.v1 import learner_pb2 as pb
from nextq.v1.learner_pb2_grpc import LearnerServiceServicer
from services.orchestrator.learners import now
from services.orchestrator.overruling import overrule_skip, overrule_verdict
from services.orchestrator.paging import cursor, first_page, page, page_size
from services.orchestrator.parts import Parts
from shared.errors import Invalid
from shared.grades import Verdict
from shared.limits import checked_id
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.store.tokens import Tokens

_DEFAULT_LIFETIME, _MAX_LIFETIME = timedelta(days=30), timedelta(days=366)


class _Ruling(msgspec.Struct):
    verdict: Verdict | None = None


class LearnerHandler(LearnerServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._learners, self._tokens = parts.access, parts.learners, Tokens(parts.store)
        self._desk = parts.desk

    async def CreateToken(self, request: pb.CreateTokenRequest, context: Context) -> pb.CreateTokenResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        seconds = (
            request.lifetime.ToNanoseconds() / 1e9
            if request.HasField("lifetime")
            else _DEFAULT_LIFETIME.total_seconds()
        )
        if not 0 < seconds <= _MAX_LIFETIME.total_seconds():
            raise Invalid(f"A token's lifetime must be above zero and at most {_MAX_LIFETIME.days} days.")
        await self._learners.enrol(course, learner_id)
        expires = now() + timedelta(seconds=seconds)
        token = await self._tokens.create(course, learner_id, expires)
        return to_message({"token": token, "expire_time": expires}, pb.CreateTokenResponse)

    async def RevokeTokens(
        self, request: pb.RevokeTokensRequest, context: Context
    ) -> pb.RevokeTokensResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        await self._learners.standing(course, learner_id)
        return pb.RevokeTokensResponse(revoked=await self._tokens.revoke(course.learner(learner_id)))

    async def ListLearners(
        self, request: pb.ListLearnersRequest, context: Context
    ) -> pb.ListLearnersResponse:
        course, size = await self._access.course(request.course_id), page_size(request)

        async def listed() -> AsyncIterator[tuple[str, dict[str, object]]]:
            async for learner_id, standing in self._learners.standings(course, cursor(request, "")):
                tokens = await self._tokens.count_active(course.learner(learner_id), now())
                progress = standing.progress(course.settings)
                yield learner_id, {"id": learner_id, "progress": progress, "active_tokens": tokens}

        learners, token = await first_page(listed(), size)
        return to_message({"learners": learners, "next_page_token": token}, pb.ListLearnersResponse)

    async def ListLog(self, request: pb.ListLogRequest, context: Context) -> pb.ListLogResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        await self._learners.standing(course, learner_id)
        start, size = max(cursor(request, -1) + 1, 0), page_size(request)
        events = await self._learners.log(course, learner_id, range(start, start + size + 1))
        numbered = [
            (n, {"sequence": n, "time": e.time, e.__struct_config__.tag: e})
            for n, e in enumerate(events, start)
        ]
        entries, token = page(numbered, size)
        return to_message({"entries": entries, "next_page_token": token}, pb.ListLogResponse)

    async def OverruleVerdict(
        self, request: pb.OverruleVerdictRequest, context: Context
    ) -> pb.OverruleVerdictResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        if not (verdict := from_message(request, _Ruling).verdict):
            raise Invalid("verdict is required.")
        progress = await overrule_verdict(
            self._learners, course, learner_id, request.turn, verdict, request.request_id
        )
        await self._desk.rulings.overruled(course, learner_id, request.turn, verdict)
        return to_message({"progress": progress}, pb.OverruleVerdictResponse)

    async def OverruleSkip(
        self, request: pb.OverruleSkipRequest, context: Context
    ) -> pb.OverruleSkipResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        progress = await overrule_skip(
            self._learners, course, learner_id, checked_id("question_id", request.question_id)
        )
        return to_message({"progress": progress}, pb.OverruleSkipResponse)

    async def DeleteLearner(
        self, request: pb.DeleteLearnerRequest, context: Context
    ) -> pb.DeleteLearnerResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        deleted = await self._learners.delete(course, learner_id)
        await self._desk.forgetting.forget(course, learner_id)
        return pb.DeleteLearnerResponse(deleted=deleted)
