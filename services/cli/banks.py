"""`nextq import` and `nextq export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import click
import msgspec
from rich.progress import Progress

from nextq import Client
from nextq.client import new_request_id
from nextq.v1 import bank_pb2
from services.cli.connection import chosen_course, connect, course_option
from services.cli.courses import ensure_course
from services.cli.output import console, counted, json_option, print_json, status_console
from shared.banks.reading import BankFile, ImportOptions, read_bank
from shared.errors import Invalid
from shared.limits import MAX_UPLOAD_BYTES

_SKIPS_SHOWN = 50


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--course",
    "-c",
    "course_id",
    envvar="NEXTQ_COURSE",
    help="Made if need be. The file's name, unless given.",
)
@click.option("--dry-run", is_flag=True, help="Only report what the file holds. Needs no server.")
@click.option("--format", default="", help="The format, if the file's ending does not tell.")
@click.option("--topic", default="", help="The topic of questions that have none.")
@click.option("--question-column", default="", help="A header name, or a number from 1.")
@click.option("--answer-column", default="", help="The same, for answers.")
@click.option("--topic-column", default="", help="The same, for topics.")
@click.option("--id-column", default="", help="The same, for ids.")
@click.option("--separator", default="", help="What parts a question from its answer in plain text.")
@json_option
def import_bank(file: IO[bytes], course_id: str | None, dry_run: bool, as_json: bool, **options: str) -> None:
    """Add a file's questions to a course, all or none. FILE may be - for standard input."""
    name = "" if file.name == "<stdin>" else Path(file.name).name
    data = file.read(MAX_UPLOAD_BYTES + 1)
    # Reading it here first means that a broken file leaves no empty course behind.
    bank = read_bank(name, data, ImportOptions(**options))
    report = {
        "format": bank.format,
        "found": bank.found,
        "usable": len(bank.questions),
        "skipped": bank.skipped,
        "ignored": bank.ignored,
    }
    if not as_json:
        _print_report(bank, dry_run)
    if not dry_run:
        if not bank.questions:
            raise Invalid("The file has no usable questions, so nothing was imported.")
        if not (course_id := course_id or Path(name).stem):
            raise Invalid("Name the course with --course.")
        change = send_bank(connect(), course_id, name, data, bank_pb2.ImportOptions(**options))
        report |= {
            "course": course_id,
            "added": change.added,
            "updated": change.updated,
            "unchanged": change.unchanged,
        }
        if not as_json:
            console.print(
                f"Course {course_id}: {change.added:,} added, "
                f"{change.updated:,} updated, {change.unchanged:,} unchanged."
            )
    if as_json:
        print_json(msgspec.to_builtins(report))


def send_bank(
    client: Client, course_id: str, name: str, data: bytes, options: bank_pb2.ImportOptions
) -> bank_pb2.BankChange:
    ensure_course(client, course_id)
    first = bank_pb2.ImportBankRequest(
        course_id=course_id, request_id=new_request_id(), file_name=name, options=options
    )
    change = bank_pb2.BankChange()
    with Progress(console=status_console, transient=True, disable=not status_console.is_terminal) as progress:
        bar = progress.add_task("Loading models", total=None)
        for reply in client.import_bank(first, data):
            if reply.HasField("change"):
                change = reply.change
            elif reply.progress.total:
                progress.update(
                    bar, description="Indexing", completed=reply.progress.done, total=reply.progress.total
                )
    return change


def _print_report(bank: BankFile, preview: bool) -> None:
    console.print(
        f"Found {counted(bank.found, 'question')} ({bank.format}): "
        f"{len(bank.questions):,} usable, {len(bank.skipped):,} skipped."
    )
    for kind, items, style in (("Skipped", bank.skipped, "yellow"), ("Ignored", bank.ignored, "dim")):
        for item in items[:_SKIPS_SHOWN]:
            console.print(f"  {kind} {item.place}: {item.reason}", style=style)
        if len(items) > _SKIPS_SHOWN:
            console.print("  ... --json lists them all.", style=style)
    for question in bank.questions[:3] if preview else ():
        console.print(f"\nQ: {question.text}\nA: {' | '.join(question.references)}", style="dim")


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@course_option
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "gift", "jsonl"]),
    help="FILE's ending, unless given.",
)
def export_bank(file: Path, course_id: str, file_format: str | None) -> None:
    """Write a course's bank to a file that imports again unchanged."""
    client = connect()
    request = bank_pb2.ExportBankRequest(
        course_id=chosen_course(client, course_id), format=file_format or file.suffix[1:].lower()
    )
    write_whole(file, [reply.data for reply in client.banks.ExportBank(request)])


def write_whole(file: Path, pieces: Sequence[bytes]) -> None:
    """Replace the file only once all of it has arrived."""
    output: Any
    with click.open_file(file, "wb", atomic=True) as output:
        output.write(b"".join(pieces))
