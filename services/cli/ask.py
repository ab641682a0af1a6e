"""`nextq ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import click
import grpc

from nextq import Client
from nextq.client import new_request_id
from nextq.v1 import ask_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, json_option, print_json, status_console

# The first question in a language waits while its models are downloaded and built.
_SECONDS = 1800


@click.command()
@click.argument("question", nargs=-1)
@course_option
@click.option("--learner", "-l", default="", help="Ask as this learner, whose log then keeps the exchange.")
@click.option(
    "--token", envvar="NEXTQ_TOKEN", default="", help="A learner token, in place of the teacher key."
)
@click.option("--file", default="", help="Answer only from the text with this name.")
@json_option
def ask(
    question: tuple[str, ...], course_id: str, learner: str, token: str, file: str, as_json: bool
) -> None:
    """Ask about the course text. With no QUESTION, hold a conversation, one question a line."""
    client = connect(token)
    course_id = course_id if token else chosen_course(client, course_id)
    request = pb.AskRequest(course_id=course_id, learner_id=learner, file=file)
    for line in [" ".join(question)] if question else _lines():
        request.question, request.request_id = line.encode(errors="replace").decode(), new_request_id()
        try:
            reply = _asked(client, request)
        except grpc.RpcError as error:
            if question or error.code() is not grpc.StatusCode.INVALID_ARGUMENT:
                raise
            status_console.print(error.details(), style="red")
            continue
        if as_json:
            print_json(reply)
        else:
            show_reply(request.question, reply)
        request.previous.CopyFrom(
            pb.Exchange(understood_as=reply.understood_as, answer=reply.answer, sentence=reply.sentence)
        )


def show_reply(question: str, reply: pb.AskResponse) -> None:
    if reply.understood_as not in ("", " ".join(question.split())):
        console.print(f"Read as: {reply.understood_as}", style="dim")
    if reply.outcome != pb.ASK_OUTCOME_ANSWERED:
        console.print(reply.reply, style="yellow")
        return
    if reply.answer != reply.sentence:
        console.print(reply.answer, style="bold")
    console.print(" ".join(reply.sentence.split()))
    console.print(f"Source: {reply.source}", style="dim")


def _asked(client: Client, request: pb.AskRequest) -> pb.AskResponse:
    with status_console.status("Reading"):
        return client.asking.Ask(request, timeout=_SECONDS)


def _lines() -> Iterator[str]:
    typed = sys.stdin.isatty()
    if typed:
        with suppress(ImportError):
            import readline  # noqa: F401  Gives input() line editing.
        console.print("Ask about the course text. Type /quit to stop.", style="dim")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("> " if typed else "").strip()) != "/quit":
            if line:
                yield line
