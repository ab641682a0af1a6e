"""`nextq backup` and `nextq restore`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import IO

import click

from nextq.v1 import backup_pb2 as pb
from services.cli.connection import connect
from services.cli.output import console, counted, status_console
from services.cli.uploading import progress_bar
from shared.errors import AlreadyExists, Invalid

_PIECE_BYTES = 1 << 20

# NEXTQ_COURSE is not read: left in a shell, it would quietly turn a whole backup into a part of one.
_courses_option = click.option(
    "--course", "-c", "course_ids", multiple=True, help="Only this course. May be repeated."
)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@_courses_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, course_ids: tuple[str, ...], force: bool) -> None:
    """Save every course to FILE, or to standard output if it is -. Learners can carry on meanwhile."""
    # Typed for `restore` on a new machine, this would put an empty backup in place of the only good one.
    if file.exists() and not force:
        raise AlreadyExists(f"{file} exists. Choose another name, or give --force.")
    client, courses = connect(), list[pb.CourseContents]()
    with _whole_file(file) as output:
        for reply in client.backups.ExportBackup(pb.ExportBackupRequest(course_ids=course_ids)):
            output.write(reply.data)
            courses += reply.courses
    for course in courses:
        status_console.print(f"Saved {_described(course)}.")
    if not courses:
        status_console.print("There are no courses, so the backup is empty.")


@click.command()
@click.argument("file", type=click.File("rb"))
@_courses_option
@click.option("--as", "new_course_id", default="", help="Restore the one --course under this id.")
@click.option(
    "--replace", is_flag=True, help="Replace courses that exist, and lose what happened in them since."
)
@click.option("--check", is_flag=True, help="Check the file and list its courses, but change nothing.")
def restore(
    file: IO[bytes], course_ids: tuple[str, ...], new_course_id: str, replace: bool, check: bool
) -> None:
    """Bring back the courses in FILE, or in standard input if it is -."""
    options = pb.RestoreOptions(
        course_ids=course_ids, new_course_id=new_course_id, replace=replace, validate_only=check
    )
    replies = connect().backups.RestoreBackup(_requests(options, file))
    restored = next(replies).restored
    console.print(
        f"The backup is from {restored.backup_time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M %Z}."
    )
    for course in restored.courses:
        if course.id in restored.unchanged_course_ids:
            console.print(
                f"Left {course.id} as it is: this backup has restored it before. --replace does so again."
            )
        else:
            console.print(f"{'It holds' if check else 'Restored'} {_described(course)}.")
    with progress_bar("Indexing") as show:
        for reply in replies:
            show(completed=reply.indexing.done, total=reply.indexing.total or None)


def _requests(options: pb.RestoreOptions, file: IO[bytes]) -> Iterator[pb.RestoreBackupRequest]:
    yield pb.RestoreBackupRequest(options=options)
    # gRPC's thread runs this. A buffered read that still waited on a pipe at exit would abort Python.
    while data := os.read(file.fileno(), _PIECE_BYTES):
        yield pb.RestoreBackupRequest(data=data)


def _described(course: pb.CourseContents) -> str:
    counts = {"question": course.question_count, "text": course.text_count, "learner": course.learner_count}
    return f"{course.id}: {', '.join(counted(number, noun) for noun, number in counts.items())}"


@contextmanager
def _whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file, which takes the place of any other only once it is whole and on the disk."""
    if str(path) == "-":
        if sys.stdout.isatty():
            raise Invalid("A backup is not text. Name a file, or send standard output to one.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = path.resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise Invalid(f"{path} must be a plain file, in a folder that exists.")
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as output:
            yield output
            output.flush()
            os.fsync(output.fileno())
        draft.replace(path)
