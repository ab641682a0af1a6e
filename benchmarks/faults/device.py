"""A simulated learner at one device. Two devices share each learner, and so race for the same turns."""

import random
import threading
import time
from dataclasses import dataclass
from typing import Any

from benchmarks.faults.callers import Caller
from benchmarks.faults.course import answer_to, own_question
from benchmarks.faults.history import UNDECIDED, Call
from nextq.client import new_request_id
from nextq.v1 import quiz_pb2
from nextq.v1.ask_pb2 import AskRequest

_PASSES, _OWN_QUESTIONS = 0.1, 0.03
_GIVES_UP, _SENDS_AGAIN, _RECONNECTS = 0.2, 0.05, 0.1


@dataclass
class Device:
    learner_id: str
    caller: Caller
    chance: random.Random
    history: list[Call]
    stop: threading.Event
    thinking_seconds: float
    asks: bool
    """Whether the suite has the services that answer a learner's own questions."""

    def run(self) -> None:
        step: quiz_pb2.Step | None = None
        while not self.stop.is_set():
            if self.asks and self.chance.random() < _OWN_QUESTIONS:
                self._send(AskRequest(request_id=new_request_id(), question=own_question(self.chance)))
            request = self._next_request(step)
            reply = self._send(request)
            step = reply.next if reply else None
            if hasattr(request, "request_id"):
                self.stop.wait(self.chance.expovariate(1 / self.thinking_seconds))
                if reply and self.chance.random() < _SENDS_AGAIN:
                    self._send(request)
        self.caller.hang_up()

    def _next_request(self, step: quiz_pb2.Step | None) -> Any:
        if step is None:
            return quiz_pb2.GetCurrentQuestionRequest()
        if step.HasField("finished"):
            return quiz_pb2.RetakeQuizRequest(request_id=new_request_id())
        if self.chance.random() < _PASSES:
            return quiz_pb2.PassQuestionRequest(request_id=new_request_id(), turn=step.question.turn)
        answer = answer_to(step.question.question_id, self.chance)
        return quiz_pb2.SubmitAnswerRequest(
            request_id=new_request_id(), turn=step.question.turn, answer=answer
        )

    def _send(self, request: Any) -> Any:
        """The reply, or None if the request was refused or the learner gave up without knowing."""
        while True:
            started = time.monotonic()
            status, reply = self.caller.call(request)
            self.history.append(
                Call(self.learner_id, request, status, reply, started=started, ended=time.monotonic())
            )
            if status in UNDECIDED or self.chance.random() < _RECONNECTS:
                self.caller.hang_up()
            if status not in UNDECIDED or self.stop.wait(0.2) or self.chance.random() < _GIVES_UP:
                return reply
