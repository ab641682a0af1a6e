"""`nextq draft`."""

from pathlib import Path

import click

from nextq import Client, paged
from nextq.v1 import draft_pb2 as pb
from services.cli.banks import write_whole
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, counted, enum_word, json_option, print_json, status_console
from shared.errors import Invalid

_STATES = {
    "pending": pb.DRAFT_STATE_PENDING,
    "approved": pb.DRAFT_STATE_APPROVED,
    "rejected": pb.DRAFT_STATE_REJECTED,
    "all": pb.DRAFT_STATE_UNSPECIFIED,
}


def print_draft(item: pb.Draft) -> None:
    question, state = item.question, enum_word(pb.DraftState.Name(item.state))
    console.print(question.text, style="bold")
    console.print(f"  {' | '.join(question.references)}")
    console.print(f"  {question.id}, {state}, quality {item.quality:.2f}, {question.source}\n", style="dim")


@click.group()
def draft() -> None:
    """Review, approve, edit, reject and export generated questions."""


def _drafts(client: Client, course_id: str, state: str) -> list[pb.Draft]:
    wanted = _STATES[state]
    request = pb.ListDraftsRequest(course_id=course_id, state=wanted, page_size=1000)
    return [item for page in paged(client.drafts.ListDrafts, request) for item in page.drafts]


@draft.command("list")
@course_option
@click.option("--state", type=click.Choice(_STATES), default="pending", show_default=True)
@json_option
def list_drafts(course_id: str, state: str, as_json: bool) -> None:
    """List drafts, in the order in which they were made."""
    client = connect()
    drafts = _drafts(client, chosen_course(client, course_id), state)
    for item in drafts:
        (print_json if as_json else print_draft)(item)
    if not drafts:
        status_console.print("There are no such drafts. `nextq generate` writes some.")


@draft.command()
@course_option
def review(course_id: str) -> None:
    """Go through the pending drafts one by one. Each decision is saved at once."""
    client = connect()
    course_id = chosen_course(client, course_id)
    drafts = _drafts(client, course_id, "pending")
    for number, item in enumerate(drafts, 1):
        console.print(f"{number} of {len(drafts)}. From: {item.sentence}", style="dim")
        print_draft(item)
        prompt = "Approve, edit and approve, reject, skip or quit"
        choice = click.prompt(prompt, type=click.Choice(list("aersq"), case_sensitive=False))
        if choice == "q":
            return
        if choice == "e":
            client.drafts.UpdateDraft(_reworded(course_id, item))
        if choice in "ae":
            client.drafts.ApproveDrafts(
                pb.ApproveDraftsRequest(course_id=course_id, draft_ids=[item.question.id])
            )
        elif choice == "r":
            client.drafts.RejectDrafts(
                pb.RejectDraftsRequest(course_id=course_id, draft_ids=[item.question.id])
            )
    console.print("That was the last." if drafts else "No drafts are waiting.")


def _reworded(course_id: str, item: pb.Draft) -> pb.UpdateDraftRequest:
    question = item.question
    text, answer = click.prompt("Question", question.text), click.prompt("Answer", question.references[0])
    references = [answer, *question.references[1:]]
    return pb.UpdateDraftRequest(course_id=course_id, draft_id=question.id, text=text, references=references)


@draft.command()
@click.argument("ids", nargs=-1)
@course_option
@click.option("--all", "every", is_flag=True, help="Every pending draft.")
def approve(ids: tuple[str, ...], course_id: str, every: bool) -> None:
    """Put drafts in the bank."""
    client = connect()
    course_id = chosen_course(client, course_id)
    request = pb.ApproveDraftsRequest(course_id=course_id, draft_ids=_chosen(client, course_id, ids, every))
    console.print(f"Approved {counted(client.drafts.ApproveDrafts(request).changed, 'draft')}.")


@draft.command()
@click.argument("ids", nargs=-1)
@course_option
@click.option("--all", "every", is_flag=True, help="Every pending draft.")
def reject(ids: tuple[str, ...], course_id: str, every: bool) -> None:
    """Reject drafts. One that was approved leaves the bank. None is written again."""
    client = connect()
    course_id = chosen_course(client, course_id)
    request = pb.RejectDraftsRequest(course_id=course_id, draft_ids=_chosen(client, course_id, ids, every))
    console.print(f"Rejected {counted(client.drafts.RejectDrafts(request).changed, 'draft')}.")


def _chosen(client: Client, course_id: str, ids: tuple[str, ...], every: bool) -> list[str]:
    if bool(ids) == every:
        raise Invalid("Give either the ids of drafts or --all.")
    return list(ids) or [item.question.id for item in _drafts(client, course_id, "pending")]


@draft.command()
@click.argument("draft_id")
@course_option
@click.option("--question", "text", help="The new wording.")
@click.option(
    "--answer", "references", multiple=True, help="An accepted answer, in place of the old. Repeatable."
)
@click.option("--topic")
def edit(
    draft_id: str, course_id: str, text: str | None, references: tuple[str, ...], topic: str | None
) -> None:
    """Change a draft that is not approved yet."""
    client = connect()
    request = pb.UpdateDraftRequest(
        course_id=chosen_course(client, course_id),
        draft_id=draft_id,
        text=text,
        references=references,
        topic=topic,
    )
    print_draft(client.drafts.UpdateDraft(request).draft)


@draft.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@course_option
@click.option("--approved", is_flag=True, help="Leave out pending drafts too.")
def export(file: Path, course_id: str, approved: bool) -> None:
    """Write the drafts that are not rejected as SQuAD JSON, to train a reader on."""
    client = connect()
    request = pb.ExportSquadRequest(course_id=chosen_course(client, course_id), approved_only=approved)
    write_whole(file, [reply.data for reply in client.drafts.ExportSquad(request)])
