"""A course's bank: finding, editing and exporting its questions."""

from starlette.responses import Response

from nextq.v1 import bank_pb2 as pb
from nextq.v1.question_pb2 import Question
from services.web.pages.courses import show
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid

_ROWS = 100


async def questions(visit: Visit) -> Response:
    if text := visit.query("find").strip():
        found = await visit.api.call(pb.SearchQuestionsRequest(course_id=visit.course_id, text=text))
        listing = pb.ListQuestionsResponse(
            questions=[await _stored(visit, m.question_id) for m in found.matches]
        )
    else:
        listing = await visit.api.call(
            pb.ListQuestionsRequest(
                course_id=visit.course_id, page_size=_ROWS, page_token=visit.query("page")
            )
        )
    return await show(visit, "questions", listing=listing)


async def export(visit: Visit) -> Response:
    ending = visit.query("format")
    pieces = await visit.api.all([pb.ExportBankRequest(course_id=visit.course_id, format=ending)])
    return visit.download(f"{visit.course_id}.{ending}", b"".join(piece.data for piece in pieces))


async def question(visit: Visit) -> Response:
    shown = await _opened(visit)
    return await show(
        visit, "question", question=_edited(visit, shown) if visit.field("do") == "save" else shown
    )


async def save(visit: Visit) -> Response:
    edited = _edited(visit, await _opened(visit))
    edited.ClearField("tolerance")
    if tolerance := visit.field("tolerance"):
        try:
            edited.tolerance = float(tolerance)
        except ValueError:
            raise Invalid(visit.t("The tolerance must be a number.")) from None
    # A new question's id comes with the form, so sending the form twice adds it once.
    edited.id = edited.id or visit.field("request_id")
    await visit.api.call(pb.UpsertQuestionsRequest(course_id=visit.course_id, questions=[edited]))
    return visit.redirect(visit.link("questions", page=visit.query("page")), visit.t("Saved."))


async def delete(visit: Visit) -> Response:
    if not (ids := visit.fields("item")):
        raise Invalid(visit.t("No question is ticked."))
    reply = await visit.api.call(pb.DeleteQuestionsRequest(course_id=visit.course_id, question_ids=ids))
    notice = visit.t("Deleted {n} question.|Deleted {n} questions.", n=reply.change.deleted)
    return visit.redirect(visit.link("questions", page=visit.query("page")), notice)


async def _opened(visit: Visit) -> Question:
    return await _stored(visit, visit.query("id")) if visit.query("id") else Question()


async def _stored(visit: Visit, question_id: str) -> Question:
    request = pb.GetQuestionRequest(course_id=visit.course_id, question_id=question_id)
    reply: pb.GetQuestionResponse = await visit.api.call(request)
    return reply.question


def _edited(visit: Visit, question: Question) -> Question:
    question.text, question.topic = visit.field("text"), visit.field("topic")
    question.references[:], question.choices[:] = visit.fields("reference"), visit.fields("choice")
    question.never_skip = bool(visit.field("never_skip"))
    return question


ROUTES = [
    page("/teach/questions", questions, delete=delete),
    page("/teach/export", export),
    page("/teach/question", question, save=save, delete=delete),
]
