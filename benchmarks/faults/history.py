"""What a run records."""

from typing import Any

import msgspec

UNDECIDED = frozenset({"UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED", "CANCELLED", "RESOURCE_EXHAUSTED"})
"""Statuses after which a caller cannot know whether the write happened, and sends the request again."""
REFUSED = "FAILED_PRECONDITION"
"""The status that promises that nothing was written."""


class Span(msgspec.Struct, frozen=True, kw_only=True):
    """On the monotonic clock."""

    started: float
    ended: float

    def overlaps(self, other: "Span") -> bool:
        return self.started < other.ended and other.started < self.ended


class Call(Span, frozen=True):
    """One try at a request. Every try at the same write has the same request id."""

    learner_id: str
    request: Any
    status: str
    reply: Any = None


class Firing(Span, frozen=True):
    """One fault, from when it began until the suite was whole again."""

    name: str
