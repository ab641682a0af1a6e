"""One run: learners take quizzes while faults fire one after another, and then their logs are read."""

import itertools
import logging
import random
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import msgspec

from benchmarks.faults.callers import GrpcCaller, HttpCaller
from benchmarks.faults.course import COURSE_ID, create_course, enrol
from benchmarks.faults.deployment import Deployment
from benchmarks.faults.device import Device
from benchmarks.faults.history import Call, Firing
from benchmarks.faults.nemesis import Nemesis
from nextq import Client, paged
from nextq.v1.learner_pb2 import ListLogRequest, LogEntry
from shared.errors import Unavailable
from shared.settings import Service

_QUIZ_LENGTH = 30
_THINKING_SECONDS = (0.15, 1.0)
"""The mean at each of a learner's two devices."""
_STUCK_SECONDS = 120

log = logging.getLogger(__name__)


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    turns: int
    """The least number of acknowledged answers and passes."""
    faults: int
    seed: int = 0
    """Fixes the faults, their targets and their lengths. Which calls they hit depends on timing too."""
    learners: int = 6
    longest_pause: float = 15
    """Past the callers' deadline, and past the services' patience with Redis and with each other."""
    only: Sequence[str] = ()
    """The names of the faults to choose from, if not all."""


class Record(msgspec.Struct, frozen=True):
    calls: list[Call]
    firings: list[Firing]
    logs: dict[str, list[LogEntry]]
    lost_replies: int


def run(deployment: Deployment, plan: Plan) -> Record:
    calls: list[Call] = []
    with Client(deployment.front(Service.ORCHESTRATOR).address, deployment.key) as teacher:
        create_course(teacher, quiz_length=_QUIZ_LENGTH, with_text=Service.READER in deployment.services)
        tokens = {f"learner-{n}": enrol(teacher, f"learner-{n}") for n in range(plan.learners)}
        with _quizzing(deployment, tokens, plan.seed, calls):
            firings = list(_fired(deployment, plan, calls))
        logs = {learner_id: _log_of(teacher, learner_id) for learner_id in tokens}
    lost = sum(proxy.lost for proxy in (*deployment.fronts, deployment.redis_proxy))
    return Record(calls, firings, logs, lost)


def turns(calls: Sequence[Call]) -> int:
    return len({call.request.request_id for call in calls if call.reply and hasattr(call.request, "turn")})


@contextmanager
def _quizzing(deployment: Deployment, tokens: dict[str, str], seed: int, calls: list[Call]) -> Iterator[None]:
    stop, devices = threading.Event(), []
    asks = Service.READER in deployment.services
    for number, (thinking, learner_id) in enumerate(itertools.product(_THINKING_SECONDS, tokens)):
        by_http = Service.WEB in deployment.services and number % 5 == 0
        kind, service = (HttpCaller, Service.WEB) if by_http else (GrpcCaller, Service.ORCHESTRATOR)
        # A balancer each, since gRPC shares one connection among all the channels to an address.
        caller = kind(deployment.front(service).address, tokens[learner_id])
        devices.append(
            Device(learner_id, caller, random.Random(f"{seed} {number}"), calls, stop, thinking, asks)
        )
    with ThreadPoolExecutor(len(devices)) as pool:
        results = pool.map(Device.run, devices)
        try:
            yield
        finally:
            stop.set()
        list(results)


def _fired(deployment: Deployment, plan: Plan, calls: Sequence[Call]) -> Iterator[Firing]:
    """The faults are spread over the turns, and every learner must get on again after each."""
    faults = Nemesis(deployment, random.Random(plan.seed), plan.longest_pause).faults(plan.only)
    name = "the start"
    for number in range(plan.faults + 1):
        if number:
            (name, fire), started = next(faults), time.monotonic()
            log.info("fault %d, after %d turns: %s", number, turns(calls), name)
            fire()
            yield Firing(name, started=started, ended=time.monotonic())
        _await_a_turn_each(calls, plan.learners, name)
        while turns(calls) < plan.turns * (number + 1) // (plan.faults + 1):
            _await_a_turn_each(calls, plan.learners, name)


def _await_a_turn_each(calls: Sequence[Call], learners: int, after: str) -> None:
    start, give_up = len(calls), time.monotonic() + _STUCK_SECONDS
    while len({call.learner_id for call in calls[start:] if turns([call])}) < learners:
        if time.monotonic() > give_up:
            statuses = ", ".join(sorted({call.status for call in calls[start:]}))
            raise Unavailable(f"Not every learner took a turn after {after!r}. Their calls gave: {statuses}.")
        time.sleep(0.1)


def _log_of(teacher: Client, learner_id: str) -> list[LogEntry]:
    request = ListLogRequest(course_id=COURSE_ID, learner_id=learner_id, page_size=1000)
    return [entry for page in paged(teacher.learners.ListLog, request) for entry in page.entries]
