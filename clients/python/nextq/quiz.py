"""One learner's quiz."""

from typing import Any

from nextq.client import Client, new_request_id
from nextq.v1 import quiz_pb2 as pb

_TIMEOUT_SECONDS = 300
"""Long enough for a suite that is still building its models."""


class Quiz:
    """Resumes wherever the learner left off. With a learner token, the two ids may be left out."""

    def __init__(
        self, client: Client, course_id: str = "", learner_id: str = "", steering: pb.Steering | None = None
    ) -> None:
        self._stub = client.quizzes
        self._common: dict[str, Any] = {
            "course_id": course_id,
            "learner_id": learner_id,
            "steering": steering,
        }
        self.step = self.refresh()

    @property
    def question(self) -> pb.Prompt | None:
        """The open question, or None once the quiz is finished."""
        return self.step.question if self.step.HasField("question") else None

    def refresh(self) -> pb.Step:
        self.step = self._stub.GetCurrentQuestion(
            pb.GetCurrentQuestionRequest(**self._common), _TIMEOUT_SECONDS
        ).next
        return self.step

    def answer(self, text: str) -> pb.Answered:
        """Answer the open question. `step` then holds what was skipped and what comes next."""
        request = pb.SubmitAnswerRequest(
            request_id=new_request_id(), turn=self.step.question.turn, answer=text, **self._common
        )
        reply = self._stub.SubmitAnswer(request, _TIMEOUT_SECONDS)
        self.step = reply.next
        return reply.result

    def pass_question(self) -> None:
        request = pb.PassQuestionRequest(
            request_id=new_request_id(), turn=self.step.question.turn, **self._common
        )
        self.step = self._stub.PassQuestion(request, _TIMEOUT_SECONDS).next

    def retake(self) -> None:
        request = pb.RetakeQuizRequest(request_id=new_request_id(), **self._common)
        self.step = self._stub.RetakeQuiz(request, _TIMEOUT_SECONDS).next
