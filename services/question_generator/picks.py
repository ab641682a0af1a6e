"""A span of a sentence that is worth asking for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["definition", "term", "reason", "method", "fact"]
"""What the answer is: a term's meaning, a term, a cause or purpose, a way or condition, or any other fact."""


class Pick(NamedTuple):
    start: int
    end: int
    kind: Kind


def apart(picks: Iterable[Pick]) -> list[Pick]:
    """The picks, less any that overlaps an earlier one."""
    kept: list[Pick] = []
    for pick in picks:
        if all(pick.end <= other.start or other.end <= pick.start for other in kept):
            kept.append(pick)
    return kept
