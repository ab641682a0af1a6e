"""The sample course, and what simulated learners say in it."""

import csv
import io
import random
import string

from nextq import Client
from nextq.v1.course_pb2 import CourseSettings, CreateCourseRequest
from nextq.v1.learner_pb2 import CreateTokenRequest
from nextq.v1.question_pb2 import Question
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.demo import SAMPLES

COURSE_ID = "sample"

_ROWS = {
    row["id"]: row for row in csv.DictReader(io.StringIO((SAMPLES / "computing-en.csv").read_text("utf-8")))
}


def create_course(teacher: Client, *, quiz_length: int = 0, with_text: bool = False) -> None:
    settings = CourseSettings(quiz_length=quiz_length)
    teacher.courses.CreateCourse(CreateCourseRequest(course_id=COURSE_ID, settings=settings))
    questions = (
        Question(id=key, topic=row["topic"], text=row["question"], references=[row["answer"]])
        for key, row in _ROWS.items()
    )
    teacher.upsert_questions(COURSE_ID, questions)
    if with_text:
        # Half of the answers, so that some questions are answered from the text and others go to the teacher.
        text = "\n\n".join(row["answer"] for row in list(_ROWS.values())[::2])
        list(teacher.add_text(AddTextRequest(course_id=COURSE_ID, name="notes.txt"), text.encode()))


def enrol(teacher: Client, learner_id: str) -> str:
    """Returns their token."""
    return teacher.learners.CreateToken(CreateTokenRequest(course_id=COURSE_ID, learner_id=learner_id)).token


def answer_to(question_id: str, chance: random.Random) -> str:
    """Mostly right, and sometimes the answer to another question, which brings this one back."""
    row = _ROWS[question_id] if chance.random() < 0.8 else chance.choice(list(_ROWS.values()))
    return f"{row['answer'].partition('. ')[0].rstrip('.')}, {_mark(chance)}."


def own_question(chance: random.Random) -> str:
    return f"{_mark(chance)}: {chance.choice(list(_ROWS.values()))['question']}"


def _mark(chance: random.Random) -> str:
    """Makes a text unlike any other. It has no digits, which the scorer would take for a wrong figure."""
    return "".join(chance.choices(string.ascii_lowercase, k=7))
