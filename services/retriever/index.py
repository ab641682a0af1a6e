"""One revision of one bank, ready to search. It never changes, so a call in progress keeps a steady view."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from services.retriever.duplicates import MIN_ENTRY_COSINE, are_duplicates
from services.retriever.encoder import Encoder
from services.retriever.entries import Entry, analyse, search_vectors
from services.retriever.vectors import NO_VECTORS, Vectors, best_first
from services.retriever.word_search import WordSearch
from shared.models.tensors import Floats
from shared.questions import Question
from shared.text.forms import folded

_MAX_DUPLICATES = 500
# The Korean encoder is the weaker one, so there the words count for more.
_WORD_WEIGHTS = {"en": 0.05, "ko": 0.4}


class BankIndex:
    def __init__(
        self, revision: int, encoder: Encoder, entries: Mapping[str, Entry], old: "BankIndex | None"
    ) -> None:
        """What `old` worked out for an entry that is unchanged is taken over."""
        self.revision, self.encoder = revision, encoder
        self.entries = sorted(entries.values(), key=lambda entry: entry.position)
        self.rows = {entry.question.id: row for row, entry in enumerate(self.entries)}
        questions = [entry.question for entry in self.entries]

        topic_of = {topic: folded(topic) for topic in {question.topic for question in questions}}
        self.topics = {topic: number for number, topic in enumerate(sorted(set(topic_of.values())))}
        self.topic_numbers = np.array([self.topics[topic_of[q.topic]] for q in questions], np.int32)
        self.generated = np.array([question.generated for question in questions], bool)

        sources = dict(zip(map(id, old.entries if old else ()), count()))
        added = [entry for entry in self.entries if id(entry) not in sources]
        sources.update(zip(map(id, added), count(len(sources))))
        rows = np.array([sources[id(entry)] for entry in self.entries], np.int32)
        vectors, words = (old.vectors, old._words) if old else (NO_VECTORS, WordSearch.of([]))
        self.vectors: Vectors = Vectors.joined([vectors, search_vectors(added)]).taken(rows)
        self._words: WordSearch = words.revised([entry.analysis.words for entry in added], rows)
        self._duplicates: dict[int, list[int]] = {}

    def scores(self, queries: Vectors, words: Sequence[str]) -> Floats:
        """One score for each row: its cosine with the nearest query, plus a share for words."""
        return self.vectors.cosines(queries) + _WORD_WEIGHTS[self.encoder.language] * self._words.scores(
            words
        )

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
        cosines = self.vectors.cosines(search_vectors([entry]))
        near = np.flatnonzero(cosines >= MIN_ENTRY_COSINE)
        nearest = near[best_first(cosines[near], _MAX_DUPLICATES)].tolist()
        return sorted(row for row in nearest if are_duplicates(entry, self.entries[row]))
