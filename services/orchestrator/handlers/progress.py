import sys

from nextq.v1 import progress_pb2 as pb
from nextq.v1.progress_pb2_grpc import ProgressServiceServicer
from services.orchestrator.history import history
from services.orchestrator.mastery import learner_report
from services.orchestrator.paging import cursor, first_page, page_size
from services.orchestrator.parts import Parts
from shared.rpc.calls import Context
from shared.rpc.translate import to_message


class ProgressHandler(ProgressServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._learners, self._outlines = parts.access, parts.learners, parts.outlines

    async def GetProgress(self, request: pb.GetProgressRequest, context: Context) -> pb.GetProgressResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        standing = await self._learners.standing(course, learner_id)
        report = learner_report(learner_id, standing, course.settings, await self._outlines.of(course))
        return to_message(
            {"course_id": course.id, "course_title": course.settings.title, "learner": report},
            pb.GetProgressResponse,
        )

    async def ListHistory(self, request: pb.ListHistoryRequest, context: Context) -> pb.ListHistoryResponse:
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        before, for_teacher = cursor(request, sys.maxsize), self._access.is_teacher
        entries, token = await first_page(
            history(self._learners, course, learner_id, before, for_teacher=for_teacher), page_size(request)
        )
        return to_message({"entries": entries, "next_page_token": token}, pb.ListHistoryResponse)
