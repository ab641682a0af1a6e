"""One revision of a course's texts, ready to search. It never changes."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from services.retriever.encoder import DIMENSIONS, Encoder
from services.retriever.passage_entries import PassageEntry
from services.retriever.vectors import Vectors, best_first
from services.retriever.word_search import WordSearch
from shared.documents.passages import PassageMatch
from shared.models.tensors import Floats

_WORD_WEIGHT = 0.5


class PassageIndex:
    def __init__(
        self, revision: int, encoder: Encoder | None, texts: Mapping[str, Sequence[PassageEntry]]
    ) -> None:
        """`texts` holds each text's searched passages, by digest. With no texts there is no encoder."""
        self.revision, self.encoder, self.texts = revision, encoder, texts
        self.entries = [entry for entries in texts.values() for entry in entries]
        packed = np.frombuffer(b"".join(entry.analysis.vectors for entry in self.entries), np.float16)
        self._vectors = Vectors.of(packed.reshape(-1, DIMENSIONS).astype(np.float32))
        counts = [len(entry.analysis.vectors) // (2 * DIMENSIONS) for entry in self.entries]
        self._first_windows = np.cumsum([0, *counts])[:-1]
        self._words = WordSearch.of([entry.analysis.words for entry in self.entries])

    def search(self, vector: Floats, words: Sequence[str], limit: int, file: str = "") -> list[PassageMatch]:
        cosines = np.maximum.reduceat(self._vectors.cosines(Vectors.of(vector[None])), self._first_windows)
        scores = cosines + _WORD_WEIGHT * self._words.scores(words)
        rows = (
            np.flatnonzero([e.passage.file == file for e in self.entries]) if file else np.arange(len(scores))
        )
        return [
            PassageMatch(
                self.entries[row].passage, float(scores[row]), float(cosines[row]), self._share(words, row)
            )
            for row in rows[best_first(scores[rows], limit)]
        ]

    def _share(self, words: Sequence[str], row: int) -> float:
        """Each word weighs its inverse document frequency, so one that the course never uses weighs most."""
        weights = {
            word: math.log(1 + len(self.entries) / (self._words.holders(word) + 0.5)) for word in words
        }
        held = weights.keys() & self.entries[row].analysis.words
        return min(sum(weights[word] for word in held) / sum(weights.values()), 1.0) if weights else 0.0
