"""Chooses the few sentences worth reading, since a model's cost grows with every word that it is shown.

Sizes are in UTF-8 bytes: a token is about 4.5 of them in English and in Korean alike.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shared.text.overlap import terms
from shared.text.sentences import sentence_spans, windows

_LONGEST_SENTENCE = 600
_PIECE = re.compile(r"\S.{0,298}(?=\s|$)|\S{1,300}")
_WINDOW_WEIGHT = 1.0
_RANK_WEIGHT = 0.25
_BLOCK_BYTES = 400


class Sentence(NamedTuple):
    passage: int
    start: int
    end: int
    text: str


class Window(NamedTuple):
    """Neighbouring sentences of one passage."""

    text: str
    sentences: Sequence[Sentence]

    def around(self, start: int, end: int) -> str:
        """The whole sentences that hold `text[start:end]`."""
        offset = self.sentences[0].start
        held = [s for s in self.sentences if s.end - offset > start and s.start - offset < end]
        return self.text[held[0].start - offset : held[-1].end - offset] if held else ""


def split(passage: str, index: int) -> Iterator[Sentence]:
    """A passage's sentences. A very long one, as in a transcript with no stops, comes in pieces."""
    for start, end in sentence_spans(passage):
        long = end - start > _LONGEST_SENTENCE
        spans = [piece.span() for piece in _PIECE.finditer(passage, start, end)] if long else [(start, end)]
        yield from (Sentence(index, first, last, passage[first:last]) for first, last in spans)


def all_sentences(passages: Sequence[str]) -> list[Sentence]:
    return [sentence for index, passage in enumerate(passages) for sentence in split(passage, index)]


def ranked_windows(question: str, passages: Sequence[str], budget: int) -> list[Window]:
    """Windows that together hold every sentence, the likeliest to hold the answer first."""
    by_passage = [list(split(passage, index)) for index, passage in enumerate(passages)]
    wanted = set(terms(question))
    matched = {s: wanted.intersection(terms(s.text)) for sentences in by_passage for s in sentences}
    counts = Counter(term for found in matched.values() for term in found)
    weights = {term: math.log(1 + len(matched) / count) for term, count in counts.items()}

    def coverage(sentences: Sequence[Sentence]) -> float:
        found = set[str]().union(*(matched[sentence] for sentence in sentences))
        return math.fsum(weights[term] for term in found) / (math.fsum(weights.values()) or 1)

    def score(window: Window) -> float:
        best = max(coverage([sentence]) for sentence in window.sentences)
        rank = math.log1p(window.sentences[0].passage)
        return best + _WINDOW_WEIGHT * coverage(window.sentences) - _RANK_WEIGHT * rank

    found = [
        Window(passage[sentences[run.start].start : sentences[run[-1]].end], sentences[run.start : run.stop])
        for passage, sentences in zip(passages, by_passage, strict=True)
        for run in windows([sentence.text for sentence in sentences], budget, size)
    ]
    return sorted(found, key=score, reverse=True)


def best_sentences(question: str, passages: Sequence[str], budget: int) -> list[Sentence]:
    """The likeliest runs of sentences that fit in `budget` together, in the order of the passages."""
    chosen: set[Sentence] = set()
    for window in ranked_windows(question, passages, min(_BLOCK_BYTES, budget)):
        wider = chosen.union(window.sentences)
        if not chosen or sum(size(sentence.text) for sentence in wider) <= budget:
            chosen = wider
    return sorted(chosen)


def size(text: str) -> int:
    return len(text.encode()) + 1
