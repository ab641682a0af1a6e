"""`nextq train --course`."""

from datetime import UTC

from nextq import Client
from nextq.client import new_request_id
from nextq.v1 import review_pb2 as pb
from services.cli.connection import connect
from services.cli.output import console, print_table, status_console
from shared.errors import Invalid, WrongState


def train_course(course_id: str, *, versions: bool, roll_back: bool, use: int | None) -> None:
    if versions + roll_back + (use is not None) > 1:
        raise Invalid("Give only one of --versions, --roll-back and --use.")
    client = connect()
    history = client.reviews.ListVersions(pb.ListVersionsRequest(course_id=course_id))
    if versions:
        _print_history(history)
    elif roll_back or use is not None:
        number = _previous(history) if use is None else min(use, 2**31 - 1)
        client.reviews.RollBackVersion(pb.RollBackVersionRequest(course_id=course_id, number=number))
        console.print(f"Now using {_name(number)}.")
    else:
        _retrain(client, course_id)


def _retrain(client: Client, course_id: str) -> None:
    request = pb.RetrainCourseRequest(course_id=course_id, request_id=new_request_id())
    with status_console.status("Retraining"):
        version = client.reviews.RetrainCourse(request).version
    before, after = version.before, version.after
    console.print(
        f"Trained on {version.trained_on} taught answers, and checked on {version.set_aside} others."
    )
    print_table(
        ["", "Before", "After"],
        [
            ["Story memory, MRR (higher is better)", f"{before.memory_mrr:.3f}", f"{after.memory_mrr:.3f}"],
            [
                "Failure classifier, Brier (lower)",
                f"{before.failure_brier:.3f}",
                f"{after.failure_brier:.3f}",
            ],
        ],
    )
    if version.accepted:
        console.print(f"Version {version.number} is live. --roll-back undoes that.")
    else:
        console.print(f"Version {version.number} did worse. Still using {_name(version.previous)}.")


def _print_history(history: pb.ListVersionsResponse) -> None:
    rows = [
        [
            version.number,
            f"{version.time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}",
            version.trained_on,
            f"{version.before.memory_mrr:.3f} to {version.after.memory_mrr:.3f}",
            f"{version.before.failure_brier:.3f} to {version.after.failure_brier:.3f}",
            "live" if version.number == history.live else "" if version.accepted else "did worse",
        ]
        for version in history.versions
    ]
    if rows:
        print_table(["Version", "Made", "Examples", "MRR", "Brier", ""], rows)
    console.print(f"Using {_name(history.live)}.")


def _previous(history: pb.ListVersionsResponse) -> int:
    for version in history.versions:
        if version.number == history.live:
            return version.previous
    raise WrongState("The course uses the shipped models, so there is nothing to roll back.")


def _name(number: int) -> str:
    return f"version {number}" if number else "the shipped models"
