"""The course that an uploaded file is for. A missing one is made only once the file proves usable."""

from nextq.v1.bank_pb2 import ImportBankRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.orchestrator.parts import Parts
from shared.errors import NotFound
from shared.limits import checked_id
from shared.store.courses import Course, CourseSettings

Upload = ImportBankRequest | AddTextRequest


async def existing_course(parts: Parts, first: Upload) -> Course | None:
    """None in a dry run, or if the course is to be made. A course key has its course, so it makes none."""
    try:
        return None if first.dry_run else await parts.access.course(first.course_id)
    except NotFound:
        if first.create_course:
            return None
        raise


async def new_course(parts: Parts, first: Upload) -> Course:
    return await parts.courses.create(checked_id("course_id", first.course_id), CourseSettings())
