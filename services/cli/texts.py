"""`nextq add` and `nextq text`."""

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import click
import grpc

from nextq import Client, paged
from nextq.client import new_request_id
from nextq.v1 import text_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.main import BAD_INPUT
from services.cli.output import console, counted, json_option, print_json, print_table
from services.cli.uploading import file_content, file_name, progress_bar
from shared.documents.formats import ENDINGS, FORMATS, checked_name
from shared.errors import Invalid


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option(
    "--course",
    "-c",
    "course_id",
    envvar="NEXTQ_COURSE",
    default="",
    help="Made if need be. Not needed if there is only one.",
)
@click.option("--name", default="", help="What to call the text, if not by its file's name. For one file.")
@click.option(
    "--format", "file_format", type=click.Choice(FORMATS), help="If the name's ending does not tell."
)
@click.option("--dry-run", is_flag=True, help="Only report what each file holds.")
@json_option
def add(
    files: tuple[Path, ...], course_id: str, name: str, file_format: str | None, dry_run: bool, as_json: bool
) -> None:
    """Add course text: plain text, Markdown, HTML, PDF or Word files, or folders of them.

    A text replaces any that has its name. A file that cannot be read is reported, and the rest are added.
    """
    named, client, refused = named_files(files, name), connect(), 0
    course_id = course_id if dry_run else chosen_course(client, course_id)
    for text_name, path in named:
        first = pb.AddTextRequest(
            course_id=course_id, name=text_name, format=file_format or "", dry_run=dry_run
        )
        try:
            change = send_text(client, first, file_content(path))
        except (Invalid, grpc.RpcError) as error:
            if isinstance(error, grpc.RpcError) and error.code() is not grpc.StatusCode.INVALID_ARGUMENT:
                raise
            reason = error.details() if isinstance(error, grpc.RpcError) else error
            click.echo(f"Error: {click.format_filename(path)}: {reason}", err=True)
            refused += 1
        else:
            (print_json if as_json else _print_change)(change)
    if refused:
        sys.exit(BAD_INPUT)


def send_text(client: Client, first: pb.AddTextRequest, data: bytes) -> pb.TextChange:
    """Add one text, with a progress bar. A missing course is made once the file proves readable."""
    first.request_id, first.create_course, change = new_request_id(), True, pb.TextChange()
    with progress_bar("Reading") as show:
        for reply in client.add_text(first, data):
            if (step := reply.WhichOneof("update")) == "result":
                change = reply.result
            elif step and (count := getattr(reply, step)).total:
                show(description=step.title(), completed=count.done, total=count.total)
    return change


def named_files(files: tuple[Path, ...], name: str) -> list[tuple[str, Path]]:
    """Each file with its text's name: its own, or its path inside the folder that was given."""
    named = [pair for path in files for pair in (_in_folder(path) if path.is_dir() else [(path.name, path)])]
    if name and len(named) > 1:
        raise Invalid("--name is for one file at a time.")
    if not name and Path("-") in files:
        raise Invalid("Give the text on standard input a --name, such as notes.md.")
    named = [(checked_name(name or file_name(own)), path) for own, path in dict.fromkeys(named)]
    if repeated := [each for each, count in Counter(each for each, _ in named).items() if count > 1]:
        raise Invalid(
            f"Two files are called {repeated[0]}, and one would replace the other. "
            "Give the folder that holds both, or add each with its own --name. Nothing was added."
        )
    return named


def _in_folder(folder: Path) -> list[tuple[str, Path]]:
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in ENDINGS and path.is_file())
    # Word keeps a lock file called ~$name.docx beside a document that is open.
    shown = [
        p for p in paths if not any(part.startswith((".", "~$")) for part in p.relative_to(folder).parts)
    ]
    if not shown:
        raise Invalid(f"{click.format_filename(folder)} holds no .txt, .md, .html, .pdf or .docx file.")
    return [(path.relative_to(folder).as_posix(), path) for path in sorted(shown)]


def _print_change(change: pb.TextChange) -> None:
    text = change.text
    outcome = pb.TextOutcome.Name(change.outcome).rpartition("_")[2].title() if change.outcome else "Read"
    pages = f" from {counted(text.page_count, 'page')}" if text.page_count else ""
    console.print(f"{outcome} {text.name}: {counted(text.passage_count, 'passage')}{pages}.")
    if not change.outcome and text.topics:
        console.print(f"  Topics: {'; '.join(text.topics)}", style="dim")
    if unread := text.unreadable_pages:
        console.print(
            f"  No readable text on {'page' if len(unread) == 1 else 'pages'} {_ranges(list(unread))}. "
            "A scan needs OCR first.",
            style="yellow",
        )


def _ranges(pages: list[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


@click.group()
def text() -> None:
    """List, show and delete a course's texts."""


@text.command("list")
@course_option
@json_option
def list_texts(course_id: str, as_json: bool) -> None:
    """List the texts, in the order in which they were added."""
    client = connect()
    request = pb.ListTextsRequest(course_id=chosen_course(client, course_id))
    texts = [item for page in paged(client.texts.ListTexts, request) for item in page.texts]
    if as_json:
        for item in texts:
            print_json(item)
    elif texts:
        rows = [
            (t.name, t.format, t.passage_count, t.page_count or "", _ranges(list(t.unreadable_pages)))
            for t in texts
        ]
        print_table(["Name", "Format", "Passages", "Pages", "Unreadable"], rows)
    else:
        console.print("The course has no texts yet. `nextq add FILE` adds one.")


@text.command()
@click.argument("name")
@course_option
@json_option
def show(name: str, course_id: str, as_json: bool) -> None:
    """Print a text's passages, to check how the file was read."""
    client = connect()
    request = pb.ListPassagesRequest(course_id=chosen_course(client, course_id), name=name, page_size=500)
    for passage in (
        passage for page in paged(client.texts.ListPassages, request) for passage in page.passages
    ):
        if as_json:
            print_json(passage)
            continue
        kind = pb.PassageKind.Name(passage.kind).rpartition("_")[2].lower()
        labels = dict.fromkeys(filter(None, (passage.topic, passage.place)))
        console.print(f"{passage.number}. {', '.join(labels)} ({kind})", style="bold")
        click.echo(f"{passage.text}\n")


@text.command()
@click.argument("names", nargs=-1, required=True)
@course_option
def delete(names: tuple[str, ...], course_id: str) -> None:
    """Delete texts by name. Questions that were written from them stay."""
    client = connect()
    course_id = chosen_course(client, course_id)
    for name in names:
        client.texts.DeleteText(pb.DeleteTextRequest(course_id=course_id, name=name))
        console.print(f"Deleted {name}.")
