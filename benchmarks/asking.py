"""What the reading benchmarks share: samples of rows, and questions put through the public API."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from nextq import Client
from nextq.v1.ask_pb2 import AskRequest, AskResponse
from services.cli.courses import ensure_course
from services.cli.suite import Suite
from shared.datasets import Row

Item = TypeVar("Item")


def sample(items: Sequence[Item], limit: int | None) -> list[Item]:
    """Every item, or the same `limit` of them on every run."""
    return random.Random(0).sample(items, limit) if limit and limit < len(items) else list(items)


def ask(suite: Suite, requests: Sequence[AskRequest]) -> list[AskResponse]:
    with Client(suite.address, suite.key) as client, ThreadPoolExecutor(2 * suite.settings.threads) as pool:
        return list(pool.map(client.asking.Ask, requests))


def ask_with_passage(suite: Suite, rows: Sequence[Row]) -> list[AskResponse]:
    with Client(suite.address, suite.key) as client:
        ensure_course(client, "reading")
    return ask(
        suite,
        [AskRequest(course_id="reading", question=r["question"], passages=[r["context"]]) for r in rows],
    )
