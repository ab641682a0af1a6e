"""The share of rows with each label that a quiz would skip, with 95% Wilson intervals.

The shipped mix and threshold were fitted on dev. `nextq train calibration` prints dev's out-of-fold figures.
"""

from pathlib import Path

from scipy.stats import binomtest

from benchmarks.asking import sample
from benchmarks.quizzing import graded
from nextq import Client
from services.cli.suite import Suite
from shared.datasets import read_rows
from shared.text.forms import LANGUAGES


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures = {}
    with Client(suite.address, suite.key) as client:
        for language in LANGUAGES:
            rows = sample(read_rows(data, f"skip-{language}", split), limit)
            grades = graded(client, rows)
            for label in ("covered", "partial", "other", "wrong"):
                skips = [
                    grade.covers for grade, row in zip(grades, rows, strict=True) if row["label"] == label
                ]
                key, result = f"{language}_{label}", binomtest(sum(skips), max(len(skips), 1))
                figures[key] = result.statistic
                figures[f"{key}_low"], figures[f"{key}_high"] = result.proportion_ci(method="wilson")
    return figures
