"""Tunes a T5 model's adapter on prompts, each with the text to write."""

from collections.abc import Sequence
from pathlib import Path

import torch

from shared.training.loop import fit, length_batches, padded
from shared.training.lora import save_adapter

Pair = tuple[list[int], list[int]]
"""The token ids of a prompt and of its text."""

_IGNORED = -100


def tune(
    model: torch.nn.Module,
    pairs: Sequence[Pair],
    path: Path,
    *,
    batch: int,
    epochs: int,
    learning_rate: float,
) -> None:
    def loss(some: list[Pair]) -> torch.Tensor:
        ids, mask = padded([prompt for prompt, _ in some])
        labels, _ = padded([text for _, text in some], _IGNORED)
        value: torch.Tensor = model(input_ids=ids, attention_mask=mask, labels=labels, use_cache=False).loss
        return value

    batches = length_batches(pairs, batch, lambda pair: len(pair[0]), epochs=epochs)
    fit(model, batches, loss, learning_rate=learning_rate, checkpoint=lambda: save_adapter(model, path))
