"""An end-to-end memory network whose output is a sentence vector (Jun, Kim and Zhang).

Memories, question and output all lie in one frozen sentence encoder's space. Each matrix is the identity
plus a low-rank change, so an untrained network already picks the sentence nearest the question, and a few
examples are enough to improve it.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from shared.models.tensors import Floats

HOPS, RANK = 3, 32

Weights = dict[str, Floats]
Array = Any
"""A numpy array when serving and a torch tensor when learning, so that both run this one definition."""

_SHARPNESS, _RECENCY = 20.0, 5.0


def untrained(dimensions: int, seed: int = 0) -> Weights:
    rng = np.random.default_rng(seed)
    weights = {"sharpness": np.ones(HOPS), "recency": np.zeros(HOPS), "keep": np.ones(HOPS)}
    weights |= {"scale": np.array([1 / (HOPS + 1)]), "bias": np.zeros(dimensions)}
    for matrix in ("address", "content", "output"):
        weights[f"{matrix}.down"] = rng.normal(0, dimensions**-0.5, (RANK, dimensions))
        weights[f"{matrix}.up"] = np.zeros((RANK, dimensions))
    return {name: value.astype(np.float32) for name, value in weights.items()}


def ages(count: int) -> Floats:
    """The temporal encoding of a story's sentences: 0 for the last, and more for earlier ones."""
    return np.log(np.arange(count, 0, -1, dtype=np.float32))


def predict(
    weights: Mapping[str, Array],
    questions: Array,
    memories: Array,
    age: Array,
    softmax: Callable[[Array], Array],
) -> Array:
    """The answers' vectors (batch, size), from questions (batch, size) and memories (batch, slots, size)."""

    def mapped(matrix: str, vectors: Array) -> Array:
        return vectors + vectors @ weights[f"{matrix}.down"].T @ weights[f"{matrix}.up"]

    state = questions
    for hop in range(HOPS):
        match = (memories @ mapped("address", state)[:, :, None])[:, :, 0]
        attention = softmax(
            _SHARPNESS * weights["sharpness"][hop] * match - _RECENCY * weights["recency"][hop] * age
        )
        recalled = (attention[:, None, :] @ memories)[:, 0]
        state = weights["keep"][hop] * state + mapped("content", recalled)
    return weights["scale"] * mapped("output", state) + weights["bias"]
