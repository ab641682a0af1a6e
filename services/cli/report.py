"""`nextq report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
from rich.cells import cell_len

from nextq import paged
from nextq.v1 import progress_pb2
from nextq.v1 import report_pb2 as pb
from services.cli.banks import write_whole
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, counted, json_option, print_json, print_table

_COLOURS = {
    progress_pb2.MASTERY_LEVEL_KNOWN: "green",
    progress_pb2.MASTERY_LEVEL_PARTLY_KNOWN: "yellow",
    progress_pb2.MASTERY_LEVEL_NOT_KNOWN: "red",
}
_GAP = 2

_Cell = tuple[str, str | None]
"""A text and its colour."""


class _Column(NamedTuple):
    width: int
    lines: list[str]


@click.command()
@course_option
@click.option("--skips", is_flag=True, help="List each skip with its evidence instead.")
@click.option(
    "--marks",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write the marks to this CSV file instead.",
)
@json_option
def report(course_id: str, skips: bool, marks: Path | None, as_json: bool) -> None:
    """Show who knows what, and which questions the class missed most."""
    if marks and (skips or as_json):
        raise click.UsageError("--marks goes with neither --skips nor --json.")
    client = connect()
    course_id, reports = chosen_course(client, course_id), client.reports
    if marks:
        write_whole(
            marks, [part.data for part in reports.ExportMarks(pb.ExportMarksRequest(course_id=course_id))]
        )
    elif skips:
        pages = paged(reports.ListSkips, pb.ListSkipsRequest(course_id=course_id))
        _print_skips([skip for page in pages for skip in page.skips], as_json)
    else:
        whole = pb.ListMasteryResponse()
        for page in paged(reports.ListMastery, pb.ListMasteryRequest(course_id=course_id)):
            whole.ClearField("topics")
            whole.MergeFrom(page)
        whole.ClearField("next_page_token")
        missed = reports.ListMissedQuestions(pb.ListMissedQuestionsRequest(course_id=course_id))
        if as_json:
            print_json(whole)
            print_json(missed)
        else:
            _print_map(whole.learners, whole.topic_count)
            _print_missed(missed.questions)


def _print_map(learners: Sequence[progress_pb2.LearnerReport], topic_count: int) -> None:
    if not learners:
        console.print("The course has no learners yet.")
        return
    topics = [mastery.topic or "No topic" for mastery in learners[0].topics]
    names = _column("Learner", [(learner.id, None) for learner in learners])
    marks = _column("Mark", [(_mark(learner), None) for learner in learners])
    cells = [_column(topic, [_cell(each.topics[n]) for each in learners]) for n, topic in enumerate(topics)]
    # Laid out here, since rich's tables take seconds for a large class. A map too wide is printed in strips.
    for strip in _strips(cells, console.width - names.width - marks.width):
        rows = zip(*(column.lines for column in (names, marks, *strip)), strict=True)
        click.echo(
            "".join(f"{''.join(row).rstrip()}\n" for row in rows), color=False if console.no_color else None
        )
    console.print("A cell is the credit earned, then questions reached. A dot is not reached.", style="dim")
    if topic_count > len(topics):
        console.print(f"These are the first {len(topics)} of {topic_count:,} topics.", style="dim")


def _mark(learner: progress_pb2.LearnerReport) -> str:
    if learner.state == progress_pb2.ATTEMPT_STATE_NOT_STARTED:
        return f"{learner.best_mark:.0%} earlier" if learner.HasField("best_mark") else "not started"
    unfinished = learner.state == progress_pb2.ATTEMPT_STATE_IN_PROGRESS
    return f"{learner.progress.mark:.0%}{' so far' if unfinished else ''}"


def _cell(mastery: progress_pb2.Mastery) -> _Cell:
    if not mastery.reached:
        return "   ·", None
    return f"{mastery.share:4.0%} {mastery.reached}/{mastery.question_count}", _COLOURS[mastery.level]


def _column(title: str, cells: Sequence[_Cell]) -> _Column:
    width = max(cell_len(text) for text, _ in [(title, None), *cells]) + _GAP
    lines = [click.style(title, bold=True) + " " * (width - cell_len(title))]
    lines += [click.style(text, colour) + " " * (width - cell_len(text)) for text, colour in cells]
    return _Column(width, lines)


def _strips(columns: Sequence[_Column], width: int) -> list[list[_Column]]:
    strips: list[list[_Column]] = [[]]
    for column in columns:
        if strips[-1] and sum(each.width for each in strips[-1]) + column.width > width:
            strips.append([])
        strips[-1].append(column)
    return strips


def _print_missed(questions: Sequence[pb.MissedQuestion]) -> None:
    if questions:
        console.print()
        print_table(
            ["Most missed", "Reached", "Wrong", "Partly", "Passed", "Still missed"],
            [(q.text, q.reached, q.wrong, q.partly_right, q.passed, q.still_missed) for q in questions],
        )


def _print_skips(skips: Sequence[pb.LearnerSkip], as_json: bool) -> None:
    for skip in skips:
        if as_json:
            print_json(skip)
            continue
        console.print(f"{skip.learner_id}: {skip.entry.text} ({skip.entry.question_id})", style="bold")
        console.print(f'  Said: "{skip.entry.skipped.evidence}"')
        console.print(f"  When asked: {skip.replied_to}\n", style="dim")
    if not as_json:
        console.print(f"{counted(len(skips), 'skip')}. `nextq overrule` undoes one.")
