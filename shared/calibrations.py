"""A course's correction of the failure classifier's probabilities (Platt scaling)."""

import math

import msgspec


class Calibration(msgspec.Struct, frozen=True):
    """FitCalibrationResponse in ask_back.proto describes the fields. The default changes nothing."""

    slope: float = 1.0
    bias: float = 0.0
    floor: float = 1.0

    def corrected(self, probability: float) -> float:
        if probability >= 1:  # An empty answer is wrong in any course.
            return probability
        log_odds = self.slope * logit(max(probability, self.floor)) + self.bias
        scaled = (1 + math.tanh(log_odds / 2)) / 2
        return scaled if probability >= self.floor else min(probability, scaled)


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))
