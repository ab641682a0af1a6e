from msgspec.structs import replace

from nextq.v1 import grading_pb2 as pb
from nextq.v1.grading_pb2_grpc import GradingServiceServicer
from services.orchestrator.parts import Parts
from shared.grades import Pair
from shared.limits import checked_text
from shared.questions import Question, checked_question
from shared.rpc.calls import Context
from shared.rpc.translate import to_message


class GradingHandler(GradingServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def GradeAnswer(self, request: pb.GradeAnswerRequest, context: Context) -> pb.GradeAnswerResponse:
        question = checked_question(
            Question(id="-", text=request.question, references=tuple(request.references))
        )
        answer = checked_text("The answer", request.answer)
        [grade] = await self._parts.scorer.judge([Pair(question, answer)])
        # A quiz checks only statements that the retriever finds near, and `covers` says what a quiz would do.
        covers = grade.covers and await self._parts.retriever.is_near(question, answer)
        return to_message({"grade": replace(grade, covers=covers)}, pb.GradeAnswerResponse)
