"""Logistic regression on named features. Fitted to real outcomes, its output is a calibrated probability."""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from services.reader_failure_classifier.features import Features


class Head(msgspec.Struct, frozen=True):
    bias: float = 0.0
    weights: dict[str, float] = {}

    def probability(self, features: Features) -> float:
        return float(expit(self.bias + sum(w * features.get(name, 0) for name, w in self.weights.items())))


def fit_head(
    examples: Sequence[Features], failed: Sequence[bool], prior: Head | None = None, strength: float = 10.0
) -> Head:
    """The head that best predicts `failed` while staying near `prior`.

    With a shipped head as the prior this recalibrates it: a handful of examples move it a little, and
    thousands replace it. `strength` is how hard the prior pulls on each standardised weight.
    """
    prior = prior or Head()
    names = sorted({*prior.weights, *(name for example in examples for name in example)})
    values = np.array([[example.get(name, 0) for name in names] for example in examples], np.float64)
    before = np.array([prior.weights.get(name, 0) for name in names])
    centre, spread = values.mean(axis=0), values.std(axis=0).clip(0.25)
    inputs = np.column_stack([np.ones(len(values)), (values - centre) / spread])
    offsets, outcomes = prior.bias + values @ before, np.array(failed, np.float64)

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + inputs @ change
        value = (np.logaddexp(0, logits) - outcomes * logits).sum() + strength * change @ change / 2
        return value, inputs.T @ (expit(logits) - outcomes) + strength * change

    change = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x
    slopes = change[1:] / spread
    weights = {name: round(float(w), 5) for name, w in zip(names, before + slopes, strict=True)}
    return Head(round(float(prior.bias + change[0] - slopes @ centre), 5), weights)
