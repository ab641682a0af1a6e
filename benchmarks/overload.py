"""`python -m benchmarks overload`: answers arrive faster than the suite can take them, whatever it replies."""

import asyncio
import random
import tempfile
import time
from collections.abc import Sequence
from typing import NamedTuple

import click
import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc
from msgspec.structs import replace

from benchmarks.faults.course import COURSE_ID, answer_to, create_course
from benchmarks.timing import milliseconds_at
from nextq import Client
from nextq.v1 import quiz_pb2
from nextq.v1.quiz_pb2_grpc import QuizServiceStub
from services.cli.suite import QUIZ_SERVICES, Suite, on_free_ports
from shared.settings import Settings

_LEARNERS, _BUSY_LEARNERS = 500, 12
_WARM_UP_SECONDS = 3


class Outcome(NamedTuple):
    status: str
    seconds: float


class Crowd:
    """Learners with a question open. It uses no client library, so nothing is sent twice."""

    def __init__(self, channel: grpc.aio.Channel, key: str) -> None:
        self._stub, self._metadata = QuizServiceStub(channel), (("authorization", f"Bearer {key}"),)
        self._idle: asyncio.Queue[tuple[str, quiz_pb2.Prompt]] = asyncio.Queue()
        self._chance = random.Random(0)

    async def enrol(self, count: int) -> None:
        for number in range(count):
            await self._resume(f"learner-{number}")

    async def capacity(self, seconds: float) -> float:
        """Turns a second, when each of a few learners answers as soon as they are asked."""
        started = time.monotonic()

        async def keep_answering() -> int:
            count = 0
            while time.monotonic() < started + seconds:
                count += (await self._answer(None)).status == "OK"
            return count

        counts = await asyncio.gather(*(keep_answering() for _ in range(_BUSY_LEARNERS)))
        return sum(counts) / (time.monotonic() - started)

    async def arrive(self, rate: float, seconds: float, deadline: float) -> list[Outcome]:
        """Answers that arrive at random, `rate` a second."""
        due, calls = time.monotonic(), []
        for _ in range(max(round(rate * seconds), 1)):
            due += self._chance.expovariate(rate)
            await asyncio.sleep(due - time.monotonic())
            calls.append(asyncio.create_task(self._answer(deadline)))
        return await asyncio.gather(*calls)

    async def _answer(self, deadline: float | None) -> Outcome:
        learner_id, prompt = await self._idle.get()
        answer, started = answer_to(prompt.question_id, self._chance), time.monotonic()
        request = quiz_pb2.SubmitAnswerRequest(
            course_id=COURSE_ID, learner_id=learner_id, turn=prompt.turn, answer=answer
        )
        try:
            reply = await self._stub.SubmitAnswer(request, timeout=deadline, metadata=self._metadata)
        except grpc.aio.AioRpcError as error:
            outcome = Outcome(error.code().name, time.monotonic() - started)
            if outcome.status == "RESOURCE_EXHAUSTED":
                self._idle.put_nowait((learner_id, prompt))
            else:
                await self._resume(learner_id)
            return outcome
        self._idle.put_nowait((learner_id, reply.next.question))
        return Outcome("OK", time.monotonic() - started)

    async def _resume(self, learner_id: str) -> None:
        request = quiz_pb2.GetCurrentQuestionRequest(course_id=COURSE_ID, learner_id=learner_id)
        try:
            reply = await self._stub.GetCurrentQuestion(request, metadata=self._metadata)
        except grpc.aio.AioRpcError as error:
            if error.code() is not grpc.StatusCode.RESOURCE_EXHAUSTED:
                raise
            await asyncio.sleep(1)
            await self._resume(learner_id)
        else:
            self._idle.put_nowait((learner_id, reply.next.question))


async def measure(suite: Suite, times: float, seconds: float, deadline: float) -> dict[str, float]:
    async with grpc.aio.insecure_channel(suite.address) as channel:
        crowd = Crowd(channel, suite.key)
        await crowd.enrol(_LEARNERS)
        await crowd.capacity(_WARM_UP_SECONDS)
        capacity = await crowd.capacity(seconds / 4)
        figures = {"capacity_turns_per_second": capacity}
        figures |= _described("before", await crowd.arrive(capacity / 2, seconds / 4, deadline))
        memory, checks, started = [_mebibytes(suite)], list[float](), time.monotonic()
        flood = asyncio.create_task(crowd.arrive(times * capacity, seconds, deadline))
        while not (await asyncio.wait([flood], timeout=0.5))[0]:
            memory.append(_mebibytes(suite))
            checks += [await _health_seconds(suite.settings.address(service)) for service in QUIZ_SERVICES]
        answered = sum(outcome.status == "OK" for outcome in flood.result())
        figures["flood_turns_per_second"] = answered / (time.monotonic() - started)
        figures |= _described("flood", flood.result()) | {"slowest_health_check_ms": 1000 * max(checks)}
        figures |= {"before_mib": memory[0], "halfway_mib": memory[len(memory) // 2], "end_mib": memory[-1]}
        return figures | _described("after", await crowd.arrive(capacity / 2, seconds / 4, deadline))


def _described(phase: str, outcomes: Sequence[Outcome]) -> dict[str, float]:
    figures = {}
    for status in sorted({outcome.status for outcome in outcomes}):
        times = [outcome.seconds for outcome in outcomes if outcome.status == status]
        name = f"{phase}_{status.lower()}"
        figures[f"{name}_share"] = len(times) / len(outcomes)
        figures |= {f"{name}_p{rank}_ms": milliseconds_at(rank, times) for rank in (50, 95)}
    return figures


async def _health_seconds(address: str) -> float:
    """On a new connection, as a probe makes. A failure ends the benchmark."""
    started = time.monotonic()
    async with grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        reply = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert reply.status == health_pb2.HealthCheckResponse.SERVING
    return time.monotonic() - started


def _mebibytes(suite: Suite) -> float:
    return (
        sum(psutil.Process(suite.processes[service].pid).memory_info().rss for service in QUIZ_SERVICES)
        / 2**20
    )


@click.command()
@click.option("--times", type=click.FloatRange(1), default=3, show_default=True, help="Load, over capacity.")
@click.option(
    "--seconds", type=click.FloatRange(4), default=60, show_default=True, help="The flood's length."
)
@click.option(
    "--deadline", type=click.FloatRange(0.1), default=3, show_default=True, help="Callers', in seconds."
)
def overload(times: float, seconds: float, deadline: float) -> None:
    """Send answers at half of the suite's capacity, at several times it, and at half again."""
    with tempfile.TemporaryDirectory(prefix="nextq-overload-") as folder, tempfile.TemporaryFile() as log:
        settings = replace(on_free_ports(Settings.load()), data_dir=folder, redis_url="", redis_cluster=False)
        with Suite(settings, QUIZ_SERVICES, log) as suite:
            with Client(suite.address, suite.key) as teacher:
                create_course(teacher)
            figures = asyncio.run(measure(suite, times, seconds, deadline))
    click.echo("\n".join(f"{name:40} {value:.4g}" for name, value in figures.items()))
