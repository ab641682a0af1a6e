"""Reranking by consensus (minimum Bayes risk): the best question is most like the other likely ones."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

SHARPNESS = 2.0


class Scored(NamedTuple):
    keys: list[str]
    log_probability: float


def by_consensus(questions: Sequence[Scored]) -> list[Scored]:
    distinct = list({tuple(question.keys): question for question in questions if question.keys}.values())
    grams = [_grams(question.keys) for question in distinct]
    weights = [math.exp(SHARPNESS * question.log_probability) for question in distinct]

    def support(row: int) -> float:
        return sum(weight * _overlap(grams[row], other) for other, weight in zip(grams, weights, strict=True))

    return [distinct[row] for row in sorted(range(len(distinct)), key=support, reverse=True)]


def _grams(keys: Sequence[str]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(keys[at : at + size]) for size in (1, 2, 3, 4) for at in range(len(keys) - size + 1))


def _overlap(own: Counter[tuple[str, ...]], other: Counter[tuple[str, ...]]) -> float:
    return 2 * (own & other).total() / (own.total() + other.total())
