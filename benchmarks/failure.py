"""How well the classifier foresees the fast reader's failures, and how right the answers shown are."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import get_args

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.asking import ask_with_passage, sample
from nextq.v1.ask_pb2 import ASK_OUTCOME_ANSWERED
from services.cli.suite import Suite
from services.orchestrator.readers import Readers
from shared.datasets import Row, read_rows
from shared.readings import FAILURE_F1, Attempt, FailureMethod, Query
from shared.text.forms import Language
from shared.text.overlap import answer_f1

_BINS = 5


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures: dict[str, float] = {}
    sets: dict[str, Language] = {"triviaqa": "en", "korquad": "ko"}
    for name, language in sets.items():
        found = asyncio.run(_first_reader(suite, sample(read_rows(data, name, split), limit), language))
        figures |= {f"{name}_{key}": value for key, value in found.items()}
    rows = read_rows(data, "new-wiki", split) + read_rows(data, "squad2", split)
    return figures | _shown(suite, sample(rows, limit))


def negative_predictive_value(failed: Sequence[bool], suspicion: Sequence[float]) -> float:
    """The share of failures among the N most suspect, N being the number of failures."""
    most_suspect = np.argsort(suspicion, kind="stable")[::-1][: sum(failed)]
    return fmean(failed[i] for i in most_suspect)


def calibration_error(failed: Sequence[bool], probabilities: Sequence[float]) -> float:
    """The mean gap between the predicted and the real failure rate, over bins of equal size."""
    gaps = (np.array(probabilities) - failed)[np.argsort(probabilities)]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, _BINS)) / len(gaps))


async def _first_reader(suite: Suite, rows: Sequence[Row], language: Language) -> dict[str, float]:
    readers = Readers(suite.settings)
    attempts = [
        Attempt(r["question"], await readers.read(Query(r["question"], [r["context"]]), "fast")) for r in rows
    ]
    failed = [
        answer_f1(attempt.reading.answer, row["answers"], language) < FAILURE_F1
        for attempt, row in zip(attempts, rows, strict=True)
    ]
    suspicions = {"confidence_": [1 - attempt.reading.confidence for attempt in attempts]}
    for method in get_args(FailureMethod):
        assessments = [(await readers.assess([attempt], method))[0] for attempt in attempts]
        suspicions["" if method == "combined" else f"{method}_"] = [
            a.failure_probability for a in assessments
        ]
    figures = {"questions": len(rows), "failure_rate": fmean(failed)}
    for prefix, suspicion in suspicions.items():
        figures[f"{prefix}npv"] = negative_predictive_value(failed, suspicion)
        figures[f"{prefix}auroc"] = float(roc_auc_score(failed, suspicion))
    return figures | {"calibration_error": calibration_error(failed, suspicions[""])}


def _shown(suite: Suite, rows: Sequence[Row]) -> dict[str, float]:
    pairs = zip(ask_with_passage(suite, rows), rows, strict=True)
    shown = [(reply, row) for reply, row in pairs if reply.outcome == ASK_OUTCOME_ANSWERED]
    return {
        "shown_precision": fmean(
            answer_f1(reply.answer, row["answers"], "en") >= FAILURE_F1 for reply, row in shown
        ),
        "shown_coverage": sum(bool(row["answers"]) for _, row in shown)
        / sum(bool(r["answers"]) for r in rows),
        "shown_questions": len(rows),
    }
