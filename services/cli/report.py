"""`nextq report`."""

from collections.abc import Sequence
from pathlib import Path

import click
from rich.table import Table
from rich.text import Text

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
_TOPIC_WIDTH, _OTHER_WIDTH = 14, 36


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
    # A map too wide for the terminal is printed in strips.
    step = max((console.width - _OTHER_WIDTH) // _TOPIC_WIDTH, 1)
    for start in range(0, len(topics) or 1, step):
        table = Table(box=None, pad_edge=False)
        for name in ("Learner", "Mark", *topics[start : start + step]):
            table.add_column(Text(name), overflow="fold")
        for learner in learners:
            table.add_row(Text(learner.id), _mark(learner), *map(_cell, learner.topics[start : start + step]))
        console.print(table, "")
    console.print("A cell is the credit earned, then questions reached. A dot is not reached.", style="dim")
    if topic_count > len(topics):
        console.print(f"These are the first {len(topics)} of {topic_count:,} topics.", style="dim")


def _mark(learner: progress_pb2.LearnerReport) -> str:
    if learner.state == progress_pb2.ATTEMPT_STATE_NOT_STARTED:
        return f"{learner.best_mark:.0%} earlier" if learner.HasField("best_mark") else "not started"
    unfinished = learner.state == progress_pb2.ATTEMPT_STATE_IN_PROGRESS
    return f"{learner.progress.mark:.0%}{' so far' if unfinished else ''}"


def _cell(mastery: progress_pb2.Mastery) -> Text:
    if not mastery.reached:
        return Text("   ·", style="dim")
    return Text(f"{mastery.share:4.0%} {mastery.reached}/{mastery.question_count}", _COLOURS[mastery.level])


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
