"""Trains the ABCNN to tell two right answers to one question from answers to different questions."""

import random
from collections import defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from services.similarity_scorer.abcnn import Abcnn
from services.similarity_scorer.levels import WEIGHTS, pair_features, word_matrix
from services.similarity_scorer.lexicon import VECTORS_FILE, WORDS_FILE, Lexicon
from shared.datasets import read_rows
from shared.grades import Verdict
from shared.models.tensors import Floats, save_tensors
from shared.settings import Settings
from shared.text.forms import LANGUAGES, Language
from shared.text.words import content_words
from shared.training.examples import written_clusters
from shared.training.loop import DEVICE, fit, length_batches

Example = tuple[str, str, float]

_PAIRS_PER_QUESTION = 60


def train(data: Path, output: Path, settings: Settings) -> None:
    lexicon = Lexicon.load(settings.weights(WEIGHTS / VECTORS_FILE), settings.weights(WEIGHTS / WORDS_FILE))
    content = cache(content_words)

    @cache
    def matrix(text: str) -> Floats:
        return word_matrix(content(text), lexicon)

    def loss(batch: list[Example]) -> torch.Tensor:
        a, b, targets = zip(*batch, strict=True)
        features = np.array([pair_features(content(x), content(y), lexicon) for x, y, _ in batch], np.float32)
        inputs = [np.stack(list(map(matrix, a))), np.stack(list(map(matrix, b))), features]
        logits = model(*(torch.from_numpy(array).to(DEVICE) for array in inputs))
        return functional.binary_cross_entropy_with_logits(logits, torch.tensor(targets, device=DEVICE))

    def save() -> None:
        tensors = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
        save_tensors(tensors, output / "abcnn.safetensors")

    torch.manual_seed(0)
    model = Abcnn()
    batches = length_batches(_examples(data), 64, lambda _: 1, epochs=2)
    fit(model, batches, loss, learning_rate=3e-3, checkpoint=save)


def _examples(data: Path) -> list[Example]:
    rng = random.Random(0)
    examples = [
        (row["a"], row["b"], row["score"])
        for name in ("sts-en", "sts-ko")
        for row in read_rows(data, name, "train")
    ]
    for groups in (*map(_written_groups, LANGUAGES), _graded_groups(data)):
        for place, answers in enumerate(groups):
            pairs = list(combinations(answers, 2))
            for a, b in rng.sample(pairs, min(len(pairs), _PAIRS_PER_QUESTION)):
                # Questions are listed by subject, so one listed nearby gives a harder negative than any.
                nearby = groups[(place + rng.choice([-2, -1, 1, 2])) % len(groups)]
                other = rng.choice(nearby if rng.random() < 0.7 else rng.choice(groups))
                examples += [(b, a, 1.0), (other, a, float(other in answers))]
    return examples


def _written_groups(language: Language) -> list[list[str]]:
    items = [item for cluster in written_clusters(language) for item in cluster]
    return [[item.reference, *item.texts(Verdict.RIGHT)] for item in items]


def _graded_groups(data: Path) -> list[list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for name in ("scientsbank", "beetle", "saf"):
        for row in read_rows(data, name, "train"):
            if row["label"] == "correct":
                groups[f"{name} {row['question_id']}"].append(row["text"])
    return list(groups.values())
