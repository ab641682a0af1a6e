import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from services.reader_failure_classifier.heads import Head, fit_head
from services.reader_failure_classifier.networks import (
    pooled_similarity,
    question_only_logit,
    similarity_matrix_logit,
)
from services.reader_failure_classifier.training.networks import PooledLstms, train_networks


def unit_vectors(rng, count):
    vectors = rng.normal(size=(count, 16)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_the_served_networks_equal_torchs_on_a_padded_batch():
    rng = np.random.default_rng(0)
    networks = torch.nn.ModuleDict(
        {"similarity_matrix": PooledLstms([1, 1]), "question_only": PooledLstms([16])}
    )
    weights = {name: tensor.numpy() for name, tensor in networks.state_dict().items()}
    pairs = [(unit_vectors(rng, 3), unit_vectors(rng, 20)), (unit_vectors(rng, 7), unit_vectors(rng, 1))]
    matrix = networks["similarity_matrix"]([pooled_similarity(*pair) for pair in pairs]).tolist()
    alone = networks["question_only"]([[question] for question, _ in pairs]).tolist()
    assert [similarity_matrix_logit(weights, *pair) for pair in pairs] == pytest.approx(matrix, abs=1e-5)
    assert [question_only_logit(weights, q) for q, _ in pairs] == pytest.approx(alone, abs=1e-5)


def test_the_similarity_matrix_learns_that_a_passage_without_the_questions_words_fails():
    rng = np.random.default_rng(0)
    failed = [bool(i % 2) for i in range(320)]
    passages = [unit_vectors(rng, 8) for _ in failed]
    questions = [unit_vectors(rng, 3) if f else p[2:5] for f, p in zip(failed, passages, strict=True)]
    weights = train_networks(questions[:300], passages[:300], failed[:300])
    logits = [similarity_matrix_logit(weights, *pair) for pair in zip(questions, passages, strict=True)]
    assert [logit > 0 for logit in logits[300:]] == failed[300:]


def outcomes(count, bias):
    rng = np.random.default_rng(0)
    values = rng.normal([0, 5], [1, 3], (count, 2))
    failed = rng.random(count) < expit(bias + values @ [2, -0.5])
    return values, [{"a": a, "b": b} for a, b in values], list(failed)


def test_a_head_is_scikit_learns_logistic_regression():
    values, examples, failed = outcomes(500, bias=1)
    head, theirs = fit_head(examples, failed, strength=0), LogisticRegression(C=1e9).fit(values, failed)
    assert [head.probability(e) for e in examples] == pytest.approx(
        theirs.predict_proba(values)[:, 1], abs=0.01
    )


def test_recalibrating_moves_a_head_as_far_as_the_evidence_warrants():
    shipped, typical = Head(1.0, {"a": 2.0, "b": -0.5, "unseen": 3.0}), {"a": 0, "b": 5}
    few, many = (fit_head(*outcomes(count, bias=3)[1:], prior=shipped) for count in (5, 3000))
    assert few.probability(typical) == pytest.approx(shipped.probability(typical), abs=0.05)
    assert many.probability(typical) == pytest.approx(expit(0.5), abs=0.05)
    assert many.weights["unseen"] == 3.0
