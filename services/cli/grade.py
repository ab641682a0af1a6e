"""`nextq grade`."""

import click

from nextq.v1 import grade_pb2, grading_pb2
from services.cli.connection import connect
from services.cli.output import console, enum_word, json_option, print_json


@click.command()
@click.option("--question", "-q", required=True)
@click.option(
    "--reference",
    "-r",
    "references",
    required=True,
    multiple=True,
    help="An accepted answer. May be repeated.",
)
@click.argument("answer")
@json_option
def grade(question: str, references: tuple[str, ...], answer: str, as_json: bool) -> None:
    """Grade one answer, with no course or learner."""
    request = grading_pb2.GradeAnswerRequest(question=question, references=references, answer=answer)
    result = connect().grading.GradeAnswer(request).grade
    if as_json:
        print_json(result)
        return
    verdict = enum_word(grade_pb2.Verdict.Name(result.verdict))
    chance = getattr(result.probabilities, verdict.replace(" ", "_"))
    console.print(
        f"{verdict.capitalize()} ({chance:.0%} sure). A quiz would {'skip' if result.covers else 'still ask'} it."
    )
