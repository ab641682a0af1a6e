"""One revision of one bank, ready to search. It never changes, so a call in progress keeps a steady view."""

import asyncio
from collections.abc import Mapping, Sequence

import numpy as np

from services.retriever.duplicates import MIN_ENTRY_COSINE, are_duplicates
from services.retriever.encoder import DIMENSIONS, Encoder, entry_vectors
from services.retriever.entries import Entry, analyse
from services.retriever.hybrid import HybridSearch, best_first
from shared.questions import Question
from shared.text.forms import folded

_MAX_DUPLICATES = 500


class BankIndex:
    def __init__(
        self, revision: int, encoder: Encoder, entries: Mapping[str, Entry], positions: Mapping[str, int]
    ) -> None:
        self.revision, self.encoder, self.positions = revision, encoder, positions
        self.entries = sorted(entries.values(), key=lambda entry: positions[entry.question.id])
        self.rows = {entry.question.id: row for row, entry in enumerate(self.entries)}
        questions = [entry.question for entry in self.entries]

        topic_of = {topic: folded(topic) for topic in {question.topic for question in questions}}
        self.topics = {topic: number for number, topic in enumerate(sorted(set(topic_of.values())))}
        self.topic_numbers = np.array([self.topics[topic_of[q.topic]] for q in questions], np.int32)
        self.generated = np.array([question.generated for question in questions], bool)

        packed = np.frombuffer(b"".join(entry.analysis.vectors for entry in self.entries), np.float16)
        pairs = packed.reshape(-1, 2, DIMENSIONS)
        words = [entry.analysis.words for entry in self.entries]
        self.search = HybridSearch(entry_vectors(pairs[:, 0], pairs[:, 1]), words, encoder.language)  # type: ignore[arg-type]
        self._duplicates: dict[int, list[int]] = {}

    def duplicates(self, row: int) -> list[int]:
        """The rows that ask what `row` asks, itself included. Found on first use: most are never needed."""
        if row not in self._duplicates:
            self._duplicates[row] = sorted({row, *self._duplicates_of(self.entries[row])})
        return self._duplicates[row]

    async def duplicate_ids(self, questions: Sequence[Question]) -> list[list[str]]:
        """For each question, in the bank or not, the ids of those in the bank that ask the same."""
        new = [q for q in questions if q.id not in self.rows or self.entries[self.rows[q.id]].question != q]
        entries = {entry.question: entry for entry in await analyse(new, self.encoder, background=True)}

        def ids(question: Question) -> list[str]:
            entry = entries.get(question)
            rows = self._duplicates_of(entry) if entry else self.duplicates(self.rows[question.id])
            return [self.entries[row].question.id for row in rows]

        return await asyncio.to_thread(lambda: list(map(ids, questions)))

    def _duplicates_of(self, entry: Entry) -> list[int]:
        cosines = self.search.vectors @ entry_vectors(*entry.vectors)
        near = np.flatnonzero(cosines >= MIN_ENTRY_COSINE)
        nearest = near[best_first(cosines[near], _MAX_DUPLICATES)].tolist()
        return sorted(row for row in nearest if are_duplicates(entry, self.entries[row]))
