"""Turns the verifier's logits and the cheap signals into calibrated probabilities and a decision to skip."""

import math

import msgspec
import numpy as np
from scipy.special import log_softmax, softmax

from services.similarity_scorer.levels import WEIGHTS
from services.similarity_scorer.signals import Signals
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.forms import Language

CALIBRATION_FILE = "calibration.json"

# In a quiz, most unfair skips are of a question with a part that the learner never named: "and how does it work?"
_WHOLE_SUBJECT, _UNNAMED_PART_PENALTY = 0.9, 0.15


class Calibration(msgspec.Struct, frozen=True):
    temperature: float
    weights: list[list[float]]
    """The linear mix: a row for each label of the skip sets, `covered` first, over `mix_features`."""
    threshold: float
    """The assurance from which a question is skipped."""
    floor: float
    """The sum of the levels below which a statement is not worth the verifier's time."""

    def probabilities(self, logits: Floats) -> Floats:
        return softmax(logits / self.temperature, axis=-1)  # type: ignore[no-any-return]

    def cover_probability(self, logits: Floats, signals: Signals) -> float:
        return float(softmax(np.dot(self.weights, [*mix_features(logits, signals), 1]))[0])

    def assurance(self, logits: Floats, signals: Signals) -> float:
        """What the threshold is compared with."""
        unnamed = _UNNAMED_PART_PENALTY * (signals.subject < _WHOLE_SUBJECT)
        return self.cover_probability(logits, signals) * may_cover(logits) - unnamed


def mix_features(logits: Floats, signals: Signals) -> list[float]:
    return [
        *log_softmax(logits).tolist(),
        *msgspec.structs.astuple(signals.levels),
        signals.support,
        signals.subject,
        math.log(len(signals.reference)),
    ]


def may_cover(logits: Floats) -> bool:
    """The verifier is quick to call another author's right answer partial, so the mix decides between those two."""
    return bool(logits.argmax() <= 1)


def load_calibrations(settings: Settings) -> dict[Language, Calibration]:
    content = settings.weights(WEIGHTS / CALIBRATION_FILE).read_bytes()
    return msgspec.json.decode(content, type=dict[Language, Calibration])
