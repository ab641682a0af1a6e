"""A learner's own questions, and the teacher's replies."""

from starlette.responses import Response

from nextq.v1.ask_pb2 import AskRequest, AskResponse
from nextq.v1.review_pb2 import CollectRepliesRequest
from services.web.pages.quiz import show
from services.web.routes import page
from services.web.visits import Visit


async def asking(visit: Visit, reply: AskResponse | None = None) -> Response:
    return await show(visit, "ask", reply=reply, sent=await visit.api.call(CollectRepliesRequest()))


async def ask(visit: Visit) -> Response:
    request = AskRequest(request_id=visit.field("request_id"), question=visit.field("question"))
    return await asking(visit, await visit.api.call(request))


ROUTES = [page("/learn/{seat}/ask", asking, ask=ask)]
