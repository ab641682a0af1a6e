"""Cutting text into sentences, and packing sentences into windows that fit a model."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

_ABBREVIATIONS = ("e.g", "i.e", "vs", "cf", "Mr", "Mrs", "Ms", "Dr", "St", "Fig", "approx", "U.S", "al")
_NOT_AFTER = "".join(rf"(?<!\b(?i:{re.escape(word)}))" for word in _ABBREVIATIONS)
_BOUNDARY = re.compile(
    rf"{_NOT_AFTER}(?<![.!?。])[.!?。]++[\"'”’)\]]*+(?=\s|$)"
    r"|(?<=[다요죠까])[.!?](?=[가-힣])"  # Korean is often typed with no space after the stop.
    r"|\n"
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    start = 0
    for end in [*(match.end() for match in _BOUNDARY.finditer(text)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = end


def sentences(text: str, max_chars: int | None = None) -> list[str]:
    """The text's sentences. One longer than `max_chars`, as in a speech transcript, is cut between words."""
    whole = [text[start:end] for start, end in sentence_spans(text)]
    if max_chars is None:
        return whole
    return [part for s in whole for part in (textwrap.wrap(s, max_chars) if len(s) > max_chars else [s])]


def windows(parts: Sequence[str], budget: int, size: Callable[[str], int] = len) -> list[range]:
    """Runs of parts that together hold every part, each within `budget` unless one part is larger.

    Neighbouring runs share a part where it fits, so that a claim made across two parts is seen whole.
    """
    sizes = [size(part) for part in parts]
    runs: list[range] = []
    start = 0
    while start < len(parts):
        end, used = start + 1, sizes[start]
        while end < len(parts) and used + sizes[end] <= budget:
            used += sizes[end]
            end += 1
        runs.append(range(start, end))
        overlaps = end < len(parts) and end - start > 1 and sizes[end - 1] + sizes[end] <= budget
        start = end - 1 if overlaps else end
    return runs
