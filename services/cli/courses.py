"""`nextq course`."""

from collections.abc import Callable
from typing import Any

import click
import grpc

from nextq import Client, paged
from nextq.v1 import course_pb2 as pb
from services.cli.connection import connect
from services.cli.output import console, json_option, print_json, print_table
from services.cli.quiz import STRATEGIES
from shared.errors import NotFound

_COUNT = click.IntRange(0, 1_000_000)
_SETTINGS = [
    click.option("--title"),
    click.option("--strategy", type=click.Choice(list(STRATEGIES))),
    click.option(
        "--topic", "topics", multiple=True, help='Quiz only on this topic. May be repeated; "" means all.'
    ),
    click.option("--length", "quiz_length", type=_COUNT, help="Questions in a quiz. 0 means the whole bank."),
    click.option(
        "--retakes",
        type=click.IntRange(-1, _COUNT.max),
        help="Attempts after the first. -1 means any number.",
    ),
    click.option("--exam/--no-exam", default=None, help="No reviews, and every retake starts afresh."),
    click.option(
        "--single-try/--second-try", default=None, help="Whether an off-topic answer gets another go."
    ),
    click.option("--accept-generated/--review-generated", default=None, help="Whether drafts need approval."),
]


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SETTINGS):
        command = option(command)
    return command


@click.group()
def course() -> None:
    """Create, list, change and delete courses."""


@course.command()
@click.argument("course_id")
@_with_settings
def create(course_id: str, **changes: Any) -> None:
    """Make an empty course."""
    connect().courses.CreateCourse(
        pb.CreateCourseRequest(course_id=course_id, settings=_changed(pb.CourseSettings(), changes))
    )
    console.print(f"Created {course_id}.")


@course.command("set")
@click.argument("course_id")
@_with_settings
def set_settings(course_id: str, **changes: Any) -> None:
    """Change the settings that are named, and print them all."""
    client = connect()
    settings = _changed(
        client.courses.GetCourse(pb.GetCourseRequest(course_id=course_id)).course.settings, changes
    )
    print_json(
        client.courses.UpdateCourse(
            pb.UpdateCourseRequest(course_id=course_id, settings=settings)
        ).course.settings
    )


@course.command("list")
@json_option
def list_courses(as_json: bool) -> None:
    """List the courses."""
    courses = [
        item
        for page in paged(connect().courses.ListCourses, pb.ListCoursesRequest())
        for item in page.courses
    ]
    for item in courses if as_json else ():
        print_json(item)
    if not as_json:
        print_table(
            ["Course", "Questions", "Title"],
            [(c.id, f"{c.question_count:,}", c.settings.title) for c in courses],
        )


@course.command()
@click.argument("course_id")
@click.confirmation_option(prompt="Delete the course, with its questions and every learner's log?")
def delete(course_id: str) -> None:
    """Delete a course and everything in it."""
    if not connect().courses.DeleteCourse(pb.DeleteCourseRequest(course_id=course_id)).deleted:
        raise NotFound(f"There is no course {course_id!r}.")
    console.print(f"Deleted {course_id}.")


def ensure_course(client: Client, course_id: str) -> None:
    try:
        client.courses.GetCourse(pb.GetCourseRequest(course_id=course_id))
    except grpc.RpcError as error:
        if error.code() is not grpc.StatusCode.NOT_FOUND:
            raise
        client.courses.CreateCourse(pb.CreateCourseRequest(course_id=course_id))


def _changed(settings: pb.CourseSettings, changes: dict[str, Any]) -> pb.CourseSettings:
    for name, value in changes.items():
        if name == "topics" and value:
            settings.topics[:] = filter(None, value)
        elif name == "retakes" and value == -1:
            settings.ClearField("retakes")
        elif value not in (None, ()):
            setattr(settings, name, STRATEGIES[value] if name == "strategy" else value)
    return settings
