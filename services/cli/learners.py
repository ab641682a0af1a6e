"""`nextq learner`."""

from datetime import timedelta

import click

from nextq import paged
from nextq.v1 import learner_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, counted, json_option, print_json, print_table
from services.cli.quiz import summary
from shared.errors import NotFound


@click.group()
def learner() -> None:
    """List and delete learners, and make and revoke their tokens."""


@learner.command("list")
@course_option
@json_option
def list_learners(course_id: str, as_json: bool) -> None:
    """List a course's learners."""
    client = connect()
    request = pb.ListLearnersRequest(course_id=chosen_course(client, course_id))
    learners = [item for page in paged(client.learners.ListLearners, request) for item in page.learners]
    for item in learners if as_json else ():
        print_json(item)
    if not as_json:
        print_table(["Learner", "Progress"], [(item.id, summary(item.progress)) for item in learners])


@learner.command()
@click.argument("learner_id")
@course_option
@click.option("--days", type=click.IntRange(1, 366), default=30, show_default=True)
def token(learner_id: str, course_id: str, days: int) -> None:
    """Print a new token, good for one learner in one course."""
    client = connect()
    request = pb.CreateTokenRequest(course_id=chosen_course(client, course_id), learner_id=learner_id)
    request.lifetime.FromTimedelta(timedelta(days=days))
    click.echo(client.learners.CreateToken(request).token)


@learner.command()
@click.argument("learner_id")
@course_option
def revoke(learner_id: str, course_id: str) -> None:
    """End all of a learner's tokens."""
    client = connect()
    request = pb.RevokeTokensRequest(course_id=chosen_course(client, course_id), learner_id=learner_id)
    console.print(f"Revoked {counted(client.learners.RevokeTokens(request).revoked, 'token')}.")


@learner.command()
@click.argument("learner_id")
@course_option
@click.confirmation_option(prompt="Delete everything that this learner has said in the course?")
def delete(learner_id: str, course_id: str) -> None:
    """Delete a learner's log and tokens."""
    client = connect()
    request = pb.DeleteLearnerRequest(course_id=chosen_course(client, course_id), learner_id=learner_id)
    if not client.learners.DeleteLearner(request).deleted:
        raise NotFound(f"The course has no learner {learner_id!r}.")
    console.print(f"Deleted {learner_id}.")
