"""Beam search that does not repeat itself."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from services.question_generator.korean.graphs import Ids
from services.question_generator.korean.source import END, EXAM, PAD, PLAIN, UNKNOWN
from shared.models.tensors import Floats

MAX_STEPS = 56

Step = Callable[[Ids, Floats | None], tuple[Floats, Floats]]


class Found(NamedTuple):
    ids: list[int]
    log_probability: float
    """The mean over its morphemes and its end."""


def beam_search(step: Step, opening: int, beams: int, allowance: Mapping[int, int]) -> list[Found]:
    """Finished questions, the likeliest first. An id in `allowance` is written at most that many times."""
    written, totals, past = np.array([[opening]], np.int64), np.zeros(1, np.float32), None
    found: list[Found] = []
    never = [PAD, UNKNOWN, PLAIN, EXAM, *(number for number, times in allowance.items() if not times)]
    for length in range(1, MAX_STEPS):
        following, past = step(written, past)
        scores = following[:, -1] + totals[:, None]
        for row, ids in zip(scores, written.tolist(), strict=True):
            row[[number for number in (*never, *_banned(ids, allowance)) if number < len(row)]] = -np.inf
        best = np.argpartition(-scores, 2 * beams, axis=None)[: 2 * beams]
        rows, ids = np.unravel_index(best[np.argsort(-scores.flat[best])], scores.shape)
        ended = rows[:beams][ids[:beams] == END]
        found += [Found(written[row, 1:].tolist(), float(scores[row, END]) / length) for row in ended]
        rows, ids = rows[ids != END][:beams], ids[ids != END][:beams]
        written, totals, past = np.column_stack([written[rows], ids]), scores[rows, ids], past[:, rows]
        found.sort(key=lambda one: -one.log_probability)
        if len(found) >= beams and totals[0] / length < found[beams // 2].log_probability:
            break
    return found


def likelihoods(step: Step, opening: int, questions: Sequence[Sequence[int]]) -> list[float]:
    """The mean log probability of each given question, on the scale of `beam_search`."""
    width = max(map(len, questions)) + 2
    rows = np.array([[opening, *ids, END, *[PAD] * (width - len(ids) - 2)] for ids in questions], np.int64)
    following, _ = step(rows[:, :-1], None)
    wanted = np.where(rows[:, 1:] < following.shape[2], rows[:, 1:], UNKNOWN)
    chosen = np.take_along_axis(following, wanted[..., None], 2)[..., 0]
    return [float(row[: len(ids) + 1].mean()) for row, ids in zip(chosen, questions, strict=True)]


def _banned(ids: list[int], allowance: Mapping[int, int]) -> list[int]:
    """Ids that would repeat a run of three, or use a word more often than is allowed."""
    repeats = [ids[at + 2] for at in range(len(ids) - 2) if ids[at : at + 2] == ids[-2:]]
    spent = [number for number, count in Counter(ids).items() if count >= allowance.get(number, MAX_STEPS)]
    return [*repeats, *spent]
