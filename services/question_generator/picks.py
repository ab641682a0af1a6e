"""A span of a sentence that is worth asking for."""

from typing import Literal, NamedTuple

Kind = Literal["definition", "term", "reason", "method", "fact"]
"""What the answer is: a term's meaning, a term, a cause or purpose, a way or condition, or any other fact."""


class Pick(NamedTuple):
    start: int
    end: int
    kind: Kind
