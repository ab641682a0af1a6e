"""Tunes each encoder so that an answer lands nearer to its own question's entry than to any neighbour's."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.nn import functional
from transformers import AutoTokenizer

from services.retriever.encoder import MAX_TOKENS, RECIPES
from services.retriever.entries import QUESTION_WEIGHT
from shared.datasets import read_rows
from shared.grades import Verdict
from shared.models.pooling import MeanPooled
from shared.models.recipes import base_folder
from shared.settings import Settings
from shared.text.forms import Language, folded
from shared.text.sentences import sentences
from shared.training.examples import Item, bank_items, neighbours, written_clusters
from shared.training.loop import DEVICE, fit, padded
from shared.training.lora import add_adapter, save_adapter

Triple = tuple[str, str, str]
"""A text, and the question and answer of the entry that it should find."""

_BATCH, _SCALE, _RANK = 192, 20, 24
# The English base is already trained for search, and soon forgets more than it learns.
_EPOCHS_AND_RATE = {"en": (4, 3e-4), "ko": (12, 1e-3)}


def train(data: Path, output: Path, settings: Settings) -> None:
    for language in RECIPES:
        train_language(language, data, output, settings)


def train_language(language: Language, data: Path, output: Path, settings: Settings) -> MeanPooled:
    torch.manual_seed(0)
    folder = base_folder(RECIPES[language].base, settings)
    tokenizer, network = AutoTokenizer.from_pretrained(folder), MeanPooled(folder)
    add_adapter(network.model, _RANK)

    def embed(texts: tuple[str, ...]) -> torch.Tensor:
        ids = tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
        return functional.normalize(network(*padded(ids)).float())

    def loss(batch: list[Triple]) -> torch.Tensor:
        texts, questions, answers = zip(*batch, strict=True)
        entries = functional.normalize(QUESTION_WEIGHT * embed(questions) + embed(answers))
        scores = _SCALE * embed(texts) @ entries.T
        # Two rows with one question are not each other's negatives.
        kinds = torch.tensor([hash(folded(question)) for question in questions], device=DEVICE)
        twins = (kinds[:, None] == kinds[None, :]).fill_diagonal_(False)
        return functional.cross_entropy(
            scores.masked_fill(twins, -1e4), torch.arange(len(batch), device=DEVICE)
        )

    epochs, learning_rate = _EPOCHS_AND_RATE[language]
    path = output / f"encoder-{language}.safetensors"
    batches = _batches(language, data, epochs)
    fit(
        network,
        batches,
        loss,
        learning_rate=learning_rate,
        checkpoint=lambda: save_adapter(network.model, path),
    )
    return network


def _batches(language: Language, data: Path, epochs: int) -> list[list[Triple]]:
    rng = random.Random(0)
    items = [item for cluster in written_clusters(language) for item in cluster] + bank_items(data, language)
    near = neighbours(items, 3)
    general = _general_korean(data) if language == "ko" else []
    batches = []
    for _ in range(epochs):
        # Neighbours go into a batch together, where they are each other's hard negatives.
        order = dict.fromkeys(
            place for seed in rng.sample(range(len(items)), len(items)) for place in (seed, *near[seed])
        )
        triples = [triple for place in order for triple in _triples(items[place], rng)]
        triples += rng.sample(general, min(len(general), len(triples) // 2))
        batches += [triples[start : start + _BATCH] for start in range(0, len(triples), _BATCH)]
    return rng.sample(batches, len(batches))


def _triples(item: Item, rng: random.Random) -> Iterator[Triple]:
    # A false answer must be found too: it may take back a true one.
    if answers := item.texts(Verdict.RIGHT, Verdict.WRONG):
        for text in rng.sample(answers, min(len(answers), 2)):
            yield text, item.question, item.reference
    elif len(parts := sentences(item.reference)) > 1:
        start = 0 if rng.random() < 0.5 else rng.randrange(len(parts))
        end = start + (2 if len(parts) > 2 and len(parts[start]) < 60 else 1)
        yield " ".join(parts[start:end]), item.question, " ".join(parts[:start] + parts[end:])


def _general_korean(data: Path) -> list[Triple]:
    """Questions with their passages, and translations, so that the encoder stays good at both."""
    asked = [(row["question"], row["title"], row["context"]) for row in read_rows(data, "tydi-ko", "train")]
    translated = [(row["ko"], row["en"], row["en"]) for row in read_rows(data, "parallel", "train")[::8]]
    return asked + translated
