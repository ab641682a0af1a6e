"""Trains the paper's two networks: the similarity matrix, and the LSTM that sees only the question."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from services.reader_failure_classifier.networks import pooled_similarity
from shared.models.tensors import Floats
from shared.training.loop import DEVICE, fit, length_batches

HIDDEN = 32
_BATCH = 64


class Sample(NamedTuple):
    sequences: Sequence[Floats]
    failed: bool


class PooledLstms(nn.Module):
    """An LSTM for each sequence, max-pooled over time, and one linear layer over them all."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(nn.LSTM(width, HIDDEN, batch_first=True) for width in widths)
        self.linear = nn.Linear(HIDDEN * len(widths), 1)

    def forward(self, batch: Sequence[Sequence[Floats]]) -> torch.Tensor:
        pooled = []
        for encoder, sequences in zip(self.encoders, zip(*batch, strict=True), strict=True):
            inputs = nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, sequences)), batch_first=True)
            padding = torch.arange(inputs.shape[1]) >= torch.tensor([len(s) for s in sequences])[:, None]
            states, _ = encoder(inputs.to(DEVICE))
            pooled.append(states.masked_fill(padding[..., None].to(DEVICE), -1).amax(dim=1))
        logits: torch.Tensor = self.linear(torch.cat(pooled, dim=1))[:, 0]
        return logits


def train_networks(
    questions: Sequence[Floats], passages: Sequence[Floats], failed: Sequence[bool]
) -> dict[str, Floats]:
    """Both networks' weights, from the word vectors of each question and of its passage."""
    torch.manual_seed(0)
    pooled = [pooled_similarity(*pair) for pair in zip(questions, passages, strict=True)]
    networks = nn.ModuleDict(
        {
            "similarity_matrix": _trained(list(map(Sample, pooled, failed)), epochs=8, learning_rate=0.02),
            "question_only": _trained(
                [Sample([q], f) for q, f in zip(questions, failed, strict=True)],
                epochs=3,
                learning_rate=0.005,
            ),
        }
    )
    return {name: tensor.cpu().numpy() for name, tensor in networks.state_dict().items()}


def _trained(samples: Sequence[Sample], epochs: int, learning_rate: float) -> PooledLstms:
    network = PooledLstms([sequence.shape[1] for sequence in samples[0].sequences])

    def loss(batch: Sequence[Sample]) -> torch.Tensor:
        outcomes = torch.tensor([float(sample.failed) for sample in batch], device=DEVICE)
        logits = network([sample.sequences for sample in batch])
        return nn.functional.binary_cross_entropy_with_logits(logits, outcomes)

    batches = length_batches(samples, _BATCH, lambda sample: len(sample.sequences[-1]), epochs=epochs)
    fit(network, batches, loss, learning_rate=learning_rate)
    return network
