"""The items of a teacher's queue, as the terminal lists and shows them."""

from nextq import Client, paged
from nextq.v1 import grade_pb2
from nextq.v1 import review_pb2 as pb
from services.cli.output import console, counted, enum_word, print_json, status_console

QUESTIONS = (pb.ITEM_KIND_QUESTION, pb.ITEM_KIND_REWRITE)

_WORDINGS_SHOWN = 4


def show_item(item: pb.ReviewItem) -> None:
    console.print(item.question or "(Its wording was deleted with the learner who asked it.)", style="bold")
    lines = _about_question(item) if item.kind in QUESTIONS else _about_verdict(item)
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


def all_items(client: Client, course_id: str, state: "pb.ItemState.ValueType") -> list[pb.ReviewItem]:
    request = pb.ListReviewItemsRequest(course_id=course_id, state=state, page_size=1000)
    return [item for page in paged(client.reviews.ListReviewItems, request) for item in page.items]


def print_items(items: list[pb.ReviewItem], as_json: bool, if_none: str) -> None:
    for item in items:
        (print_json if as_json else show_item)(item)
    if not items:
        status_console.print(if_none)
