from msgspec.structs import replace

from nextq.v1 import course_pb2 as pb
from nextq.v1.course_pb2_grpc import CourseServiceServicer
from services.orchestrator.paging import cursor, page, page_size
from services.orchestrator.parts import Parts
from shared.errors import Invalid
from shared.limits import MAX_LABEL_CHARS, MAX_TOPICS, checked_id, checked_text
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.store.courses import CourseSettings
from shared.store.stages import erase_stages


class CourseHandler(CourseServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._courses, self._store = parts.access, parts.courses, parts.store

    async def CreateCourse(
        self, request: pb.CreateCourseRequest, context: Context
    ) -> pb.CreateCourseResponse:
        course = await self._courses.create(
            checked_id("course_id", request.course_id), _settings(request.settings)
        )
        return to_message({"course": course}, pb.CreateCourseResponse)

    async def GetCourse(self, request: pb.GetCourseRequest, context: Context) -> pb.GetCourseResponse:
        return to_message({"course": await self._access.course(request.course_id)}, pb.GetCourseResponse)

    async def UpdateCourse(
        self, request: pb.UpdateCourseRequest, context: Context
    ) -> pb.UpdateCourseResponse:
        course = await self._courses.update(
            await self._access.course(request.course_id), _settings(request.settings)
        )
        return to_message({"course": course}, pb.UpdateCourseResponse)

    async def ListCourses(self, request: pb.ListCoursesRequest, context: Context) -> pb.ListCoursesResponse:
        if own := self._access.only_course:
            return to_message({"courses": [own]}, pb.ListCoursesResponse)
        size = page_size(request)
        ids = await self._courses.ids(cursor(request, ""), size + 1)
        courses, token = page([(course_id, await self._courses.find(course_id)) for course_id in ids], size)
        return to_message(
            {"courses": filter(None, courses), "next_page_token": token}, pb.ListCoursesResponse
        )

    async def DeleteCourse(
        self, request: pb.DeleteCourseRequest, context: Context
    ) -> pb.DeleteCourseResponse:
        course_id = checked_id("course_id", request.course_id)
        await erase_stages(self._store, course_id)
        return pb.DeleteCourseResponse(deleted=await self._courses.delete(course_id))


def _settings(message: pb.CourseSettings) -> CourseSettings:
    settings = from_message(message, CourseSettings)
    if min(settings.quiz_length, settings.retakes or 0) < 0:
        raise Invalid("quiz_length and retakes cannot be negative.")
    if len(settings.topics) > MAX_TOPICS:
        raise Invalid(f"A course can name at most {MAX_TOPICS:,} topics.")
    title = checked_text("The title", settings.title, MAX_LABEL_CHARS, required=False)
    topics = tuple(checked_text("A topic", topic, MAX_LABEL_CHARS) for topic in settings.topics)
    return replace(settings, title=title, topics=topics)
