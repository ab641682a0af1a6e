"""Fits what stands between the served verifier and a decision: a temperature, a linear mix and its threshold.

The mix and the threshold are fitted on the skip sets, so the figures logged here are out of fold.
"""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from services.similarity_scorer.calibration import CALIBRATION_FILE, Calibration, mix_features
from services.similarity_scorer.judge import Judge
from services.similarity_scorer.levels import similarity
from services.similarity_scorer.training.pairs import Example, Pairs
from shared.datasets import Row, read_rows
from shared.grades import Verdict
from shared.settings import Settings
from shared.text.forms import LANGUAGES, Language

Array = NDArray[np.float64]

# The limits are 5%, 10% and 25%. The sets are small, so the margin is about one and a half standard errors.
FALSE_SKIPS = {
    "en": {"other": 0.025, "wrong": 0.07, "partial": 0.19},
    "ko": {"other": 0.025, "wrong": 0.056, "partial": 0.17},
}
_COVERED_LOST_TO_FLOOR = 0.01
_FOLDS = 5

log = logging.getLogger(__name__)


def train(data: Path, output: Path, settings: Settings) -> None:
    async def calibrate_all() -> dict[Language, Calibration]:
        judge = Judge(settings)
        return {language: await _calibrate(judge, language, data) for language in LANGUAGES}

    (output / CALIBRATION_FILE).write_bytes(
        msgspec.json.format(msgspec.json.encode(asyncio.run(calibrate_all()))) + b"\n"
    )


async def _calibrate(judge: Judge, language: Language, data: Path) -> Calibration:
    held_out = Pairs(data, language).held_out()
    findings = await asyncio.gather(*(judge.find(e.question, [e.reference], e.text) for e in held_out))
    temperature = _temperature(np.stack([finding.logits for finding in findings]), held_out)

    rows = read_rows(data, f"skip-{language}", "dev")
    findings = await asyncio.gather(*(judge.find(r["question"], r["references"], r["text"]) for r in rows))
    scorer, _ = await judge.load(language)
    levels = [scorer.compare(scorer.prepare(f.window), [scorer.prepare(f.reference)])[0] for f in findings]
    features = np.array(
        [mix_features(finding.logits, its) for finding, its in zip(findings, levels, strict=True)]
    )
    is_right = np.array([finding.logits.argmax() == 0 for finding in findings])
    labels = np.array([row["label"] for row in rows])
    log.info("%s, skipped out of fold: %s", language, _out_of_fold(features, is_right, rows, language))

    weights, bias, threshold = _fit(features, is_right, labels, language)
    floor = np.quantile(np.array(list(map(similarity, levels)))[labels == "covered"], _COVERED_LOST_TO_FLOOR)
    return Calibration(
        temperature, weights.round(4).tolist(), round(bias, 4), round(threshold, 4), round(float(floor), 3)
    )


def _temperature(logits: Array, examples: Sequence[Example]) -> float:
    allowed = np.array([[verdict in example.verdicts for verdict in Verdict] for example in examples])

    def loss(temperature: float) -> float:
        return float(-np.log((softmax(logits / temperature, axis=1) * allowed).sum(axis=1)).mean())

    best = round(float(minimize_scalar(loss, bounds=(0.3, 10)).x), 3)
    chances = softmax(logits / best, axis=1)
    confidence, hits = chances.max(axis=1), allowed[np.arange(len(examples)), chances.argmax(axis=1)]
    log.info("held out: accuracy %.3f at a mean confidence of %.3f", hits.mean(), confidence.mean())
    return best


def _fit(
    features: Array, is_right: NDArray[np.bool_], labels: NDArray[np.str_], language: Language
) -> tuple[Array, float, float]:
    model = LogisticRegression(C=0.3, max_iter=1000).fit(features, labels == "covered")
    chances = model.predict_proba(features)[:, 1] * is_right
    cuts = [
        np.quantile(chances[labels == label], 1 - rate, method="higher")
        for label, rate in FALSE_SKIPS[language].items()
    ]
    # Never skip on less than even odds, however easy the set's negatives are.
    return model.coef_[0], float(model.intercept_[0]), max(0.5, float(max(cuts)) + 1e-4)


def _out_of_fold(
    features: Array, is_right: NDArray[np.bool_], rows: Sequence[Row], language: Language
) -> str:
    labels, skipped = np.array([row["label"] for row in rows]), np.zeros(len(rows), bool)
    for fitted, tested in GroupKFold(_FOLDS).split(features, groups=[row["group"] for row in rows]):
        weights, bias, threshold = _fit(features[fitted], is_right[fitted], labels[fitted], language)
        skipped[tested] = is_right[tested] & (expit(features[tested] @ weights + bias) >= threshold)
    return ", ".join(
        f"{label} {skipped[labels == label].mean():.3f}" for label in ("covered", *FALSE_SKIPS[language])
    )
