import asyncio
from collections.abc import AsyncIterator

from nextq.v1 import report_pb2 as pb
from nextq.v1.report_pb2_grpc import ReportServiceServicer
from services.orchestrator.class_report import ClassReport
from services.orchestrator.handlers.streams import pieces
from services.orchestrator.marks import marks_file
from services.orchestrator.mastery import reported_topics
from services.orchestrator.paging import cursor, first_page, page_size
from services.orchestrator.parts import Parts
from shared.errors import Invalid
from shared.rpc.calls import Context
from shared.rpc.translate import to_message

_DEFAULT_MISSED, _MAX_MISSED = 10, 100


class ReportHandler(ReportServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def ListMastery(self, request: pb.ListMasteryRequest, context: Context) -> pb.ListMasteryResponse:
        report = await self._report(request.course_id)
        rows, token = await first_page(report.rows(cursor(request, "")), page_size(request))
        topics = {"topics": reported_topics(report.outline), "topic_count": len(report.outline.sizes)}
        return to_message({"learners": rows, "next_page_token": token, **topics}, pb.ListMasteryResponse)

    async def ListMissedQuestions(
        self, request: pb.ListMissedQuestionsRequest, context: Context
    ) -> pb.ListMissedQuestionsResponse:
        report = await self._report(request.course_id)
        if request.limit < 0:
            raise Invalid("limit cannot be negative.")
        missed = await report.most_missed(min(request.limit or _DEFAULT_MISSED, _MAX_MISSED))
        return to_message({"questions": missed}, pb.ListMissedQuestionsResponse)

    async def ListSkips(self, request: pb.ListSkipsRequest, context: Context) -> pb.ListSkipsResponse:
        report = await self._report(request.course_id)
        skips, token = await first_page(report.skips(cursor(request, "")), page_size(request))
        return to_message({"skips": skips, "next_page_token": token}, pb.ListSkipsResponse)

    async def ExportMarks(
        self, request: pb.ExportMarksRequest, context: Context
    ) -> AsyncIterator[pb.ExportMarksResponse]:
        report = await self._report(request.course_id)
        rows = [row async for _, row in report.rows()]
        data = await asyncio.to_thread(marks_file, reported_topics(report.outline), rows)
        for piece in pieces(data):
            yield pb.ExportMarksResponse(data=piece)

    async def _report(self, course_id: str) -> ClassReport:
        parts = self._parts
        course = await parts.access.course(course_id)
        return ClassReport(parts.learners, parts.banks, course, await parts.outlines.of(course))
