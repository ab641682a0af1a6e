"""Keeps a service useful past its capacity, by refusing at once the calls that would not finish in time.

If every call were let in, each would wait behind the rest until its caller gave up, and none would finish.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

from shared.errors import OutOfTime, Overloaded

ALWAYS_ADMITTED = 4
"""So many may run whatever is expected of them, which is how a gate learns that things have got better."""
LONGEST_SECONDS = 30.0
"""Even a caller with no deadline is better refused than kept waiting longer."""

_REMEMBERED = 21


class Gate:
    """Admits calls of one kind. It expects a call's time to grow in step with the number that are running."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._running = 0
        self._paces: deque[float] = deque([0.0] * _REMEMBERED, _REMEMBERED)
        """Each recent call's seconds, over the number that ran with it. One that loads a model is outvoted."""

    @contextmanager
    def entered(self, seconds_left: float | None) -> Iterator[None]:
        # A quarter of the caller's time, since a turn with skips joins the models' queues several times over.
        allowed = LONGEST_SECONDS if seconds_left is None else min(seconds_left / 4, LONGEST_SECONDS)
        if self._running >= ALWAYS_ADMITTED and self._expected_seconds() > allowed:
            raise Overloaded("The service has more calls than it can answer in time. Try again shortly.")
        self._running += 1
        started, company = self._clock(), self._running
        try:
            yield
        except (asyncio.CancelledError, OutOfTime):
            # Any other failure may have come early, and says nothing of how long the work takes.
            self._note(started, company)
            raise
        else:
            self._note(started, company)
        finally:
            self._running -= 1

    def _expected_seconds(self) -> float:
        return self._running * median(self._paces)

    def _note(self, started: float, company: int) -> None:
        self._paces.append((self._clock() - started) / max(company, self._running))
