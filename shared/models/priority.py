"""Where services share cores, a learner's turn gets them before any work that nobody waits for."""

import os
import sys

NICENESS = 12
"""A fifteenth of a contested core: little enough for turns, and enough to finish on a busy machine."""


def lower_priority() -> None:
    """For the calling thread and those that it starts. Only Linux keeps a priority for each thread."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, 0, max(NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
