"""`nextq question`."""

import click

from nextq import paged
from nextq.v1 import bank_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, counted, json_option, print_json, print_table


@click.group()
def question() -> None:
    """List, search and delete a course's questions."""


@question.command("list")
@course_option
@json_option
def list_questions(course_id: str, as_json: bool) -> None:
    """List the bank, in order."""
    client = connect()
    request = pb.ListQuestionsRequest(course_id=chosen_course(client, course_id), page_size=1000)
    for page in paged(client.banks.ListQuestions, request):
        for item in page.questions:
            if as_json:
                print_json(item)
            else:
                click.echo("\t".join([item.id, item.topic, " ".join(item.text.split())]))


@question.command()
@click.argument("text")
@course_option
def search(text: str, course_id: str) -> None:
    """Find the questions that a text answers."""
    client = connect()
    course_id = chosen_course(client, course_id)
    rows = []
    for match in client.banks.SearchQuestions(
        pb.SearchQuestionsRequest(course_id=course_id, text=text)
    ).matches:
        found = client.banks.GetQuestion(
            pb.GetQuestionRequest(course_id=course_id, question_id=match.question_id)
        )
        rows.append((match.question_id, f"{match.score:.2f}", found.question.text))
    print_table(["Id", "Score", "Question"], rows)


@question.command()
@course_option
def duplicates(course_id: str) -> None:
    """List the groups of ids that ask one thing, a group a line."""
    client = connect()
    request = pb.ListDuplicatesRequest(course_id=chosen_course(client, course_id), page_size=1000)
    for page in paged(client.banks.ListDuplicates, request):
        for group in page.groups:
            click.echo("\t".join(group.question_ids))


@question.command("never-skip")
@click.argument("question_id")
@click.option("--off", is_flag=True, help="Let it be skipped again.")
@course_option
def never_skip(question_id: str, off: bool, course_id: str) -> None:
    """Always ask a question, even of a learner who has answered it in passing."""
    client = connect()
    course_id = chosen_course(client, course_id)
    client.banks.SetNeverSkip(
        pb.SetNeverSkipRequest(course_id=course_id, question_id=question_id, never_skip=not off)
    )
    console.print(f"{question_id} {'may be skipped' if off else 'will never be skipped'}.")


@question.command()
@click.argument("question_ids", nargs=-1, required=True)
@course_option
def delete(question_ids: tuple[str, ...], course_id: str) -> None:
    """Delete questions by id."""
    client = connect()
    request = pb.DeleteQuestionsRequest(course_id=chosen_course(client, course_id), question_ids=question_ids)
    console.print(
        f"Deleted {counted(client.banks.DeleteQuestions(iter([request])).change.deleted, 'question')}."
    )
