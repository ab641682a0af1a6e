"""The paper's two networks (Han et al.), run in numpy. training/networks.py has them in torch."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from shared.models.tensors import Floats

Weights = Mapping[str, Floats]


def pooled_similarity(question: Floats, passage: Floats) -> tuple[Floats, Floats]:
    """The word similarity matrix, max-pooled both ways: a number for each question and each passage word."""
    matrix = question @ passage.T
    return matrix.max(axis=1)[:, None], matrix.max(axis=0)[:, None]


def similarity_matrix_logit(weights: Weights, question: Floats, passage: Floats) -> float:
    by_question, by_passage = pooled_similarity(question, passage)
    encoded = [
        _encoded(weights, "similarity_matrix.encoders.0", by_question),
        _encoded(weights, "similarity_matrix.encoders.1", by_passage),
    ]
    return _linear(weights, "similarity_matrix.linear", np.concatenate(encoded))


def question_only_logit(weights: Weights, question: Floats) -> float:
    return _linear(weights, "question_only.linear", _encoded(weights, "question_only.encoders.0", question))


def _linear(weights: Weights, name: str, inputs: Floats) -> float:
    return float((weights[f"{name}.weight"] @ inputs + weights[f"{name}.bias"])[0])


def _encoded(weights: Weights, name: str, inputs: Floats) -> Floats:
    """An LSTM's states, max-pooled over time."""
    recurrent = weights[f"{name}.weight_hh_l0"]
    driven = (
        inputs @ weights[f"{name}.weight_ih_l0"].T
        + weights[f"{name}.bias_ih_l0"]
        + weights[f"{name}.bias_hh_l0"]
    )
    state = cell = np.zeros(recurrent.shape[1], np.float32)
    states = []
    for step in driven:
        gates = (step + recurrent @ state).reshape(4, -1)
        admit, keep, _, emit = expit(gates)
        cell = keep * cell + admit * np.tanh(gates[2])
        state = emit * np.tanh(cell)
        states.append(state)
    pooled: Floats = np.max(states, axis=0)
    return pooled
