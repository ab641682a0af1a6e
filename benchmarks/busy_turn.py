"""A turn's p95 while a book is being turned into questions on the same cores, against its idle value."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import grpc

from benchmarks.quizzing import load_bank, unseen_answers
from benchmarks.timing import milliseconds_at, seconds
from nextq import Client, Quiz
from nextq.v1.draft_pb2 import GenerateDraftsRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite
from shared.datasets import read_rows

_TURNS, _PAUSE_SECONDS = 100, 0.2


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    answers = unseen_answers(data, "en", split)[-(limit or _TURNS) :]
    book = "\n\n".join(dict.fromkeys(row["context"] for row in read_rows(data, "new-wiki", split)))
    with Client(suite.address, suite.key) as client, ThreadPoolExecutor(1) as pool:
        load_bank(client, data, "en")
        list(
            client.add_text(
                AddTextRequest(course_id="book", name="book.txt", create_course=True), book.encode()
            )
        )
        list(client.drafts.GenerateDrafts(GenerateDraftsRequest(course_id="book", count=1)))
        idle = _turns(Quiz(client, "en", "idle"), answers)
        call = client.drafts.GenerateDrafts(GenerateDraftsRequest(course_id="book", count=1000))
        drafts = pool.submit(_drafts_of, call)
        busy = _turns(Quiz(client, "en", "busy"), answers)
        call.cancel()
    return {
        "busy_p95_slowdown": milliseconds_at(95, busy) / milliseconds_at(95, idle),
        "busy_turn_p95_ms": milliseconds_at(95, busy),
        "idle_turn_p95_ms": milliseconds_at(95, idle),
        "drafts_made_meanwhile": drafts.result(),
    }


def _turns(quiz: Quiz, answers: Sequence[str]) -> list[float]:
    """With pauses, in which generation takes the cores, as it would between a real class's turns."""
    times = []
    for answer in answers:
        time.sleep(_PAUSE_SECONDS)
        times.append(seconds(partial(quiz.answer, answer)))
    return times


def _drafts_of(call: Any) -> int:
    made = 0
    with suppress(grpc.RpcError):
        for reply in call:
            made += reply.HasField("draft")
    return made
