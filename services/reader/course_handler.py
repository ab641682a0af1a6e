import msgspec

from nextq.v1 import ask_back_pb2 as pb
from nextq.v1.ask_back_pb2_grpc import CourseMemoryServiceServicer
from services.reader.course_memory import CourseMemory
from shared.readings import Query
from shared.reviews import TaughtExample
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.settings import Settings


class _Training(msgspec.Struct):
    examples: list[TaughtExample]
    live_weights: bytes


class CourseMemoryHandler(CourseMemoryServiceServicer):
    def __init__(self, settings: Settings) -> None:
        self._memory = CourseMemory(settings)

    async def Recall(self, request: pb.RecallRequest, context: Context) -> pb.RecallResponse:
        reading = await self._memory.recall(from_message(request.query, Query), request.weights)
        return to_message({"reading": reading}, pb.RecallResponse)

    async def TrainMemory(self, request: pb.TrainMemoryRequest, context: Context) -> pb.TrainMemoryResponse:
        asked = from_message(request, _Training)
        return to_message(
            await self._memory.train(asked.examples, asked.live_weights), pb.TrainMemoryResponse
        )
