"""The training loop, on a GPU if there is one."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

Example = TypeVar("Example")
Batch = TypeVar("Batch")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_REPORTS = 10

log = logging.getLogger(__name__)


def autocast() -> torch.autocast:
    """Mixed precision where it is faster; a CPU without bf16 would only emulate it."""
    native = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def length_batches(
    examples: Sequence[Example],
    size: int,
    length: Callable[[Example], int],
    *,
    epochs: int = 1,
    seed: int = 0,
) -> list[list[Example]]:
    """Shuffled batches of examples of like length, which keeps padding small."""
    rng = random.Random(seed)
    batches: list[list[Example]] = []
    for _ in range(epochs):
        order = sorted(examples, key=lambda example: length(example) * rng.uniform(0.85, 1.15))
        epoch = [order[start : start + size] for start in range(0, len(order), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches


def padded(sequences: Sequence[Sequence[int]], pad: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask, on the training device."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*sequence, *[pad] * (width - len(sequence))] for sequence in sequences])
    mask = torch.arange(width) < torch.tensor([len(sequence) for sequence in sequences])[:, None]
    return ids.to(DEVICE), mask.long().to(DEVICE)


def fit(
    model: torch.nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], torch.Tensor],
    *,
    learning_rate: float,
    checkpoint: Callable[[], None] = lambda: None,
) -> None:
    """One AdamW step a batch, with warm-up and linear decay. `checkpoint` runs at each tenth and at the end."""
    parameters = [parameter for parameter in model.to(DEVICE).parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, learning_rate, fused=True)
    steps, started = len(batches), time.monotonic()
    warm_up = steps // 16 + 1
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: min((s + 1) / warm_up, 1 - s / steps))
    losses = []
    model.train()
    for step, batch in enumerate(batches, 1):
        with autocast():
            value = loss(batch)
        value.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(value.detach())
        if step % (steps // _REPORTS + 1) == 0 or step == steps:
            mean = torch.stack(losses).mean().item()
            log.info("step %d of %d: loss %.4f after %.0f s", step, steps, mean, time.monotonic() - started)
            losses.clear()
            checkpoint()
            model.train()
    model.eval()
