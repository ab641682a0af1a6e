"""Tunes the careful English reader to answer, or decline, from the excerpts that it will really be shown."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM

from services.reader.excerpts import best_sentences
from services.reader.models import CAREFUL_EN
from services.reader.spans import MAX_TOKENS
from services.reader.training.bases import base_tokenizer
from services.reader.training.examples import TALES, Example, in_course, load, near_misses, off_subject
from services.reader.writer import DECLINED, MAX_ANSWER_TOKENS, joined, prompt
from shared.models.export import load_base
from shared.models.recipes import base_folder
from shared.settings import Settings
from shared.training.lora import add_adapter
from shared.training.seq2seq import tune

_RANK, _BATCH, _LEARNING_RATE = 8, 32, 1.5e-3


def train(data: Path, output: Path, settings: Settings) -> None:
    """Tune the careful English reader."""
    torch.manual_seed(0)
    base = base_folder(CAREFUL_EN.recipe.base, settings)
    tokenizer = base_tokenizer(base)
    tokenizer.enable_truncation(MAX_TOKENS)
    pairs = [
        (tokenizer.encode(text).ids, tokenizer.encode(answer).ids[:MAX_ANSWER_TOKENS])
        for text, answer in _texts(data, random.Random(0))
    ]
    model = load_base(AutoModelForSeq2SeqLM, base, dropout_rate=0.0)
    add_adapter(model, _RANK)
    path = output / f"{CAREFUL_EN.recipe.name}.safetensors"
    tune(model, pairs, path, batch=_BATCH, epochs=1, learning_rate=_LEARNING_RATE)


def _texts(data: Path, rng: random.Random) -> Iterator[tuple[str, str]]:
    tales, wiki, squad2, reddit = (
        [example for example in load(data, source, "train") if not example.held_out]
        for source in (TALES, "new-wiki", "squad2", "reddit")
    )
    unanswered = [*near_misses(wiki[::12]), *off_subject(tales[::25], rng), *off_subject(wiki[::40], rng)]
    for example in [*wiki, *squad2, *reddit[::10], *unanswered]:
        yield _text(example, example.passages)
    for example in [*tales, *in_course(wiki)[::6]]:
        shown = best_sentences(example.question, example.passages, CAREFUL_EN.budget)
        # An answer that the excerpt cannot bear out would teach the model to make things up.
        if any(example.passages[sentence.passage] in example.evidence for sentence in shown):
            yield prompt(example.question, joined(shown)), example.answers[0]
        elif rng.random() < 0.4:
            yield prompt(example.question, joined(shown)), DECLINED
    for example in tales:
        yield _text(example, example.evidence)


def _text(example: Example, passages: list[str]) -> tuple[str, str]:
    excerpt = joined(best_sentences(example.question, passages, CAREFUL_EN.budget))
    return prompt(example.question, excerpt), example.answers[0] if example.answers else DECLINED
