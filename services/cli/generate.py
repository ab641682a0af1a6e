"""`nextq generate`."""

import re
import shlex
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from rich.progress import MofNCompleteColumn, Progress

from nextq.v1 import draft_pb2 as pb
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.connection import chosen_course, connect
from services.cli.drafts import print_draft
from services.cli.main import FAILED
from services.cli.output import console, counted, json_option, print_json, status_console
from services.cli.texts import named_files, send_text
from services.cli.uploading import file_content

_INTERRUPTED = 130


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--course",
    "-c",
    "course_id",
    envvar="NEXTQ_COURSE",
    default="",
    help="With FILES, made if need be, and named after the first by default.",
)
@click.option("--count", "-n", type=click.IntRange(1, 1000), help="How many questions.  [default: 10]")
@click.option("--topic", default="", help="Use only the passages under this heading.")
@click.option("--answer", "answers", multiple=True, help="Ask for these exact words of the text. Repeatable.")
@json_option
def generate(
    files: tuple[Path, ...],
    course_id: str,
    count: int | None,
    topic: str,
    answers: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write questions from FILES, which are added to the course, or else from all of the course's texts.

    They are drafts until `nextq draft review`. Ctrl-C stops, and keeps those made so far.
    """
    client = connect()
    course_id = course_id or (_course_named_after(files[0]) if files else chosen_course(client, ""))
    named = named_files(files, "")
    for name, path in named:
        send_text(client, AddTextRequest(course_id=course_id, name=name), file_content(path))
    request = pb.GenerateDraftsRequest(
        course_id=course_id,
        count=count or 0,
        text_names=[name for name, _ in named],
        topic=topic,
        answers=answers,
    )
    call, made = client.drafts.GenerateDrafts(request), list[pb.Draft]()
    try:
        summary = _follow(call, made, as_json)
    except KeyboardInterrupt:
        call.cancel()
        status_console.print(f"Stopped. {counted(len(made), 'question')} kept in the course {course_id}.")
        sys.exit(_INTERRUPTED)
    status_console.print(
        f"Made {summary.made:,} of {counted(summary.wanted, 'question')}. {summary.shortfall}".strip()
    )
    if not made:
        sys.exit(FAILED)
    step = "nextq draft review" if made[0].state == pb.DRAFT_STATE_PENDING else "nextq quiz"
    status_console.print(f"Next: {step} --course {shlex.quote(course_id)}")


def _course_named_after(path: Path) -> str:
    return (
        re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", path.resolve().stem)).strip("-")[:64] or "course"
    )


def _follow(
    replies: Iterator[pb.GenerateDraftsResponse], made: list[pb.Draft], as_json: bool
) -> pb.GenerationSummary:
    summary = pb.GenerationSummary()
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    # Unless both go to the terminal, the results must not be drawn into the bar's stream.
    shared: dict[str, Any] = {"console": status_console, "redirect_stdout": console.is_terminal}
    with Progress(*columns, transient=True, disable=not status_console.is_terminal, **shared) as progress:
        bar = progress.add_task("Writing", total=None)
        for reply in replies:
            if reply.HasField("draft"):
                made.append(reply.draft)
                (print_json if as_json else print_draft)(reply.draft)
            elif reply.HasField("progress"):
                progress.update(bar, total=reply.progress.wanted)
            else:
                summary = reply.summary
            progress.update(bar, completed=len(made))
    return summary
