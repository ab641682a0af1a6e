"""Paper 1's table 6: the bank ranked by each sum of the word, phrase and sentence scores.

No call ranks a whole bank this way, so this one runs the scorer's code in process.
"""

from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.asking import sample
from benchmarks.quizzing import ranking_figures
from services.cli.suite import Suite
from services.similarity_scorer.levels import LevelScorer
from shared.datasets import read_rows
from shared.text.forms import LANGUAGES

_LEVELS = ("word", "phrase", "sentence")
_AT_ONCE = 256


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    scorer, figures = LevelScorer(suite.settings), {}
    for language in LANGUAGES:
        bank, rows = (
            read_rows(data, f"similar-{language}", "bank"),
            sample(read_rows(data, f"similar-{language}", split), limit),
        )
        answers, ids = [scorer.prepare(row["answer"]) for row in bank], np.array([row["id"] for row in bank])
        scores = np.empty((len(rows), len(bank), len(_LEVELS)), np.float32)
        for place, row in enumerate(rows):
            text = scorer.prepare(row["text"])
            found = [
                x
                for start in range(0, len(bank), _AT_ONCE)
                for x in scorer.compare(text, answers[start : start + _AT_ONCE])
            ]
            scores[place] = [(x.word_overlap + x.word_vectors, x.phrase, x.sentence) for x in found]
        for chosen in (list(c) for size in (1, 2, 3) for c in combinations(range(len(_LEVELS)), size)):
            name = "_".join([language, *(_LEVELS[level] for level in chosen)])
            rankings = ids[np.argsort(-scores[:, :, chosen].sum(axis=2), axis=1)].tolist()
            figures[f"{name}_mrr"], figures[f"{name}_map"] = ranking_figures(rankings, rows)
    return figures
