"""Scores documents for a query by words (BM25) and vectors together."""

from collections.abc import Sequence

import bm25s
import numpy as np

from shared.models.tensors import Floats
from shared.text.forms import Language

# The Korean encoder is the weaker one, so there the words count for more.
_WORD_WEIGHTS = {"en": 0.05, "ko": 0.4}


class WordSearch:
    def __init__(self, words: Sequence[list[str]]) -> None:
        self._count = len(words)
        self._bm25 = bm25s.BM25(backend="numpy", csc_backend="scipy") if any(words) else None
        if self._bm25:
            self._bm25.index(list(words), show_progress=False)

    def scores(self, query_words: Sequence[str]) -> Floats:
        """One BM25 score for each document, scaled so that the best is at most 1."""
        if not (self._bm25 and query_words):
            return np.zeros(self._count, np.float32)
        scores: Floats = self._bm25.get_scores(list(dict.fromkeys(query_words)))
        return scores / max(float(scores.max()), 1.0)


class HybridSearch:
    def __init__(self, vectors: Floats, words: Sequence[list[str]], language: Language) -> None:
        self.vectors, self._words, self._word_weight = vectors, WordSearch(words), _WORD_WEIGHTS[language]

    def scores(self, query_vectors: Floats, query_words: Sequence[str]) -> Floats:
        """One score for each document: its cosine with the nearest query vector, plus a share for words."""
        cosines: Floats = np.max([self.vectors @ vector for vector in query_vectors], axis=0)
        return cosines + self._word_weight * self._words.scores(query_words)


def best_first(scores: Floats, count: int) -> list[int]:
    """The rows of the highest scores. Ties go to the earlier row."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable").tolist()  # type: ignore[no-any-return]
    cut = np.partition(scores, -count)[-count]
    rows = np.concatenate([np.flatnonzero(scores > cut), np.flatnonzero(scores == cut)])[:count]
    return rows[np.argsort(-scores[rows], kind="stable")].tolist()  # type: ignore[no-any-return]
