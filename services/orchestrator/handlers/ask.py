from nextq.v1 import ask_pb2 as pb
from nextq.v1.ask_pb2_grpc import AskServiceServicer
from services.orchestrator.consulting import Consultation, Inquiry
from services.orchestrator.parts import Parts
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message


class AskHandler(AskServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access = parts.access
        self._consultation = Consultation(parts.desk.answerer, parts.learners, parts.texts)

    async def Ask(self, request: pb.AskRequest, context: Context) -> pb.AskResponse:
        inquiry, by_teacher = from_message(request, Inquiry), self._access.is_teacher
        if by_teacher and not request.learner_id:
            reply = await self._consultation.preview(await self._access.course(request.course_id), inquiry)
            return to_message(reply, pb.AskResponse)
        course, learner_id = await self._access.learner(request.course_id, request.learner_id)
        consulted = await self._consultation.ask(course, learner_id, inquiry, by_teacher=by_teacher)
        return to_message(consulted, pb.AskResponse)
