"""Wall-clock measures that the speed benchmarks share."""

import time
from collections.abc import Callable, Sequence

import numpy as np


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def milliseconds_at(percentile: float, times: Sequence[float]) -> float:
    return 1000 * float(np.percentile(times, percentile))
