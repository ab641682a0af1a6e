"""A learner's link, quiz and progress."""

import hashlib
from typing import Any

from starlette.responses import Response

from nextq.v1 import quiz_pb2
from nextq.v1.progress_pb2 import GetProgressRequest, ListHistoryRequest
from nextq.v1.review_pb2 import DisputeVerdictRequest
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import WrongState

_LATEST_READ, _HISTORY_SHOWN = 20, 50


async def join(visit: Visit) -> Response:
    """Moves the token from the address bar, where a screenshot would share it, into a cookie."""
    token = visit.request.path_params["token"]
    who = await visit.api_for(token).call(GetProgressRequest())
    seat = hashlib.blake2b(f"{who.course_id}\0{who.learner.id}".encode(), digest_size=6).hexdigest()
    return visit.enter(f"/learn/{seat}/", token)


async def show(visit: Visit, template: str, **values: Any) -> Response:
    return visit.render(template, who=await visit.api.call(GetProgressRequest()), **values)


async def quiz(visit: Visit) -> Response:
    try:
        step = (await visit.api.call(quiz_pb2.GetCurrentQuestionRequest())).next
    except WrongState:
        return await show(visit, "quiz")
    latest = []
    for entry in (await visit.api.call(ListHistoryRequest(page_size=_LATEST_READ))).entries:
        if entry.attempt not in (0, step.progress.attempt):
            break
        latest.append(entry)
        if not entry.HasField("skipped"):
            break
    return await show(visit, "quiz", step=step, latest=latest[::-1])


async def answer(visit: Visit) -> Response:
    await visit.api.call(
        quiz_pb2.SubmitAnswerRequest(
            request_id=visit.field("request_id"), turn=visit.number("item"), answer=visit.field("answer")
        )
    )
    return visit.redirect()


async def pass_on(visit: Visit) -> Response:
    await visit.api.call(
        quiz_pb2.PassQuestionRequest(request_id=visit.field("request_id"), turn=visit.number("item"))
    )
    return visit.redirect()


async def retake(visit: Visit) -> Response:
    await visit.api.call(quiz_pb2.RetakeQuizRequest(request_id=visit.field("request_id")))
    return visit.redirect()


async def dispute(visit: Visit) -> Response:
    await visit.api.call(DisputeVerdictRequest(turn=visit.number("item"), comment=visit.field("comment")))
    return visit.redirect(notice=visit.t("Sent to your teacher. The reply will be under Ask."))


async def progress(visit: Visit) -> Response:
    request = ListHistoryRequest(page_size=_HISTORY_SHOWN, page_token=visit.query("page"))
    return await show(visit, "progress", history=await visit.api.call(request))


async def sign_out(visit: Visit) -> Response:
    return visit.leave(visit.here().rpartition("/")[0] + "/")


ROUTES = [
    page("/join/{token}", join),
    page(
        "/learn/{seat}/",
        quiz,
        answer=answer,
        pass_on=pass_on,
        retake=retake,
        dispute=dispute,
        sign_out=sign_out,
    ),
    page("/learn/{seat}/progress", progress, dispute=dispute),
]
