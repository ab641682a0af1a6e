"""What a backup holds of one course, counted and checked as its lines go by."""

import msgspec

from shared.errors import Invalid
from shared.limits import checked_id
from shared.store.backup_file import CourseLine, Line, damaged
from shared.store.courses import CourseSettings
from shared.store.keys import CoursePart, LearnerPart
from shared.store.values import Hash, Value

_RECORD_FIELDS = 100


class _Record(msgspec.Struct):
    """Listing the suite's courses reads these of each, so one bad record would break it for all."""

    settings: str
    revision: str = "0"
    questions: str = "0"
    text_revision: str = "0"


class Inventory:
    def __init__(self, course_id: str) -> None:
        self.id = _checked_name(course_id)
        self.record: dict[str, str] = {}
        self.question_count = self.text_count = self.learner_count = 0
        self._learner_id = ""
        self._types: dict[CoursePart | LearnerPart, type[Value]] = {}

    def add(self, line: Line) -> None:
        for part, value in line.parts.items():
            if self._types.setdefault(part, type(value)) is not type(value):
                raise damaged(f"the part '{part}' of the course {self.id!r} has two types")
        if isinstance(line, CourseLine):
            self._add_course(line)
        elif not line.parts:
            raise damaged(f"a learner of the course {self.id!r} has no parts")
        elif _checked_name(line.learner) != self._learner_id:
            self._learner_id = line.learner
            self.learner_count += 1

    def check_whole(self) -> None:
        if not self.record:
            raise self._bad_record()

    def _add_course(self, line: CourseLine) -> None:
        if CoursePart.LEARNERS in line.parts:
            raise damaged(f"the course {self.id!r} has a roster, which learners' lines make")
        if isinstance(texts := line.parts.get(CoursePart.TEXTS), Hash):
            self.text_count += len(texts.fields)
        if (record := line.parts.get(CoursePart.COURSE)) is not None:
            self._read_record(record)

    def _read_record(self, value: Value) -> None:
        if not isinstance(value, Hash) or len(value.fields) > _RECORD_FIELDS:
            raise self._bad_record()
        try:
            self.record = msgspec.convert(value.fields, dict[str, str])
            known = msgspec.convert(self.record, _Record)
            msgspec.json.decode(known.settings, type=CourseSettings)
            counts = [int(count) for count in (known.questions, known.revision, known.text_revision)]
        except (ValueError, msgspec.DecodeError, RecursionError):
            raise self._bad_record() from None
        if not all(0 <= count < 2**31 for count in counts):
            raise self._bad_record()
        self.question_count = counts[0]

    def _bad_record(self) -> Invalid:
        return damaged(f"the course {self.id!r} has no readable settings")


def _checked_name(name: str) -> str:
    try:
        if checked_id("An id", name) == name:
            return name
    except Invalid:
        pass
    raise damaged("a course or learner has an id that is not allowed")
