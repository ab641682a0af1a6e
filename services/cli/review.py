"""`nextq review` and `nextq taught`."""

import click
import grpc

from nextq import Client, paged
from nextq.v1 import grade_pb2
from nextq.v1 import review_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.drafts import review as review_drafts
from services.cli.main import plain_message
from services.cli.output import console, counted, enum_word, json_option, print_json, status_console

_VERDICTS = {"r": grade_pb2.VERDICT_RIGHT, "p": grade_pb2.VERDICT_PARTLY_RIGHT, "w": grade_pb2.VERDICT_WRONG}
_QUESTIONS = (pb.ITEM_KIND_QUESTION, pb.ITEM_KIND_REWRITE)
_REFUSED = (
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.ABORTED,
)
_WORDINGS_SHOWN = 4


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
        return _print_items(_items(client, course_id, pb.ITEM_STATE_OPEN), as_json, "The queue is empty.")
    _top_up(client, course_id)
    skipped: set[str] = set()
    # Listed afresh each time, since a reply changes what is most useful next.
    while items := [i for i in _items(client, course_id, pb.ITEM_STATE_OPEN) if i.id not in skipped]:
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
    _show(item)
    if item.kind in _QUESTIONS:
        prompt, keys = "Answer, answer and add to the Bank, Dismiss, Skip or Quit", "abdsq"
        if item.suggestion.item_id:
            prompt, keys = f"Use that answer, {prompt}", f"u{keys}"
    else:
        prompt, keys = "Right (and a new reference), Partly right, Wrong, Dismiss, Skip or Quit", "rpwdsq"
    choice: str = click.prompt(prompt, type=click.Choice(list(keys), case_sensitive=False))
    try:
        if choice in "ab":
            client.reviews.TeachAnswer(_lesson(course_id, item, add_to_bank=choice == "b"))
        elif choice == "u":
            same_as = item.suggestion.item_id
            client.reviews.TeachAnswer(
                pb.TeachAnswerRequest(course_id=course_id, item_id=item.id, same_as=same_as)
            )
        elif choice in _VERDICTS:
            ruling = pb.RuleOnAnswerRequest(course_id=course_id, item_id=item.id, verdict=_VERDICTS[choice])
            client.reviews.RuleOnAnswer(ruling)
        elif choice == "d":
            client.reviews.DismissItem(pb.DismissItemRequest(course_id=course_id, item_id=item.id))
    except grpc.RpcError as error:
        if error.code() not in _REFUSED:
            raise
        console.print(error.details(), style="red")
    return choice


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


def _show(item: pb.ReviewItem) -> None:
    console.print(item.question or "(Its wording was deleted with the learner who asked it.)", style="bold")
    lines = _about_question(item) if item.kind in _QUESTIONS else _about_verdict(item)
    for label, text in lines:
        if text:
            console.print(f"  {label}: {text}")
    learners = len({voice.learner_id for voice in item.voices})
    kind = pb.ItemKind.Name(item.kind).removeprefix("ITEM_KIND_").lower()
    console.print(f"  {item.id}, {kind}" + f", {counted(learners, 'learner')}" * bool(learners), style="dim")


def _about_question(item: pb.ReviewItem) -> list[tuple[str, str]]:
    others = dict.fromkeys(text for v in item.voices for text in (v.text, v.comment) if text != item.question)
    return [
        *(("Also asked as", text) for text in list(filter(None, others))[:_WORDINGS_SHOWN]),
        (f"Made by rule {item.rule} from", item.origin),
        ("Answer", item.answer) if item.answer else ("nextq's doubtful guess", item.guess),
        ("Another wording of", item.same_as),
        ("You answered a similar question", item.suggestion.question),
        ("Your answer was", item.suggestion.answer),
    ]


def _about_verdict(item: pb.ReviewItem) -> list[tuple[str, str]]:
    first = item.voices[0]
    assisted = ", but nextq had just told them the answer" * first.assisted
    return [
        ("Reference", item.reference),
        ("Learner's answer", first.text),
        ("Marked", enum_word(grade_pb2.Verdict.Name(first.verdict)) + assisted),
        *((f"{voice.learner_id} says", voice.comment) for voice in item.voices[:_WORDINGS_SHOWN]),
        ("Your ruling", enum_word(grade_pb2.Verdict.Name(item.ruling)) if item.ruling else ""),
    ]


def _items(client: Client, course_id: str, state: "pb.ItemState.ValueType") -> list[pb.ReviewItem]:
    request = pb.ListReviewItemsRequest(course_id=course_id, state=state, page_size=1000)
    return [item for page in paged(client.reviews.ListReviewItems, request) for item in page.items]


def _print_items(items: list[pb.ReviewItem], as_json: bool, if_none: str) -> None:
    for item in items:
        (print_json if as_json else _show)(item)
    if not items:
        status_console.print(if_none)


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
    _print_items(_items(client, chosen_course(client, course_id), state), as_json, "There are none.")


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
    _show(client.reviews.TeachAnswer(lesson).item)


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
