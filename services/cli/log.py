"""`nextq log` and `nextq overrule`."""

from datetime import UTC

import click

from nextq import paged
from nextq.client import new_request_id
from nextq.v1 import grade_pb2, quiz_pb2
from nextq.v1 import learner_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, enum_word, json_option, print_json
from services.cli.quiz import summary

VERDICTS = {enum_word(name).replace(" ", "-"): value for name, value in grade_pb2.Verdict.items() if value}


@click.command()
@click.argument("learner_id")
@course_option
@json_option
def log(learner_id: str, course_id: str, as_json: bool) -> None:
    """Show everything that a learner was asked, said and was spared."""
    client = connect()
    request = pb.ListLogRequest(
        course_id=chosen_course(client, course_id), learner_id=learner_id, page_size=1000
    )
    for page in paged(client.learners.ListLog, request):
        for entry in page.entries:
            if as_json:
                print_json(entry)
            else:
                click.echo(
                    f"{entry.time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}  {' '.join(_described(entry).split())}"
                )


@click.command()
@click.argument("learner_id")
@course_option
@click.option(
    "--turn", type=click.IntRange(1, 2**31 - 1), help="The turn whose verdict to replace, from `nextq log`."
)
@click.option("--verdict", type=click.Choice(list(VERDICTS)))
@click.option("--skip", "question_id", help="The id of a skipped question, to have it asked after all.")
def overrule(
    learner_id: str, course_id: str, turn: int | None, verdict: str | None, question_id: str | None
) -> None:
    """Replace a verdict, or undo a skip."""
    if bool(question_id) == bool(turn) or bool(turn) != bool(verdict):
        raise click.UsageError("Give --turn with --verdict, or give --skip.")
    client = connect()
    who = {"course_id": chosen_course(client, course_id), "learner_id": learner_id}
    if turn and verdict:
        ruling = pb.OverruleVerdictRequest(
            request_id=new_request_id(), turn=turn, verdict=VERDICTS[verdict], **who
        )
        console.print(summary(client.learners.OverruleVerdict(ruling).progress))
    else:
        console.print(
            summary(
                client.learners.OverruleSkip(
                    pb.OverruleSkipRequest(question_id=question_id or "", **who)
                ).progress
            )
        )


def _described(entry: pb.LogEntry) -> str:
    match kind := entry.WhichOneof("event"):
        case "asked":
            asked = entry.asked
            return (
                f"turn {asked.turn}, asked {asked.question.id} "
                f"({enum_word(quiz_pb2.Reason.Name(asked.reason))}): {asked.question.text}"
            )
        case "answered":
            answered = entry.answered
            assisted = ", but assisted" if answered.assisted else ""
            return (
                f"turn {answered.turn}, {enum_word(grade_pb2.Verdict.Name(answered.grade.verdict))}"
                f"{assisted}: {answered.answer}"
            )
        case "skipped":
            skipped = entry.skipped
            return (
                f"skipped {skipped.question_id}: {skipped.text} "
                f'In turn {skipped.evidence_turn}: "{skipped.evidence}"'
            )
        case "passed" | "withdrawn":
            return f"turn {getattr(entry, kind).turn}, {kind}"
        case "verdict_overruled":
            ruling = entry.verdict_overruled
            return f"turn {ruling.turn}, the teacher ruled it {enum_word(grade_pb2.Verdict.Name(ruling.verdict))}"
        case "skip_overruled":
            return f"the teacher undid the skip of {entry.skip_overruled.question_id}"
        case "consulted":
            return f"asked nextq: {entry.consulted.question} Reply: {entry.consulted.reply or '(none)'}"
    return kind or ""
