"""BM25 over word counts.

Weights are worked out at query time, so that changing one question of a large bank counts only its own words.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shared.models.tensors import Floats

_K1, _B = 1.5, 0.75


class WordSearch:
    """Never changed once it is made."""

    def __init__(self, columns: dict[str, int], counts: sparse.csc_array) -> None:
        self._columns, self._counts = columns, counts
        lengths = counts.sum(axis=1)
        self._damping = _K1 * (1 - _B + _B * lengths * len(lengths) / max(lengths.sum(), 1))

    @classmethod
    def of(cls, documents: Sequence[Sequence[str]]) -> "WordSearch":
        return cls({}, sparse.csc_array((0, 0), dtype=np.float32)).revised(
            documents, np.arange(len(documents))
        )

    def revised(self, added: Sequence[Sequence[str]], rows: NDArray[Any]) -> "WordSearch":
        """A search of `rows`, which number this one's documents and then the added ones."""
        columns = dict(self._columns)
        used = np.fromiter((columns.setdefault(word, len(columns)) for word in chain(*added)), np.int32)
        starts = np.cumsum([0, *map(len, added)], dtype=np.int32)
        new = sparse.csr_array((np.ones(len(used), np.float32), used, starts), (len(added), len(columns)))
        new.sum_duplicates()
        old = self._counts.tocsr()
        old.resize(old.shape[0], len(columns))
        return WordSearch(columns, sparse.vstack([old, new], "csr")[rows].tocsc())

    def holders(self, word: str) -> int:
        """How many documents have the word."""
        return len(self._postings(word)[0])

    def scores(self, query: Sequence[str]) -> Floats:
        """One score for each document, scaled so that the best is at most 1."""
        scores = np.zeros(len(self._damping), np.float32)
        for rows, counts in map(self._postings, dict.fromkeys(query)):
            rarity = np.log1p((len(scores) - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * counts / (counts + self._damping[rows])
        return scores / scores.max(initial=1)  # type: ignore[no-any-return]

    def _postings(self, word: str) -> tuple[NDArray[np.int32], Floats]:
        column = self._columns.get(word)
        span = slice(0) if column is None else slice(*self._counts.indptr[column : column + 2])
        return self._counts.indices[span], self._counts.data[span]
