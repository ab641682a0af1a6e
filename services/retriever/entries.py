"""A question with what is computed from it: its vectors and its words."""

import asyncio
import hashlib
import sys
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from services.retriever.encoder import DIMENSIONS, Encoder, unit
from services.retriever.vectors import Vectors
from shared.models.tensors import Floats
from shared.questions import Question
from shared.store.banks import Placed
from shared.store.caches import Cache
from shared.text.words import content_words

_ANALYSIS_VERSION = 1
_CHUNK = 128
QUESTION_WEIGHT = 0.7


class Analysis(msgspec.Struct, array_like=True, gc=False):
    fingerprint: bytes
    """Of the wording and the model, so that a change to either makes the analysis again."""
    vectors: bytes
    words: list[str]


class Entry(msgspec.Struct, frozen=True, gc=False):
    question: Question
    analysis: Analysis
    position: int = 0

    @property
    def vectors(self) -> Floats:
        """The question's vector, and then its best answer's."""
        return np.frombuffer(self.analysis.vectors, np.float16).reshape(2, DIMENSIONS).astype(np.float32)


def entry_vectors(questions: Floats, answers: Floats) -> Floats:
    """One vector for a question with its answer. An answer like "Yes" means nothing alone."""
    return unit(QUESTION_WEIGHT * questions.astype(np.float32) + answers)


def search_vectors(entries: Sequence[Entry]) -> Vectors:
    parts = []
    # In chunks, so that a large bank is never in memory at full precision.
    for start in range(0, len(entries), _CHUNK):
        packed = b"".join(entry.analysis.vectors for entry in entries[start : start + _CHUNK])
        pairs = np.frombuffer(packed, np.float16).reshape(-1, 2, DIMENSIONS).astype(np.float32)
        parts.append(Vectors.of(entry_vectors(pairs[:, 0], pairs[:, 1])))
    return Vectors.joined(parts)


async def analyse(
    questions: Sequence[Question], encoder: Encoder, *, background: bool = False
) -> list[Entry]:
    texts = [text for question in questions for text in (question.text, question.references[0])]
    vectors, words = await asyncio.gather(
        encoder.embed(texts, background=background), asyncio.to_thread(lambda: list(map(_words, questions)))
    )
    pairs = vectors.astype(np.float16).reshape(len(questions), 2 * DIMENSIONS)
    return [
        Entry(question, Analysis(_fingerprint(question, encoder), pair.tobytes(), its_words))
        for question, pair, its_words in zip(questions, pairs, words, strict=True)
    ]


async def analyse_cached(
    placed: Sequence[Placed], encoder: Encoder, cache: Cache, report: Callable[[int, int], None]
) -> dict[str, Entry]:
    """Entries by question id. Each chunk is stored as it is made, so an interrupted run loses little."""
    questions = [item.question for item in placed]
    stored = await cache.get([question.id for question in questions])
    analyses = await asyncio.to_thread(_still_valid, questions, stored, encoder)
    missing = [question for question in questions if question.id not in analyses]
    for start in range(0, len(missing), _CHUNK):
        report(start, len(missing))
        made = await analyse(missing[start : start + _CHUNK], encoder, background=True)
        await cache.put({entry.question.id: msgspec.msgpack.encode(entry.analysis) for entry in made})
        analyses |= {entry.question.id: entry.analysis for entry in made}
    return {p.question.id: Entry(p.question, analyses[p.question.id], p.position) for p in placed}


def _still_valid(
    questions: Sequence[Question], stored: Sequence[bytes | None], encoder: Encoder
) -> dict[str, Analysis]:
    analyses = {}
    for question, value in zip(questions, stored, strict=True):
        analysis = msgspec.msgpack.decode(value, type=Analysis) if value else None
        if analysis and analysis.fingerprint == _fingerprint(question, encoder):
            analysis.words = list(map(sys.intern, analysis.words))
            analyses[question.id] = analysis
    return analyses


def _words(question: Question) -> list[str]:
    # The question's words count twice: they say what the entry is about.
    asked = content_words(question.text)
    answered = content_words("\n".join(question.references))
    return list(map(sys.intern, [*asked, *asked, *answered]))


def _fingerprint(question: Question, encoder: Encoder) -> bytes:
    content = msgspec.msgpack.encode((_ANALYSIS_VERSION, encoder.id, question.text, question.references))
    return hashlib.blake2b(content, digest_size=8).digest()
