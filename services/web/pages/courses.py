"""Signing in, the list of courses, and a course's settings."""

from typing import Any

from starlette.responses import Response

from nextq.v1 import course_pb2 as pb
from nextq.v1.question_pb2 import STRATEGY_CHANGE_TOPIC, STRATEGY_DEEPER
from nextq.v1.report_pb2 import ListMasteryRequest
from nextq.v1.review_pb2 import ITEM_STATE_OPEN, ListReviewItemsRequest
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid

_HOME = "/teach/"


async def show(visit: Visit, template: str, **values: Any) -> Response:
    course = await course_of(visit)
    queue = await visit.api.call(
        ListReviewItemsRequest(course_id=course.id, state=ITEM_STATE_OPEN, page_size=1)
    )
    return visit.render(template, course=course, waiting=queue.total_size, **values)


async def course_of(visit: Visit) -> pb.Course:
    reply: pb.GetCourseResponse = await visit.api.call(pb.GetCourseRequest(course_id=visit.course_id))
    return reply.course


async def front(visit: Visit) -> Response:
    return visit.render("front")


async def sign_in(visit: Visit) -> Response:
    key = visit.field("key").strip()
    await visit.api_for(key).check_teacher()
    return visit.enter(_HOME, key)


async def sign_out(visit: Visit) -> Response:
    return visit.leave(_HOME)


async def courses(visit: Visit) -> Response:
    if not visit.api.credential:
        return visit.redirect("/")
    listed = await visit.api.listed(pb.ListCoursesRequest(), "courses")
    if visit.has_course_key and not visit.error:
        return visit.redirect(visit.link("class", course=listed[0].id))
    return visit.render("courses", courses=listed)


async def create(visit: Visit) -> Response:
    course_id = " ".join(visit.field("name").split())
    await visit.api.call(pb.CreateCourseRequest(course_id=course_id))
    return visit.redirect(visit.link("import", course=course_id))


async def settings(visit: Visit) -> Response:
    topics = (await visit.api.call(ListMasteryRequest(course_id=visit.course_id, page_size=1))).topics
    return await show(visit, "settings", topics=list(topics))


async def save(visit: Visit) -> Response:
    # Starting from the stored settings keeps any that this form does not show.
    chosen = (await course_of(visit)).settings
    chosen.title, chosen.quiz_length = visit.field("title"), visit.number("quiz_length")
    chosen.strategy = STRATEGY_CHANGE_TOPIC if visit.field("strategy") == "change_topic" else STRATEGY_DEEPER
    chosen.topics[:] = visit.fields("topic")
    chosen.ClearField("retakes")
    if visit.field("retakes"):
        chosen.retakes = visit.number("retakes")
    for flag in ("exam", "single_try", "accept_generated"):
        setattr(chosen, flag, bool(visit.field(flag)))
    await visit.api.call(pb.UpdateCourseRequest(course_id=visit.course_id, settings=chosen))
    return visit.redirect(notice=visit.t("Saved."))


async def delete(visit: Visit) -> Response:
    if visit.field("confirm").strip() != visit.course_id:
        raise Invalid(visit.t("That is not the course's id, so nothing was deleted."))
    await visit.api.call(pb.DeleteCourseRequest(course_id=visit.course_id))
    return visit.redirect(_HOME, visit.t("Deleted."))


ROUTES = [
    page("/", front, sign_in=sign_in),
    page(_HOME, courses, create=create, sign_out=sign_out),
    page("/teach/settings", settings, save=save, delete=delete),
]
