"""`nextq dispute` and `nextq replies`: the learner's side of the teacher's queue."""

import click

from nextq.v1 import review_pb2 as pb
from nextq.v1.grade_pb2 import Verdict
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, enum_word, json_option, print_json, status_console

_learner_option = click.option(
    "--learner", "-l", default="", help="The learner's id. Not needed with a token."
)
_token_option = click.option(
    "--token", envvar="NEXTQ_TOKEN", default="", help="A learner token, in place of the teacher key."
)


@click.command()
@click.argument("turn", type=click.IntRange(1, 2**31 - 1))
@click.argument("comment", nargs=-1)
@course_option
@_learner_option
@_token_option
def dispute(turn: int, comment: tuple[str, ...], course_id: str, learner: str, token: str) -> None:
    """Ask the teacher to look again at a verdict. TURN is the number that its question was shown with."""
    client = connect(token)
    request = pb.DisputeVerdictRequest(
        course_id=course_id if token else chosen_course(client, course_id),
        learner_id=learner,
        turn=turn,
        comment=" ".join(comment).encode(errors="replace").decode(),
    )
    _show(client.referrals.DisputeVerdict(request).referral)


@click.command()
@course_option
@_learner_option
@_token_option
@json_option
def replies(course_id: str, learner: str, token: str, as_json: bool) -> None:
    """Collect the teacher's replies to a learner's questions and disputes."""
    client = connect(token)
    course_id = course_id if token else chosen_course(client, course_id)
    request = pb.CollectRepliesRequest(course_id=course_id, learner_id=learner)
    referrals = client.referrals.CollectReplies(request).referrals
    for referral in referrals:
        (print_json if as_json else _show)(referral)
    if not referrals:
        status_console.print("Nothing has been passed on to the teacher.")


def _show(referral: pb.Referral) -> None:
    turn = f"Turn {referral.turn}: " if referral.turn else ""
    console.print(f"{turn}{referral.question}{'  (new)' if referral.fresh else ''}", style="bold")
    if referral.state == pb.ITEM_STATE_OPEN:
        console.print("  Waiting for the teacher.", style="dim")
    elif referral.state == pb.ITEM_STATE_DISMISSED:
        console.print("  The teacher closed this without a reply.", style="dim")
    else:
        console.print(f"  The teacher: {referral.answer or enum_word(Verdict.Name(referral.ruling))}")
