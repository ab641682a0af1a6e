from collections.abc import AsyncIterator
from contextlib import aclosing

from nextq.v1 import text_pb2 as pb
from nextq.v1.text_pb2_grpc import TextServiceServicer
from services.orchestrator.handlers.destinations import existing_course, new_course
from services.orchestrator.handlers.streams import collected
from services.orchestrator.paging import cursor, page, page_size
from services.orchestrator.parts import Parts
from shared.documents.formats import checked_name
from shared.documents.passages import Document, TextVersion
from shared.documents.worker import read_apart
from shared.errors import Invalid, Unavailable
from shared.rpc.calls import Context
from shared.rpc.translate import to_message
from shared.store.texts import described, text_changed


class TextHandler(TextServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._texts, self._search = parts.access, parts.texts, parts.passage_search
        self._parts = parts

    async def AddText(
        self, request_iterator: AsyncIterator[pb.AddTextRequest], context: Context
    ) -> AsyncIterator[pb.AddTextResponse]:
        first, *_ = messages = await collected(request_iterator)
        course = await existing_course(self._parts, first)
        data = b"".join(message.data for message in messages)
        messages.clear()
        async with aclosing(read_apart(first.name, data, first.format)) as updates:
            async for update in updates:
                if isinstance(update, Document):
                    document = update
                else:
                    yield _progress("reading", *update)
        if first.dry_run:
            yield to_message({"result": {"text": described(document)}}, pb.AddTextResponse)
            return
        course = course or await new_course(self._parts, first)
        change = await self._texts.put(course, document, first.request_id)
        yield to_message({"result": change}, pb.AddTextResponse)
        try:
            async for done, total in self._search.index(TextVersion(course.uid, change.revision)):
                yield _progress("indexing", done, total)
        except Unavailable as error:
            raise Unavailable(f"The text is saved, but cannot be searched yet. {error}") from None

    async def ListTexts(self, request: pb.ListTextsRequest, context: Context) -> pb.ListTextsResponse:
        course, after = await self._access.course(request.course_id), cursor(request, 0)
        _, stored = await self._texts.listing(course.uid)
        texts, token = page([(t.position, t) for t in stored if t.position > after], page_size(request))
        return to_message({"texts": texts, "next_page_token": token}, pb.ListTextsResponse)

    async def DeleteText(self, request: pb.DeleteTextRequest, context: Context) -> pb.DeleteTextResponse:
        await self._texts.delete(await self._access.course(request.course_id), checked_name(request.name))
        return pb.DeleteTextResponse()

    async def ListPassages(
        self, request: pb.ListPassagesRequest, context: Context
    ) -> pb.ListPassagesResponse:
        course, size = await self._access.course(request.course_id), page_size(request)
        text = await self._texts.get(course, checked_name(request.name))
        digest, _, after = cursor(request, text.field(0)).partition(":")
        if not (after.isdecimal() and len(after) < 10):
            raise Invalid("page_token is not one that this call returned.")
        if digest != text.digest:
            raise text_changed(text.name)
        found = await self._texts.read(course.uid, text, int(after), size + 1)
        passages, token = page([(text.field(passage.number), passage) for passage in found], size)
        return to_message({"passages": passages, "next_page_token": token}, pb.ListPassagesResponse)


def _progress(step: str, done: int, total: int) -> pb.AddTextResponse:
    return to_message({step: {"done": done, "total": total}}, pb.AddTextResponse)
