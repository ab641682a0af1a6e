"""The teacher's queue: questions that nextq could not answer, and verdicts in doubt."""

from starlette.responses import Response

from nextq.v1 import review_pb2 as pb
from services.web.pages.courses import show
from services.web.pages.reports import chosen_verdict
from services.web.routes import page
from services.web.visits import Visit

_SHOWN = 25
_STATES = {"replied": pb.ITEM_STATE_REPLIED, "dismissed": pb.ITEM_STATE_DISMISSED}


async def queue(visit: Visit) -> Response:
    request = pb.ListReviewItemsRequest(
        course_id=visit.course_id,
        state=_STATES.get(visit.query("state"), pb.ITEM_STATE_OPEN),
        page_size=_SHOWN,
        page_token=visit.query("page"),
    )
    return await show(visit, "queue", listing=await visit.api.call(request))


async def teach(visit: Visit) -> Response:
    await visit.api.call(
        pb.TeachAnswerRequest(
            course_id=visit.course_id,
            item_id=visit.field("item"),
            question=visit.field("question"),
            answer=visit.field("answer"),
            same_as=visit.field("same_as"),
            add_to_bank=bool(visit.field("add_to_bank")),
        )
    )
    return visit.redirect(notice=visit.t("Saved. Learners who ask this now get your answer."))


async def rule(visit: Visit) -> Response:
    await visit.api.call(
        pb.RuleOnAnswerRequest(
            course_id=visit.course_id,
            item_id=visit.field("item"),
            verdict=chosen_verdict(visit),
            marks_only=not visit.field("accept"),
        )
    )
    return visit.redirect(notice=visit.t("Saved."))


async def dismiss(visit: Visit) -> Response:
    await visit.api.call(pb.DismissItemRequest(course_id=visit.course_id, item_id=visit.field("item")))
    return visit.redirect(notice=visit.t("Dismissed."))


async def withdraw(visit: Visit) -> Response:
    await visit.api.call(pb.WithdrawReplyRequest(course_id=visit.course_id, item_id=visit.field("item")))
    return visit.redirect(notice=visit.t("It is open again."))


async def propose(visit: Visit) -> Response:
    reply = await visit.api.call(pb.ProposeRewritesRequest(course_id=visit.course_id))
    if not reply.items:
        return visit.redirect(notice=visit.t("nextq has nothing more to ask for now."))
    return visit.redirect(notice=visit.t("Added {n} question.|Added {n} questions.", n=len(reply.items)))


ROUTES = [
    page("/teach/queue", queue, teach=teach, rule=rule, dismiss=dismiss, withdraw=withdraw, propose=propose)
]
