"""How a command finds the running suite."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import click

from nextq import Client, paged
from nextq.v1.course_pb2 import ListCoursesRequest
from shared.errors import Invalid, NotFound, Unavailable
from shared.keys import TEACHER_KEY_FILE, KeyRing
from shared.settings import Settings

ADDRESS_FILE = "address"

course_option = click.option(
    "--course",
    "-c",
    "course_id",
    envvar="NEXTQ_COURSE",
    default="",
    help="The course's id. Not needed if there is only one.",
)


def connect(key: str = "") -> Client:
    """A client that closes with the command."""
    settings = Settings.load()
    url = os.environ.get("NEXTQ_URL") or _read(Path(settings.data_dir, ADDRESS_FILE))
    if not url:
        raise Unavailable(
            f"No suite is running from {settings.data_dir}. Start `nextq serve`, or set NEXTQ_URL."
        )
    key = key or os.environ.get("NEXTQ_KEY", "")
    # The key in the settings or the data folder belongs to this machine's suite, and is sent to no other.
    if not key and ("NEXTQ_URL" not in os.environ or _is_local(url)):
        listed = settings.teacher_key or _read(Path(settings.data_dir, TEACHER_KEY_FILE))
        key = listed and KeyRing("teacher", listed).first
    if not key or not (key.isascii() and key.isprintable()):
        raise Invalid("Set NEXTQ_KEY to a teacher key.")
    return click.get_current_context().with_resource(Client(url, key))


def chosen_course(client: Client, course_id: str) -> str:
    """The course that was named, or else the only one."""
    if course_id:
        return course_id
    ids = [
        course.id
        for course in next(paged(client.courses.ListCourses, ListCoursesRequest(page_size=20))).courses
    ]
    if not ids:
        raise NotFound(
            "There are no courses yet. `nextq import FILE` or `nextq add FILE --course NAME` makes one."
        )
    if len(ids) > 1:
        raise Invalid(f"Choose a course with --course: {', '.join(ids)}.")
    return ids[0]


def _read(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def _is_local(url: str) -> bool:
    return urlsplit(url if "://" in url else f"//{url}").hostname in ("localhost", "127.0.0.1", "::1")
