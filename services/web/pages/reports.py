"""Who knows what: the class, its skips, one learner, and the marks file."""

from starlette.responses import Response

from nextq.v1 import learner_pb2, report_pb2
from nextq.v1.grade_pb2 import Verdict
from nextq.v1.progress_pb2 import GetProgressRequest, ListHistoryRequest
from services.web.pages.courses import show
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid

_ROWS, _ENTRIES = 200, 50


async def whole_class(visit: Visit) -> Response:
    mastery = await visit.api.call(
        report_pb2.ListMasteryRequest(
            course_id=visit.course_id, page_size=_ROWS, page_token=visit.query("page")
        )
    )
    missed = await visit.api.call(report_pb2.ListMissedQuestionsRequest(course_id=visit.course_id))
    return await show(visit, "class", mastery=mastery, missed=missed)


async def marks(visit: Visit) -> Response:
    pieces = await visit.api.all([report_pb2.ExportMarksRequest(course_id=visit.course_id)])
    return visit.download(f"{visit.course_id} marks.csv", b"".join(piece.data for piece in pieces))


async def skips(visit: Visit) -> Response:
    request = report_pb2.ListSkipsRequest(
        course_id=visit.course_id, page_size=_ENTRIES, page_token=visit.query("page")
    )
    return await show(visit, "skips", listing=await visit.api.call(request))


async def learner(visit: Visit) -> Response:
    course_id, learner_id = visit.course_id, visit.query("learner")
    who = await visit.api.call(GetProgressRequest(course_id=course_id, learner_id=learner_id))
    history = await visit.api.call(
        ListHistoryRequest(
            course_id=course_id, learner_id=learner_id, page_size=_ENTRIES, page_token=visit.query("page")
        )
    )
    return await show(visit, "learner", learner=who.learner, history=history)


async def overrule_skip(visit: Visit) -> Response:
    await visit.api.call(
        learner_pb2.OverruleSkipRequest(
            course_id=visit.course_id, learner_id=visit.field("learner"), question_id=visit.field("item")
        )
    )
    return visit.redirect(notice=visit.t("The skip is undone, and the question will be asked."))


async def overrule_verdict(visit: Visit) -> Response:
    await visit.api.call(
        learner_pb2.OverruleVerdictRequest(
            course_id=visit.course_id,
            learner_id=visit.query("learner"),
            turn=visit.number("item"),
            verdict=chosen_verdict(visit),
        )
    )
    return visit.redirect(notice=visit.t("Saved."))


async def delete_learner(visit: Visit) -> Response:
    await visit.api.call(
        learner_pb2.DeleteLearnerRequest(course_id=visit.course_id, learner_id=visit.query("learner"))
    )
    return visit.redirect(visit.link("links"), visit.t("Deleted."))


def chosen_verdict(visit: Visit) -> Verdict.ValueType:
    try:
        return Verdict.Value(f"VERDICT_{visit.field('verdict').upper()}")
    except ValueError:
        raise Invalid(visit.t("Choose a verdict.")) from None


ROUTES = [
    page("/teach/class", whole_class),
    page("/teach/marks", marks),
    page("/teach/skips", skips, overrule_skip=overrule_skip),
    page(
        "/teach/learner", learner, overrule_skip=overrule_skip, rule=overrule_verdict, delete=delete_learner
    ),
]
