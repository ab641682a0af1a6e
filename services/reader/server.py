"""Serves the readers."""

import msgspec

from nextq.v1 import reader_pb2 as pb
from nextq.v1.reader_pb2_grpc import ReaderServiceServicer
from services.reader.course_handler import CourseMemoryHandler
from services.reader.readers import Readers
from shared.readings import Query, ReaderKind
from shared.rpc.calls import Context
from shared.rpc.server import serve
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings


class _Request(msgspec.Struct):
    queries: list[Query]
    background: bool
    reader: ReaderKind = "fast"


class ReaderHandler(ReaderServiceServicer):
    def __init__(self, readers: Readers) -> None:
        self._readers = readers

    async def Read(self, request: pb.ReadRequest, context: Context) -> pb.ReadResponse:
        asked = from_message(request, _Request)
        readings = await self._readers.read(asked.queries, asked.reader, background=asked.background)
        return to_message({"readings": readings}, pb.ReadResponse)


async def run(settings: Settings) -> None:
    await serve(Service.READER, [ReaderHandler(Readers(settings)), CourseMemoryHandler(settings)], settings)
