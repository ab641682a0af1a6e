"""Turns the verifier's logits and the level scores into calibrated probabilities and a decision to skip."""

from pathlib import Path

import msgspec
import numpy as np
from scipy.special import expit, log_softmax, softmax

from services.similarity_scorer.levels import WEIGHTS
from shared.grades import Levels
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.forms import Language

CALIBRATION_FILE = "calibration.json"


class Calibration(msgspec.Struct, frozen=True):
    temperature: float
    weights: list[float]
    """Of the linear mix, in the order of `mix_features`."""
    bias: float
    threshold: float
    """The chance of cover from which a question is skipped."""
    floor: float
    """The sum of the levels below which a statement is not worth the verifier's time."""

    def probabilities(self, logits: Floats) -> Floats:
        return softmax(logits / self.temperature, axis=-1)  # type: ignore[no-any-return]

    def cover_probability(self, logits: Floats, levels: Levels) -> float:
        return float(expit(np.dot(self.weights, mix_features(logits, levels)) + self.bias))


def mix_features(logits: Floats, levels: Levels) -> list[float]:
    """The log-probabilities of the three verdicts other than right, the log-odds of right, and the levels."""
    logs = log_softmax(logits)
    odds = logs[0] - np.logaddexp.reduce(logs[1:])
    return [float(odds), *logs[1:].tolist(), *msgspec.structs.astuple(levels)]


def load_calibrations(settings: Settings) -> dict[Language, Calibration]:
    path: Path = settings.weights(WEIGHTS / CALIBRATION_FILE)
    return msgspec.json.decode(path.read_bytes(), type=dict[Language, Calibration])
