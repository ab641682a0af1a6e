import asyncio
from collections.abc import AsyncIterator

from nextq.v1 import bank_pb2 as pb
from nextq.v1.bank_pb2_grpc import BankServiceServicer
from services.orchestrator.handlers.destinations import existing_course, new_course
from services.orchestrator.handlers.streams import collected, pieces
from services.orchestrator.paging import cursor, page, page_size
from services.orchestrator.parts import Parts
from shared.banks.reading import ImportOptions, read_bank
from shared.banks.writing import write_bank
from shared.errors import Invalid
from shared.limits import checked_id, checked_text
from shared.questions import Question
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message

_LEFT_OUT_SENT = 1000


class BankHandler(BankServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._banks, self._editor = parts.access, parts.banks, parts.bank_editor
        self._references = parts.desk.references
        self._parts, self._retriever = parts, parts.retriever

    async def UpsertQuestions(
        self, request_iterator: AsyncIterator[pb.UpsertQuestionsRequest], context: Context
    ) -> pb.UpsertQuestionsResponse:
        messages = await collected(request_iterator)
        course = await self._access.course(messages[0].course_id)
        questions = await asyncio.to_thread(
            list, (from_message(q, Question) for m in messages for q in m.questions)
        )
        change = await self._editor.upsert(course, questions, messages[0].request_id)
        return to_message({"change": change}, pb.UpsertQuestionsResponse)

    async def ImportBank(
        self, request_iterator: AsyncIterator[pb.ImportBankRequest], context: Context
    ) -> AsyncIterator[pb.ImportBankResponse]:
        first, *_ = messages = await collected(request_iterator)
        course = await existing_course(self._parts, first)
        data = b"".join(message.data for message in messages)
        options = from_message(first.options, ImportOptions)
        bank = await asyncio.to_thread(read_bank, first.file_name, data, options)
        yield to_message({"report": bank.report(_LEFT_OUT_SENT)}, pb.ImportBankResponse)
        if first.dry_run:
            return
        if not bank.questions:
            raise Invalid("The file has no usable questions, so nothing was imported.")
        course = course or await new_course(self._parts, first)
        await self._editor.check_no_id_clash(course, bank.questions)
        questions = await self._references.kept_in(course, bank.questions)
        change = await self._banks.upsert(course, questions, first.request_id)
        yield to_message({"change": change}, pb.ImportBankResponse)
        async for done, total in self._editor.prepare(course, change, bank.questions):
            yield pb.ImportBankResponse(progress=pb.IndexProgress(done=done, total=total))

    async def ExportBank(
        self, request: pb.ExportBankRequest, context: Context
    ) -> AsyncIterator[pb.ExportBankResponse]:
        course = await self._access.course(request.course_id)
        questions = [question async for question in self._banks.questions(course)]
        data = await asyncio.to_thread(write_bank, questions, request.format)
        for piece in pieces(data):
            yield pb.ExportBankResponse(data=piece)

    async def GetQuestion(self, request: pb.GetQuestionRequest, context: Context) -> pb.GetQuestionResponse:
        course = await self._access.course(request.course_id)
        question = await self._banks.get(course, checked_id("question_id", request.question_id))
        return to_message({"question": question}, pb.GetQuestionResponse)

    async def ListQuestions(
        self, request: pb.ListQuestionsRequest, context: Context
    ) -> pb.ListQuestionsResponse:
        course, size = await self._access.course(request.course_id), page_size(request)
        placed = await self._banks.page(course, cursor(request, 0), size + 1)
        questions, token = page([(item.position, item.question) for item in placed], size)
        return to_message({"questions": questions, "next_page_token": token}, pb.ListQuestionsResponse)

    async def DeleteQuestions(
        self, request_iterator: AsyncIterator[pb.DeleteQuestionsRequest], context: Context
    ) -> pb.DeleteQuestionsResponse:
        messages = await collected(request_iterator)
        course = await self._access.course(messages[0].course_id)
        ids = [checked_id("question_id", value) for message in messages for value in message.question_ids]
        change = await self._banks.delete(course, ids, messages[0].request_id)
        return to_message({"change": change}, pb.DeleteQuestionsResponse)

    async def SetNeverSkip(
        self, request: pb.SetNeverSkipRequest, context: Context
    ) -> pb.SetNeverSkipResponse:
        course = await self._access.course(request.course_id)
        question_id = checked_id("question_id", request.question_id)
        question = await self._banks.set_never_skip(course, question_id, request.never_skip)
        return to_message({"question": question}, pb.SetNeverSkipResponse)

    async def SearchQuestions(
        self, request: pb.SearchQuestionsRequest, context: Context
    ) -> pb.SearchQuestionsResponse:
        course = await self._access.course(request.course_id)
        if request.limit < 0:
            raise Invalid("limit cannot be negative.")
        matches = await self._retriever.rank(
            course.bank, checked_text("The text", request.text), request.limit or 10
        )
        return to_message({"matches": matches}, pb.SearchQuestionsResponse)

    async def ListDuplicates(
        self, request: pb.ListDuplicatesRequest, context: Context
    ) -> pb.ListDuplicatesResponse:
        course, size = await self._access.course(request.course_id), page_size(request)
        placed = await self._banks.page(course, cursor(request, 0), size + 1)
        questions, token = page([(item.position, item.question) for item in placed], size)
        found = zip(questions, await self._retriever.duplicates(course.bank, questions), strict=True)
        groups = [{"question_ids": ids} for q, ids in found if len(ids) > 1 and ids[0] == q.id]
        return to_message({"groups": groups, "next_page_token": token}, pb.ListDuplicatesResponse)
