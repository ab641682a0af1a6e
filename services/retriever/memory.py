"""What each learner has said, as vectors, so that the statements nearest to a question are found at once."""

import asyncio
import hashlib
from collections.abc import Sequence

import msgspec
import numpy as np
from cachetools import LRUCache

from services.retriever.encoder import Encoder
from services.retriever.vectors import NO_VECTORS, PACKING, Vectors
from shared.events import Answered, Asked
from shared.proposals import Statement, Wanted
from shared.store.caches import Cache
from shared.store.connection import Store
from shared.store.keys import LearnerPart, LearnerRef
from shared.store.logs import Logs, Position
from shared.text.sentences import sentences, windows

NEAR = 0.42
"""The cosine below which a statement is not worth checking against a question."""

_WINDOW_CHARS = 240
_VECTORS_IN_MEMORY = 200_000
_STATEMENTS_PER_QUESTION = 4
_CHUNK = 32


def statement_windows(text: str) -> list[str]:
    """The pieces that stand for a text, so that one sentence of a long answer can still be found."""
    parts = sentences(text, _WINDOW_CHARS)
    return [" ".join(parts[run.start : run.stop]) for run in windows(parts, _WINDOW_CHARS)] or [text]


class Memory(msgspec.Struct, frozen=True):
    """One row for each window of each statement."""

    statements: tuple[Statement, ...] = ()
    vectors: Vectors = NO_VECTORS

    def plus(self, statements: Sequence[Statement], vectors: Sequence[Vectors]) -> "Memory":
        if not statements:
            return self
        rows = [
            statement for statement, its in zip(statements, vectors, strict=True) for _ in range(len(its))
        ]
        return Memory((*self.statements, *rows), Vectors.joined([self.vectors, *vectors]))


class Evidence:
    """The statements that count in one turn."""

    def __init__(self, past: Memory, latest: Memory, since_turn: int) -> None:
        self.latest = latest
        self._past, self._since_turn = past, since_turn

    def near(self, vector: Vectors) -> list[Statement]:
        found: list[tuple[float, Statement]] = []
        for memory in (self.latest, self._past):
            cosines = memory.vectors.cosines(vector)
            rows = np.flatnonzero(cosines >= NEAR).tolist()
            found += zip(cosines[rows].tolist(), map(memory.statements.__getitem__, rows), strict=True)
        found.sort(key=lambda pair: -pair[0])
        nearest = dict.fromkeys(statement for _, statement in found if statement.turn >= self._since_turn)
        return list(nearest)[:_STATEMENTS_PER_QUESTION]


class _Remembered(msgspec.Struct, frozen=True):
    seen: Position = Position()
    memory: Memory = msgspec.field(default_factory=Memory)
    open_question: str = ""


class Memories:
    def __init__(self, store: Store) -> None:
        self._store, self._logs = store, Logs(store)
        self._known: LRUCache[tuple[LearnerRef, str], _Remembered] = LRUCache(
            _VECTORS_IN_MEMORY, lambda known: min(len(known.memory.statements) + 10, _VECTORS_IN_MEMORY)
        )

    async def evidence(self, wanted: Wanted, encoder: Encoder) -> Evidence:
        learner = LearnerRef(wanted.bank.course_uid, wanted.learner_id)
        known = self._known.get((learner, encoder.id), _Remembered())
        if known.seen != Position(wanted.enrolment, wanted.log_length):
            self._known[learner, encoder.id] = known = await self._caught_up(learner, known, encoder)
        latest = [wanted.latest] if wanted.latest else []
        return Evidence(
            known.memory,
            Memory().plus(latest, await self._vectors(learner, latest, encoder)),
            wanted.since_turn,
        )

    async def _caught_up(self, learner: LearnerRef, known: _Remembered, encoder: Encoder) -> _Remembered:
        news = await self._logs.catch_up(learner, known.seen)
        known = known if news.start else _Remembered()
        statements, question = [], known.open_question
        for event in news.events:
            if isinstance(event, Asked):
                question = event.question.text
            elif isinstance(event, Answered) and event.statement:
                statements.append(Statement(event.turn, event.statement, question))
        memory = known.memory.plus(statements, await self._vectors(learner, statements, encoder))
        return _Remembered(known.seen.after(news.events), memory, question)

    async def _vectors(
        self, learner: LearnerRef, statements: Sequence[Statement], encoder: Encoder
    ) -> list[Vectors]:
        cache = Cache(self._store, learner.key(LearnerPart.VECTORS), learner.key(LearnerPart.LOG))
        names = [
            hashlib.blake2b(f"{encoder.id} {PACKING} {s.text}".encode(), digest_size=9).hexdigest()
            for s in statements
        ]
        packed = {name: value for name, value in zip(names, await cache.get(names), strict=True) if value}
        missing = [(name, s.text) for name, s in zip(names, statements, strict=True) if name not in packed]
        # Stored as they are made: after a change of model, a long history may take several calls to embed.
        for start in range(0, len(missing), _CHUNK):
            some = dict(missing[start : start + _CHUNK])
            rows = await asyncio.gather(*(encoder.embed(statement_windows(text)) for text in some.values()))
            made = {name: Vectors.of(its).to_bytes() for name, its in zip(some, rows, strict=True)}
            await cache.put(made)
            packed |= made
        return [Vectors.from_bytes(packed[name]) for name in names]
