"""The failure classifier for one language: the paper's methods, and the default that builds on them."""

import random
from pathlib import Path

import msgspec
from scipy.special import expit

from services.reader_failure_classifier.features import (
    Features,
    by_length,
    comparison_features,
    overlap_features,
    reader_features,
)
from services.reader_failure_classifier.heads import Head
from services.reader_failure_classifier.networks import Weights, question_only_logit, similarity_matrix_logit
from services.reader_failure_classifier.word_vectors import WordVectors
from shared.errors import Invalid
from shared.models.tensors import load_tensors
from shared.readings import Attempt, FailureMethod
from shared.settings import Settings
from shared.text.forms import Language

WEIGHTS = Path(__file__).parent / "weights"
OVERLAP_HEAD = "overlap"


def networks_file(language: Language) -> Path:
    return WEIGHTS / f"failure-networks-{language}.safetensors"


def heads_file(language: Language) -> Path:
    return WEIGHTS / f"failure-heads-{language}.json"


def head_name(attempt: Attempt) -> str:
    """Each reader has a head of its own, and another for each reader that it can be compared with."""
    return attempt.reading.model + (f" beside {attempt.other.model}" if attempt.other else "")


class Classifier(msgspec.Struct, frozen=True):
    vectors: WordVectors
    networks: Weights
    heads: dict[str, Head]

    def failure_probability(self, attempt: Attempt, method: FailureMethod = "combined") -> float:
        question, excerpt = attempt.question, attempt.reading.excerpt
        match method:
            case "combined":
                return self._combined(attempt)
            case "similarity_matrix":
                return float(expit(self._matrix_logit(attempt)))
            case "question_only":
                return float(expit(question_only_logit(self.networks, self.vectors.of(question))))
            case "overlap":
                return self.heads[OVERLAP_HEAD].probability(overlap_features(question, excerpt))
            case "chance":
                return random.Random(question).random()

    def features(self, attempt: Attempt) -> Features:
        question, reading = attempt.question, attempt.reading
        features = overlap_features(question, reading.excerpt) | reader_features(question, reading)
        features["similarity_matrix"] = self._matrix_logit(attempt)
        features |= by_length(features, reading.excerpt)
        return features | comparison_features(reading, attempt.other) if attempt.other else features

    def _combined(self, attempt: Attempt) -> float:
        if not attempt.reading.answer:
            return 1.0
        if (name := head_name(attempt)) not in self.heads:
            known = ", ".join(sorted(set(self.heads) - {OVERLAP_HEAD}))
            raise Invalid(f"The classifier cannot judge a reading by {name[:80]!r}. It knows: {known}.")
        return self.heads[name].probability(self.features(attempt))

    def _matrix_logit(self, attempt: Attempt) -> float:
        question, excerpt = self.vectors.of(attempt.question), self.vectors.of(attempt.reading.excerpt)
        return similarity_matrix_logit(self.networks, question, excerpt)


def load_classifier(language: Language, settings: Settings) -> Classifier:
    heads = msgspec.json.decode(settings.weights(heads_file(language)).read_bytes(), type=dict[str, Head])
    networks = load_tensors(settings.weights(networks_file(language)))
    return Classifier(WordVectors(language, settings), networks, heads)
