"""Fits what stands between the served verifier and a decision: a temperature, a linear mix and its threshold.

The mix and the threshold are fitted on the skip sets, so the figures logged here are out of fold.
"""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from services.similarity_scorer.calibration import CALIBRATION_FILE, Calibration, mix_features
from services.similarity_scorer.judge import Finding, Judge
from services.similarity_scorer.levels import similarity
from services.similarity_scorer.training.pairs import Example, Pairs
from shared.datasets import read_rows
from shared.grades import Pair, Verdict
from shared.questions import Question
from shared.settings import Settings
from shared.text.forms import LANGUAGES, Language

Array = NDArray[np.float64]

# The limits are 5%, 10% and 25%. The sets are small, so the margin is about one and a half standard errors.
FALSE_SKIPS = {
    "en": {"other": 0.03, "wrong": 0.07, "partial": 0.19},
    "ko": {"other": 0.025, "wrong": 0.056, "partial": 0.17},
}
_LABELS = dict(zip(Verdict, ("covered", "partial", "wrong", "other"), strict=True))
_COVERED_LOST_TO_FLOOR = 0.01
_HELD_OUT, _FOLDS = {"en": 600, "ko": 300}, 5

log = logging.getLogger(__name__)


class Judged(NamedTuple):
    findings: Sequence[Finding]
    labels: NDArray[np.str_]

    def rows(self, places: NDArray[np.intp]) -> "Judged":
        return Judged([self.findings[place] for place in places], self.labels[places])


def train(data: Path, output: Path, settings: Settings) -> None:
    async def calibrate_all() -> dict[Language, Calibration]:
        judge = Judge(settings)
        return {language: await _calibrate(judge, language, data) for language in LANGUAGES}

    content = msgspec.json.format(msgspec.json.encode(asyncio.run(calibrate_all())))
    (output / CALIBRATION_FILE).write_bytes(content + b"\n")


async def _calibrate(judge: Judge, language: Language, data: Path) -> Calibration:
    async def find(question: str, references: Sequence[str], text: str) -> Finding:
        pair = Pair(Question(text=question, references=tuple(references)), text)
        return await judge.find(pair, await judge.signals(pair, references, text))

    examples, rows = (
        Pairs(data, language).held_out(_HELD_OUT[language]),
        read_rows(data, f"skip-{language}", "dev"),
    )
    held_out = await asyncio.gather(*(find(e.question, [e.reference], e.text) for e in examples))
    findings = await asyncio.gather(*(find(row["question"], row["references"], row["text"]) for row in rows))
    judged = Judged(findings, np.array([row["label"] for row in rows]))
    # The skip sets are long notes on computing. Without short school answers too, the mix would distrust those.
    single = [place for place, example in enumerate(examples) if len(example.verdicts) == 1]
    written = Judged(
        [held_out[place] for place in single], np.array([_LABELS[examples[p].verdicts[0]] for p in single])
    )
    _report_out_of_fold("skip set", judged, [row["group"] for row in rows], written, language)
    _report_out_of_fold(
        "held-out examples", written, [examples[p].question for p in single], judged, language
    )
    return _fit([judged, written], language, _temperature(np.stack([f.logits for f in held_out]), examples))


def _temperature(logits: Array, examples: Sequence[Example]) -> float:
    allowed = np.array([[verdict in example.verdicts for verdict in Verdict] for example in examples])

    def loss(temperature: float) -> float:
        return float(-np.log((softmax(logits / temperature, axis=1) * allowed).sum(axis=1)).mean())

    best = round(float(minimize_scalar(loss, bounds=(0.3, 10)).x), 3)
    chances = softmax(logits / best, axis=1)
    confidence, hits = chances.max(axis=1), allowed[np.arange(len(examples)), chances.argmax(axis=1)]
    log.info("held-out examples: accuracy %.3f at a mean confidence of %.3f", hits.mean(), confidence.mean())
    return best


def _fit(sets: Sequence[Judged], language: Language, temperature: float = 1.0) -> Calibration:
    """One mix for all the sets, and a threshold that keeps each of them within the limits."""
    findings = [finding for judged in sets for finding in judged.findings]
    labels = np.concatenate([judged.labels for judged in sets])
    features = np.array([mix_features(finding.logits, finding.signals) for finding in findings])
    mean, spread = features.mean(axis=0), features.std(axis=0)
    model = LogisticRegression(C=0.2, max_iter=1000).fit((features - mean) / spread, labels)
    weights = np.column_stack([model.coef_ / spread, model.intercept_ - model.coef_ @ (mean / spread)])
    sums = np.array([similarity(finding.signals.levels) for finding in findings])
    floor = round(float(np.quantile(sums[labels == "covered"], _COVERED_LOST_TO_FLOOR)), 3)

    calibration = Calibration(temperature, weights.round(4).tolist(), 1.0, floor)
    cuts = [
        np.quantile(_assurances(calibration, judged.findings)[judged.labels == label], 1 - rate)
        for judged in sets
        for label, rate in FALSE_SKIPS[language].items()
    ]
    return msgspec.structs.replace(calibration, threshold=round(float(max(cuts)), 4))


def _assurances(calibration: Calibration, findings: Sequence[Finding]) -> Array:
    return np.array([calibration.assurance(finding.logits, finding.signals) for finding in findings])


def _report_out_of_fold(
    name: str, judged: Judged, groups: Sequence[str], other: Judged, language: Language
) -> None:
    skipped = np.zeros(len(groups), bool)
    for fitted, tested in GroupKFold(_FOLDS).split(skipped, groups=groups):
        calibration = _fit([judged.rows(fitted), other], language)
        skipped[tested] = _assurances(calibration, judged.rows(tested).findings) >= calibration.threshold
    for label in ("covered", *FALSE_SKIPS[language]):
        result = binomtest(int(skipped[judged.labels == label].sum()), int((judged.labels == label).sum()))
        low, high = result.proportion_ci(method="wilson")
        log.info(
            "%s %s, %s, out of fold: %.3f skipped (%.3f to %.3f)",
            language,
            name,
            label,
            result.statistic,
            low,
            high,
        )
