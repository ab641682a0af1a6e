"""`nextq review` and `nextq taught`."""

import click
import grpc

from nextq import Client
from nextq.v1 import grade_pb2
from nextq.v1 import review_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.drafts import review as review_drafts
from services.cli.main import plain_message
from services.cli.output import console, counted, json_option, status_console
from services.cli.review_items import QUESTIONS, all_items, print_items, show_item

_VERDICTS = {"r": grade_pb2.VERDICT_RIGHT, "p": grade_pb2.VERDICT_PARTLY_RIGHT, "w": grade_pb2.VERDICT_WRONG}
_REFUSED = (
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.ABORTED,
)
_FOR_QUESTION = {"a": "answer", "b": "answer, and add to the bank"}
_FOR_VERDICT = {"r": "right, and accept it from now on", "p": "partly right", "w": "wrong"}
_FOR_ANY = {"d": "dismiss", "s": "skip", "q": "quit"}


@click.command()
@course_option
@click.option("--list", "only_list", is_flag=True, help="Print the queue, and change nothing.")
@json_option
@click.pass_context
def review(context: click.Context, course_id: str, only_list: bool, as_json: bool) -> None:
    """Answer what nextq could not, the most useful first, and then go through the draft questions."""
    client = connect()
    course_id = chosen_course(client, course_id)
    if only_list or as_json:
        return print_items(all_items(client, course_id, pb.ITEM_STATE_OPEN), as_json, "The queue is empty.")
    _top_up(client, course_id)
    skipped: set[str] = set()
    # Listed afresh each time, since a reply changes what is most useful next.
    while items := [i for i in all_items(client, course_id, pb.ITEM_STATE_OPEN) if i.id not in skipped]:
        console.print(f"\n{counted(len(items), 'item')} to go.", style="dim")
        if (choice := _work_on(client, course_id, items[0])) == "q":
            return None
        if choice == "s":
            skipped.add(items[0].id)
    console.print(f"\nThe queue is {'done' if skipped else 'empty'}.")
    context.invoke(review_drafts, course_id=course_id)
    return None


def _top_up(client: Client, course_id: str) -> None:
    try:
        with status_console.status("Looking for questions that nextq could not answer"):
            client.reviews.ProposeRewrites(pb.ProposeRewritesRequest(course_id=course_id))
    except grpc.RpcError as error:
        if error.code() in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.UNAUTHENTICATED):
            raise
        status_console.print(f"No rule-made questions were added. {plain_message(error)}", style="yellow")


def _work_on(client: Client, course_id: str, item: pb.ReviewItem) -> str:
    show_item(item)
    offer = {"u": "use that answer"} if item.suggestion.item_id else {}
    choices = offer | (_FOR_QUESTION if item.kind in QUESTIONS else _FOR_VERDICT) | _FOR_ANY
    console.print("  ".join(f"[{key}] {meaning}" for key, meaning in choices.items()), style="cyan")
    choice: str = click.prompt("Choose", type=click.Choice(choices, case_sensitive=False), show_choices=False)
    try:
        if choice not in "sq":
            _decide(client, course_id, item, choice)
            console.print(f"Saved. `nextq taught withdraw {item.id}` undoes it.", style="green")
    except grpc.RpcError as error:
        if error.code() not in _REFUSED:
            raise
        console.print(error.details(), style="red")
    return choice


def _decide(client: Client, course_id: str, item: pb.ReviewItem, choice: str) -> None:
    reviews = client.reviews
    if choice == "u":
        same_as = item.suggestion.item_id
        reviews.TeachAnswer(pb.TeachAnswerRequest(course_id=course_id, item_id=item.id, same_as=same_as))
    elif choice in _FOR_QUESTION:
        reviews.TeachAnswer(_lesson(course_id, item, add_to_bank=choice == "b"))
    elif choice in _VERDICTS:
        reviews.RuleOnAnswer(
            pb.RuleOnAnswerRequest(course_id=course_id, item_id=item.id, verdict=_VERDICTS[choice])
        )
    else:
        reviews.DismissItem(pb.DismissItemRequest(course_id=course_id, item_id=item.id))


def _lesson(course_id: str, item: pb.ReviewItem, *, add_to_bank: bool) -> pb.TeachAnswerRequest:
    lesson = pb.TeachAnswerRequest(course_id=course_id, item_id=item.id, add_to_bank=add_to_bank)
    # A follow-up was filled in by rule, and may need better words.
    if add_to_bank or not item.question or any(voice.comment for voice in item.voices):
        wording = _typed("Question", item.question or None)
        lesson.question = "" if wording == item.question else wording
    # The guess is no default: a stray Enter must not teach the class what nextq doubted.
    lesson.answer = _typed("Answer", item.answer or None)
    if add_to_bank:
        lesson.topic = _typed("Topic", "")
    return lesson


def _typed(prompt: str, default: str | None) -> str:
    return str(click.prompt(prompt, default, show_default=bool(default))).encode(errors="replace").decode()


@click.group()
def taught() -> None:
    """List, add, edit and withdraw the replies that a teacher has given."""


@taught.command("list")
@course_option
@click.option("--dismissed", is_flag=True, help="List what was dismissed instead.")
@json_option
def list_replies(course_id: str, dismissed: bool, as_json: bool) -> None:
    """List answers and rulings, the latest first."""
    client, state = connect(), pb.ITEM_STATE_DISMISSED if dismissed else pb.ITEM_STATE_REPLIED
    print_items(all_items(client, chosen_course(client, course_id), state), as_json, "There are none.")


@taught.command()
@click.argument("question")
@click.argument("answer")
@course_option
@click.option("--bank", is_flag=True, help="Also make it a question of the bank.")
@click.option("--topic", default="", help="Its topic in the bank.")
def add(question: str, answer: str, course_id: str, bank: bool, topic: str) -> None:
    """Teach an answer before anyone asks."""
    _teach(course_id, pb.TeachAnswerRequest(question=question, answer=answer, add_to_bank=bank, topic=topic))


@taught.command()
@click.argument("item_id")
@click.argument("answer")
@course_option
@click.option("--question", default="", help="A new wording of the question.")
@click.option("--bank", is_flag=True, help="Also make it a question of the bank.")
def edit(item_id: str, answer: str, course_id: str, question: str, bank: bool) -> None:
    """Give or replace the answer to a question of the queue."""
    _teach(
        course_id, pb.TeachAnswerRequest(item_id=item_id, question=question, answer=answer, add_to_bank=bank)
    )


def _teach(course_id: str, lesson: pb.TeachAnswerRequest) -> None:
    client = connect()
    lesson.course_id = chosen_course(client, course_id)
    show_item(client.reviews.TeachAnswer(lesson).item)


@taught.command()
@click.argument("item_id")
@course_option
def withdraw(item_id: str, course_id: str) -> None:
    """Undo a reply or a dismissal, and all that came of it."""
    client = connect()
    client.reviews.WithdrawReply(
        pb.WithdrawReplyRequest(course_id=chosen_course(client, course_id), item_id=item_id)
    )
    console.print("Withdrawn. It is back in the queue.")
