"""`nextq import` and `nextq export`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from nextq import Client
from nextq.client import new_request_id
from nextq.v1 import bank_pb2
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, counted, json_option, print_json
from services.cli.uploading import file_content, file_name, progress_bar
from shared.banks.reading import ImportOptions, ImportReport, read_bank
from shared.errors import Invalid
from shared.rpc.translate import from_message

_SKIPS_SHOWN = 50


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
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
def import_bank(file: Path, course_id: str | None, dry_run: bool, as_json: bool, **options: str) -> None:
    """Add a file's questions to a course, all or none. FILE may be - for standard input."""
    name, data = "" if file == Path("-") else file_name(file.name), file_content(file)
    summary: dict[str, object] = {}

    def tell(report: ImportReport) -> None:
        summary.update(msgspec.structs.asdict(report))
        if not as_json:
            _print_report(report, dry_run)

    if dry_run:
        tell(read_bank(name, data, ImportOptions(**options)).report())
    elif course_id := course_id or Path(name).stem:
        change = send_bank(connect(), course_id, name, data, bank_pb2.ImportOptions(**options), tell)
        counts = {kind: getattr(change, kind) for kind in ("added", "updated", "unchanged")}
        summary.update(course=course_id, **counts)
        if not as_json:
            console.print(f"Course {course_id}: {', '.join(f'{n:,} {kind}' for kind, n in counts.items())}.")
    else:
        raise Invalid("Name the course with --course.")
    if as_json:
        print_json(msgspec.to_builtins(summary))


def send_bank(
    client: Client,
    course_id: str,
    name: str,
    data: bytes,
    options: bank_pb2.ImportOptions,
    tell: Callable[[ImportReport], None] = lambda report: None,
) -> bank_pb2.BankChange:
    """Import a file, with a progress bar. A missing course is made."""
    first = bank_pb2.ImportBankRequest(
        course_id=course_id, request_id=new_request_id(), file_name=name, options=options, create_course=True
    )
    replies, change = client.import_bank(first, data), bank_pb2.BankChange()
    tell(from_message(next(replies).report, ImportReport))
    with progress_bar("Loading models") as show:
        for reply in replies:
            if reply.HasField("change"):
                change = reply.change
            elif reply.progress.total:
                show(description="Indexing", completed=reply.progress.done, total=reply.progress.total)
    return change


def _print_report(report: ImportReport, preview: bool) -> None:
    console.print(
        f"Found {counted(report.found, 'question')} ({report.format}): "
        f"{report.usable:,} usable, {report.skipped_count:,} skipped."
    )
    for kind, items, style in (("Skipped", report.skipped, "yellow"), ("Ignored", report.ignored, "dim")):
        for item in items[:_SKIPS_SHOWN]:
            console.print(f"  {kind} {item.place}: {item.reason}", style=style)
        if len(items) > _SKIPS_SHOWN:
            console.print("  ... --dry-run --json lists them all.", style=style)
    for question in report.preview if preview else ():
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
