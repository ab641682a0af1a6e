"""Unit vectors kept in 8 bits, and searched in full.

A search is bound by memory traffic, so a quarter of the size is four times as fast: about 3 ms for 100,000
vectors, with cosines right to 0.003. An approximate index would have to be rebuilt, and could miss a duplicate.
"""

from collections.abc import Sequence
from typing import Any, Self

import numkong
import numpy as np
from numpy.typing import NDArray

from services.retriever.encoder import DIMENSIONS
from shared.models.tensors import Floats

_ROW = np.dtype([("codes", np.int8, DIMENSIONS), ("step", "<f4")])
PACKING = str(_ROW)
"""Names the form of `to_bytes`, so that a cache never reads one form as another."""


class Vectors:
    def __init__(self, codes: NDArray[np.int8], steps: Floats) -> None:
        self._codes, self._steps = codes, steps

    @classmethod
    def of(cls, rows: Floats) -> Self:
        steps = np.abs(rows).max(axis=1, initial=1e-9) / np.float32(127)
        return cls(np.rint(rows / steps[:, None]).astype(np.int8), steps)

    @classmethod
    def joined(cls, parts: Sequence["Vectors"]) -> Self:
        parts = [NO_VECTORS, *parts]
        return cls(np.concatenate([p._codes for p in parts]), np.concatenate([p._steps for p in parts]))

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        rows = np.frombuffer(packed, _ROW)
        return cls(rows["codes"].copy(), rows["step"].copy())

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self), _ROW)
        rows["codes"], rows["step"] = self._codes, self._steps
        return rows.tobytes()

    def __len__(self) -> int:
        return len(self._steps)

    def taken(self, rows: Sequence[int] | NDArray[Any]) -> "Vectors":
        return Vectors(self._codes[rows], self._steps[rows])

    def floats(self) -> Floats:
        return self._codes * self._steps[:, None]

    def cosines(self, queries: "Vectors") -> Floats:
        """For each of these vectors, its cosine with the nearest query."""
        if not len(self):
            return np.empty(0, np.float32)
        products = np.asarray(numkong.cdist(queries._codes, self._codes, metric="dot", out_dtype="float32"))
        nearest: Floats = (products * queries._steps[:, None]).max(axis=0)
        return nearest * self._steps


NO_VECTORS = Vectors(np.empty((0, DIMENSIONS), np.int8), np.empty(0, np.float32))


def best_first(scores: Floats, count: int) -> list[int]:
    """The rows of the highest scores. Ties go to the earlier row."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable").tolist()  # type: ignore[no-any-return]
    cut = np.partition(scores, -count)[-count]
    rows = np.concatenate([np.flatnonzero(scores > cut), np.flatnonzero(scores == cut)])[:count]
    return rows[np.argsort(-scores[rows], kind="stable")].tolist()  # type: ignore[no-any-return]
