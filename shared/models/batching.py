"""A queue in front of a model. A batch is whatever waits when a thread is free, capped by tokens."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from prometheus_client import Counter, Gauge

from shared.errors import Overloaded
from shared.models.priority import lower_priority

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WAITING = 4096

QUEUE_DEPTH = Gauge("nextq_model_queue_depth", "Inputs waiting for a model.", ["model"])
INPUTS = Counter("nextq_model_inputs", "Inputs that a model has run on.", ["model"])


class _Job(NamedTuple, Generic[Item, Result]):
    item: Item
    tokens: int
    result: asyncio.Future[Result]


@dataclass
class _Lane(Generic[Item, Result]):
    pool: ThreadPoolExecutor
    queue: deque[_Job[Item, Result]] = field(default_factory=deque)
    running: int = 0


class Batcher(Generic[Item, Result]):
    def __init__(
        self,
        name: str,
        run: Callable[[list[Item]], Sequence[Result]],
        *,
        tokens: Callable[[Item], int],
        max_tokens: int,
        threads: int,
    ) -> None:
        self._run, self._tokens, self._max_tokens = run, tokens, max_tokens
        self._threads = threads
        self._urgent: _Lane[Item, Result] = _Lane(ThreadPoolExecutor(threads, name))
        self._background: _Lane[Item, Result] = _Lane(ThreadPoolExecutor(threads, name, lower_priority))
        self._inputs = INPUTS.labels(name)
        QUEUE_DEPTH.labels(name).set_function(lambda: len(self._urgent.queue) + len(self._background.queue))

    async def run(self, items: Sequence[Item], *, background: bool = False) -> list[Result]:
        """Results in the order of `items`. Background work starts only on a spare core, and gives way."""
        queue = (self._background if background else self._urgent).queue
        if len(queue) >= MAX_WAITING:
            raise Overloaded("The service has too much work waiting. Try again shortly.")
        loop = asyncio.get_running_loop()
        jobs = [_Job(item, self._tokens(item), loop.create_future()) for item in items]
        queue.extend(sorted(jobs, key=lambda job: job.tokens))
        # On the loop's next round, so that the inputs of one call are batched together.
        loop.call_soon(self._dispatch)
        return list(await asyncio.gather(*(job.result for job in jobs)))

    def _dispatch(self) -> None:
        urgent, background = self._urgent, self._background
        while batch := self._take(urgent.queue, self._threads - urgent.running):
            self._start(urgent, batch)
        while batch := self._take(background.queue, self._threads - urgent.running - background.running):
            self._start(background, batch)

    def _start(self, lane: _Lane[Item, Result], batch: list[_Job[Item, Result]]) -> None:
        lane.running += 1
        items = [job.item for job in batch]
        work = asyncio.get_running_loop().run_in_executor(lane.pool, self._run_isolated, items)
        work.add_done_callback(partial(self._finish, lane, batch))

    def _take(self, queue: deque[_Job[Item, Result]], free_threads: int) -> list[_Job[Item, Result]]:
        """One thread's share of what waits, so that no core idles while another works through a large batch."""
        batch: list[_Job[Item, Result]] = []
        width, share = 0, len(queue) / free_threads if free_threads > 0 else 0
        while queue and len(batch) < share:
            if queue[0].result.cancelled():
                queue.popleft()
                continue
            width = max(width, queue[0].tokens)
            if batch and width * (len(batch) + 1) > self._max_tokens:
                break
            batch.append(queue.popleft())
        return batch

    def _run_isolated(self, items: list[Item]) -> Sequence[Result | Exception]:
        """An input that makes the model raise must not fail the callers that it was batched with."""
        try:
            return self._run(items)
        except Exception as error:
            return [error] if len(items) == 1 else [self._run_isolated([item])[0] for item in items]

    def _finish(
        self,
        lane: _Lane[Item, Result],
        batch: list[_Job[Item, Result]],
        work: asyncio.Future[Sequence[Result | Exception]],
    ) -> None:
        lane.running -= 1
        self._inputs.inc(len(batch))
        for job, outcome in zip(batch, work.result(), strict=True):
            if job.result.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.result.set_exception(outcome)
            else:
                job.result.set_result(outcome)
        self._dispatch()
