from typing import Protocol

from nextq.v1 import quiz_pb2 as pb
from nextq.v1.quiz_pb2_grpc import QuizServiceServicer
from services.orchestrator.choosing import Steering
from services.orchestrator.parts import Parts
from services.orchestrator.quiz import Quiz
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message


class _QuizRequest(Protocol):
    course_id: str
    learner_id: str

    @property
    def steering(self) -> pb.Steering: ...


class QuizHandler(QuizServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def GetCurrentQuestion(
        self, request: pb.GetCurrentQuestionRequest, context: Context
    ) -> pb.GetCurrentQuestionResponse:
        quiz = await self._quiz(request)
        if self._parts.access.is_teacher:
            await self._parts.learners.enrol(quiz.course, quiz.learner_id)
        return to_message({"next": await quiz.current()}, pb.GetCurrentQuestionResponse)

    async def SubmitAnswer(
        self, request: pb.SubmitAnswerRequest, context: Context
    ) -> pb.SubmitAnswerResponse:
        quiz = await self._quiz(request)
        result, step = await quiz.answer(request.request_id, request.turn, request.answer)
        self._parts.desk.doubts.notice(quiz.course, quiz.learner_id, result)
        return to_message({"result": result, "next": step}, pb.SubmitAnswerResponse)

    async def PassQuestion(
        self, request: pb.PassQuestionRequest, context: Context
    ) -> pb.PassQuestionResponse:
        quiz = await self._quiz(request)
        return to_message(
            {"next": await quiz.pass_on(request.request_id, request.turn)}, pb.PassQuestionResponse
        )

    async def RetakeQuiz(self, request: pb.RetakeQuizRequest, context: Context) -> pb.RetakeQuizResponse:
        quiz = await self._quiz(request)
        return to_message({"next": await quiz.retake(request.request_id)}, pb.RetakeQuizResponse)

    async def _quiz(self, request: _QuizRequest) -> Quiz:
        parts = self._parts
        course, learner_id = await parts.access.learner(request.course_id, request.learner_id)
        steering = from_message(request.steering, Steering)
        return Quiz(
            parts.learners,
            parts.banks,
            parts.retriever,
            parts.scorer,
            parts.supply,
            course,
            learner_id,
            steering,
        )
