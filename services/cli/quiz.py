"""`nextq quiz`."""

import getpass
import sys
from contextlib import suppress
from datetime import UTC
from string import ascii_uppercase

import click
import grpc

from nextq import Quiz
from nextq.v1 import grade_pb2, question_pb2, quiz_pb2
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console
from shared.errors import Invalid

_VERDICTS = {
    grade_pb2.VERDICT_RIGHT: ("Right.", "green"),
    grade_pb2.VERDICT_PARTLY_RIGHT: ("Partly right.", "yellow"),
    grade_pb2.VERDICT_WRONG: ("Not right.", "red"),
    grade_pb2.VERDICT_UNRELATED: ("That does not answer it.", "red"),
}
STRATEGIES = {"deeper": question_pb2.STRATEGY_DEEPER, "change-topic": question_pb2.STRATEGY_CHANGE_TOPIC}


@click.command()
@course_option
@click.option("--learner", "-l", default="", help="Who is answering. Your user name, unless given.")
@click.option(
    "--token", envvar="NEXTQ_TOKEN", default="", help="A learner token, in place of the teacher key."
)
@click.option("--topic", "topics", multiple=True, help="Stay within this topic. May be repeated.")
@click.option("--strategy", type=click.Choice(list(STRATEGIES)), help="In place of the course's.")
@click.option("--retake", is_flag=True, help="Start another attempt, if the last one is finished.")
def quiz(
    course_id: str, learner: str, token: str, topics: tuple[str, ...], strategy: str | None, retake: bool
) -> None:
    """Take a quiz, or carry on with one. Answers may be piped in, one a line."""
    client = connect(token)
    if not token:
        course_id, learner = chosen_course(client, course_id), learner or getpass.getuser()
    session = Quiz(
        client,
        course_id,
        learner,
        quiz_pb2.Steering(
            topics=topics, strategy=STRATEGIES.get(strategy or "", question_pb2.STRATEGY_UNSPECIFIED)
        ),
    )
    if retake:
        session.retake()
    converse(session)


def converse(session: Quiz) -> None:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Gives input() line editing, which Hangul needs to be erased whole.
    console.print("Answer in your own words. Type /pass to pass, or /quit to stop.", style="dim")
    _show_step(session.step)
    while session.question and (line := _read_line()) != "/quit":
        try:
            if line == "/pass":
                session.pass_question()
            elif _is_label_and_other_option(line, session.question):
                console.print(
                    f"{line} is both a label and an option. Type a label with its bracket, such as A)."
                )
                continue
            else:
                _show_result(session.answer(line))
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.FAILED_PRECONDITION):
                raise
            console.print(error.details(), style="red")
            if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                continue
            session.refresh()
        _show_step(session.step)
    console.print(f"\n{summary(session.step.progress)}")


def summary(progress: quiz_pb2.Progress) -> str:
    return (
        f"{progress.right} right, {progress.partly_right} partly right, {progress.wrong} wrong, "
        f"{progress.passed} passed, {progress.skipped} skipped. Mark: {progress.mark:.0%}."
    )


def _is_label_and_other_option(line: str, question: quiz_pb2.Prompt) -> bool:
    return (
        line in question.choices
        and dict(zip(ascii_uppercase, question.choices, strict=False)).get(line, line) != line
    )


def _read_line() -> str:
    try:
        while not (line := input("> " if sys.stdin.isatty() else "").encode().decode().strip()):
            pass
    except (EOFError, KeyboardInterrupt):
        return "/quit"
    except UnicodeError:
        raise Invalid("The answers are not UTF-8 text.") from None
    if not sys.stdin.isatty():
        console.print(f"> {line}")
    return line


def _show_result(result: quiz_pb2.Answered) -> None:
    words, colour = _VERDICTS[result.grade.verdict]
    console.print(words, style=f"bold {colour}")
    if result.assisted:
        console.print("You had just been told this, so it earns no credit.")
    console.print(
        "The question will come back." if result.will_return else f"Reference: {result.reference}",
        style="dim",
    )


def _show_step(step: quiz_pb2.Step) -> None:
    for skipped in step.skipped:
        console.print(f"\nSkipped: {skipped.text}", style="cyan")
        console.print(f'  You said: "{skipped.evidence}"', style="dim")
    if step.HasField("finished"):
        console.print("\nThe quiz is finished.", style="bold")
        if step.finished.HasField("next_review"):
            console.print(
                f"The next review is due on {step.finished.next_review.ToDatetime(UTC).astimezone():%d %b at %H:%M}."
            )
        return
    question = step.question
    console.print(f"\n{f'[{question.topic}] ' if question.topic else ''}{question.explanation}", style="dim")
    console.print(f"{question.turn}. {question.text}", style="bold")
    for letter, choice in zip(ascii_uppercase, question.choices, strict=False):
        console.print(f"   {letter}) {choice}")
