"""Tunes the two Korean span readers: first on English questions, which are plentiful, then on Korean."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer

from services.reader.builders import load_span_model
from services.reader.excerpts import ranked_windows
from services.reader.models import CAREFUL_KO, FAST_KO, ReaderModel
from services.reader.spans import MAX_TOKENS, answer_tokens
from services.reader.training.bases import base_tokenizer
from services.reader.training.examples import Example, load, near_misses, off_subject
from shared.models.recipes import base_folder
from shared.settings import Settings
from shared.training.loop import DEVICE, fit, length_batches, padded
from shared.training.lora import add_adapter, save_adapter


class Plan(NamedTuple):
    model: ReaderModel
    rank: int
    english_examples: int
    korean_epochs: int
    batch: int
    learning_rate: float


PLANS = (Plan(FAST_KO, 32, 18000, 4, 40, 1.5e-3), Plan(CAREFUL_KO, 8, 7000, 2, 24, 1e-3))
_NO_ANSWER_SHARE = 0.3


class Target(NamedTuple):
    ids: list[int]
    first: int
    last: int
    """Both are 0, the first token, where the window holds no answer."""


def train(data: Path, output: Path, settings: Settings) -> None:
    """Tune the fast and the careful Korean reader."""
    for plan in PLANS:
        tune(plan, data, output, settings)


def tune(plan: Plan, data: Path, output: Path, settings: Settings) -> None:
    torch.manual_seed(0)
    base = base_folder(plan.model.recipe.base, settings)
    batches = _batches(plan, data, base_tokenizer(base))
    network = load_span_model(base, None)
    add_adapter(network.model, plan.rank, whole=["qa_outputs", "LayerNorm"])

    def loss(batch: list[Target]) -> torch.Tensor:
        ids, mask = padded([target.ids for target in batch])
        logits = network(ids, mask).float().masked_fill(mask[..., None] == 0, -1e4)
        ends = torch.tensor([(target.first, target.last) for target in batch], device=DEVICE)
        return torch.nn.functional.cross_entropy(logits, ends)

    path = output / f"{plan.model.recipe.name}.safetensors"
    fit(
        network,
        batches,
        loss,
        learning_rate=plan.learning_rate,
        checkpoint=lambda: save_adapter(network.model, path),
    )


def _batches(plan: Plan, data: Path, tokenizer: Tokenizer) -> list[list[Target]]:
    rng = random.Random(0)
    tokenizer.enable_truncation(MAX_TOKENS)

    def examples(*sources: str) -> list[Example]:
        return [e for source in sources for e in load(data, source, "train") if not e.held_out]

    def targets(chosen: Sequence[Example]) -> list[Target]:
        return [target for example in chosen for target in _targets(example, tokenizer, plan.model.budget)]

    english, korean = examples("squad", "squad2", "new-wiki"), examples("korquad", "tydi-ko")
    stages = [targets(rng.sample(english, min(plan.english_examples, len(english))))]
    own = targets(korean)
    answered = [target for target in own if target.first]
    empty = [target for target in own if not target.first]
    empty += targets([*near_misses(korean), *off_subject(korean[::4], rng)])
    count = min(int(_NO_ANSWER_SHARE * len(answered)), len(empty))
    stages += [answered + rng.sample(empty, count) for _ in range(plan.korean_epochs)]
    return [
        batch
        for seed, stage in enumerate(stages)
        for batch in length_batches(stage, plan.batch, lambda target: len(target.ids), seed=seed)
    ]


def _targets(example: Example, tokenizer: Tokenizer, budget: int) -> Iterator[Target]:
    """The likeliest window that holds the answer, and the likeliest of all if that one lacks it."""
    windows = ranked_windows(example.question, example.passages, budget)
    if not any(answer in window.text for window in windows[:1] for answer in example.answers):
        yield from (Target(tokenizer.encode(example.question, w.text).ids, 0, 0) for w in windows[:1])
    if not example.answers or example.answer_start is None:
        return
    for window in windows:
        start = example.answer_start - window.sentences[0].start
        end = start + len(example.answers[0])
        if start >= 0 and end <= len(window.text):
            encoding = tokenizer.encode(example.question, window.text)
            offsets = encoding.offsets
            held = [
                i
                for i in answer_tokens(encoding, window.text)
                if offsets[i][1] > start and offsets[i][0] < end
            ]
            if held:
                yield Target(encoding.ids, held[0], held[-1])
            return
