"""A passage with what is computed from it: the words and the vector of each of its windows."""

import asyncio
import sys
from collections.abc import Sequence

import msgspec
import numpy as np

from services.retriever.encoder import Encoder
from shared.documents.passages import Passage
from shared.documents.shapes import size
from shared.text.sentences import sentences, windows
from shared.text.words import content_words

_ANALYSIS_VERSION = 1
_WINDOW_SIZE = 400
"""A vector stands for only a text's first 128 tokens, so a passage gets one for each stretch of this size."""


class PassageAnalysis(msgspec.Struct, array_like=True, gc=False):
    method: str
    vectors: bytes
    words: list[str]


class PassageEntry(msgspec.Struct, frozen=True, gc=False):
    passage: Passage
    analysis: PassageAnalysis


def method_of(encoder: Encoder) -> str:
    """Changes whenever stored analyses must be made again."""
    return f"{_ANALYSIS_VERSION}:{encoder.id}"


async def analyse_passages(passages: Sequence[Passage], encoder: Encoder) -> list[PassageAnalysis]:
    texts, words = await asyncio.to_thread(
        lambda: (list(map(_windows, passages)), list(map(_words, passages)))
    )
    vectors = await encoder.embed([text for its_texts in texts for text in its_texts], background=True)
    parts = np.split(vectors.astype(np.float16), np.cumsum(list(map(len, texts))))
    return [
        PassageAnalysis(method_of(encoder), part.tobytes(), its_words)
        for part, its_words in zip(parts, words, strict=False)
    ]


def stored_analysis(value: bytes | None, encoder: Encoder) -> PassageAnalysis | None:
    analysis = msgspec.msgpack.decode(value, type=PassageAnalysis) if value else None
    if analysis is None or analysis.method != method_of(encoder):
        return None
    analysis.words = list(map(sys.intern, analysis.words))
    return analysis


def _windows(passage: Passage) -> list[str]:
    parts = sentences(passage.text, _WINDOW_SIZE)
    # "It has two membranes" is about whatever the heading names.
    return [
        f"{passage.topic}: {' '.join(parts[run.start : run.stop])}"
        for run in windows(parts, _WINDOW_SIZE, size)
    ]


def _words(passage: Passage) -> list[str]:
    return list(map(sys.intern, [*content_words(passage.topic), *content_words(passage.text)]))
