"""Questions written from a course's texts, which wait for the teacher."""

from starlette.responses import Response

from nextq.v1 import draft_pb2 as pb
from services.web.pages.courses import show
from services.web.pages.texts import texts_of
from services.web.routes import page
from services.web.visits import Visit

_SHOWN = 50


async def drafts(visit: Visit) -> Response:
    request = pb.ListDraftsRequest(
        course_id=visit.course_id,
        state=pb.DRAFT_STATE_PENDING,
        page_size=_SHOWN,
        page_token=visit.query("page"),
    )
    return await show(visit, "drafts", listing=await visit.api.call(request), texts=await texts_of(visit))


async def generate(visit: Visit) -> Response:
    request = pb.GenerateDraftsRequest(
        course_id=visit.course_id, count=visit.number("count"), text_names=visit.fields("text_name")
    )
    summary = (await visit.api.all([request]))[-1].summary
    made = visit.t("Wrote {n} question.|Wrote {n} questions.", n=summary.made)
    return visit.redirect(notice=f"{made} {visit.told(summary.shortfall)}")


async def approve(visit: Visit) -> Response:
    await visit.api.call(
        pb.UpdateDraftRequest(
            course_id=visit.course_id,
            draft_id=visit.field("item"),
            text=visit.field("text"),
            references=visit.fields("reference"),
        )
    )
    return await approve_all(visit)


async def approve_all(visit: Visit) -> Response:
    reply = await visit.api.call(
        pb.ApproveDraftsRequest(course_id=visit.course_id, draft_ids=visit.fields("item"))
    )
    return visit.redirect(notice=visit.t("Approved {n} question.|Approved {n} questions.", n=reply.changed))


async def reject(visit: Visit) -> Response:
    await visit.api.call(pb.RejectDraftsRequest(course_id=visit.course_id, draft_ids=visit.fields("item")))
    return visit.redirect(notice=visit.t("Rejected."))


ROUTES = [
    page("/teach/drafts", drafts, generate=generate, approve=approve, approve_all=approve_all, reject=reject)
]
