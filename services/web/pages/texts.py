"""A course's texts."""

from starlette.responses import Response

from nextq.client import upload
from nextq.v1 import text_pb2 as pb
from services.web.pages.courses import show
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid


async def texts_of(visit: Visit) -> list[pb.CourseText]:
    return await visit.api.listed(pb.ListTextsRequest(course_id=visit.course_id), "texts")


async def texts(visit: Visit) -> Response:
    return await show(visit, "texts", texts=await texts_of(visit))


async def add(visit: Visit) -> Response:
    if not (files := await visit.files()):
        raise Invalid(visit.t("Choose a file."))
    refusals = []
    for name, data in files:
        first = pb.AddTextRequest(course_id=visit.course_id, name=name)
        try:
            await visit.api.all(list(upload(first, data)))
        except Invalid as error:
            refusals.append(f"{name}: {visit.told(error)}")
    added = visit.t("Added {n} file.|Added {n} files.", n=len(files) - len(refusals))
    if refusals:
        raise Invalid("\n".join(refusals + [added] * (len(refusals) < len(files))))
    return visit.redirect(notice=added)


async def delete(visit: Visit) -> Response:
    await visit.api.call(pb.DeleteTextRequest(course_id=visit.course_id, name=visit.field("item")))
    return visit.redirect(notice=visit.t("Deleted."))


ROUTES = [page("/teach/texts", texts, add=add, delete=delete)]
