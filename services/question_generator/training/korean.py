"""Trains the Korean writer: first on questions made by rule, then on people's."""

import random
from pathlib import Path

import numpy as np
import torch
import transformers

from services.question_generator.korean.build import Parameters, pack_vocabulary
from services.question_generator.korean.network import LAYERS, WIDTH, Network
from services.question_generator.korean.source import END, EXAM, PAD, PLAIN, UNKNOWN, Vocabulary
from services.question_generator.recipes import KOREAN, KOREAN_WEIGHTS
from services.question_generator.training.korean_data import Lesson, Lessons, lessons, vocabulary
from shared.models.export import load_base
from shared.models.model import TOKENIZER_FILE, load_tokenizer
from shared.models.recipes import base_folder
from shared.models.tensors import load_tensors, save_tensors
from shared.settings import Settings
from shared.training.loop import DEVICE, fit, length_batches
from shared.training.lora import add_adapter, save_adapter

RANK, BATCH, LEARNING_RATE = 16, 128, 1.5e-3
RULE_EPOCHS, EPOCHS = 2, 12
_TEXTBOOK_REPEATS = 2

Row = list[np.ndarray]


def train(data: Path, output: Path, settings: Settings, *, copies: bool = True) -> None:
    """The Korean question writer."""
    base = base_folder(KOREAN.base, settings)
    teach(lessons(data, load_tokenizer(base / TOKENIZER_FILE)), base, output, copies=copies)


def teach(taught: Lessons, base: Path, output: Path, *, copies: bool) -> None:
    torch.manual_seed(0)
    words = Vocabulary(vocabulary(taught, copies=copies))
    bert = load_base(transformers.AutoModel, base, add_pooling_layer=False)
    add_adapter(bert, RANK)
    model = Parameters(bert, Network(bert.config.hidden_size, len(words.keys), copies=copies))

    def rows(some: list[Lesson], manner: int) -> list[Row]:
        return [_row(lesson, manner, words, copies) for lesson in some]

    def save() -> None:
        path = output / KOREAN_WEIGHTS.name
        save_adapter(model, path)
        save_tensors(load_tensors(path) | pack_vocabulary(words.keys), path)

    ruled = rows(taught.ruled, EXAM)
    asked = rows(taught.people + taught.textbook, PLAIN) + rows(taught.textbook, EXAM) * _TEXTBOOK_REPEATS
    rng = random.Random(0)
    # Some rule-made questions stay in the second stage, so that the model goes on copying faithfully.
    mixed = [asked + rng.sample(ruled, min(len(ruled), len(asked) // 3)) for _ in range(EPOCHS)]
    for stage in ([ruled] * RULE_EPOCHS, mixed):
        batches = [b for seed, one in enumerate(stage) for b in length_batches(one, BATCH, _size, seed=seed)]
        if batches:
            fit(model, batches, lambda b: _loss(model, b), learning_rate=LEARNING_RATE, checkpoint=save)


def _row(lesson: Lesson, manner: int, words: Vocabulary, copies: bool) -> Row:
    source = lesson.source
    question = [manner, *words.ids(lesson.question, source.keys if copies else []), END]
    ids = words.ids(source.keys, source.keys)
    columns = (source.pieces, source.first_pieces, source.last_pieces, ids, source.tags, source.places)
    return [
        np.array(column, np.int16 if column is not source.pieces else np.int32)
        for column in (*columns, question)
    ]


def _size(row: Row) -> int:
    return len(row[0])


def _stacked(column: tuple[np.ndarray, ...]) -> torch.Tensor:
    grid = np.full((len(column), max(map(len, column))), PAD, np.int64)
    for line, values in zip(grid, column, strict=True):
        line[: len(values)] = values
    return torch.from_numpy(grid).to(DEVICE, non_blocking=True)


def _loss(model: Parameters, batch: list[Row]) -> torch.Tensor:
    pieces, first, last, source, tags, places, question = map(_stacked, zip(*batch, strict=True))
    # The opening token's id is the same as the padding's.
    mask = (pieces != PAD).index_fill(1, pieces.new_zeros(1), True)
    states = model.bert(input_ids=pieces, attention_mask=mask).last_hidden_state
    memory, cross = model.network.encode(states, first, last, source, tags, places)
    past = memory.new_zeros(LAYERS, len(batch), 0, 2 * WIDTH)
    probabilities, _ = model.network.decode(question[:, :-1], past, source, memory, cross)
    wanted = question[:, 1:]
    surprise = -(probabilities.gather(2, wanted[..., None])[..., 0] + 1e-7).log()
    # A word that can be neither written nor copied teaches nothing.
    counted = (wanted != PAD) & (wanted != UNKNOWN)
    return (surprise * counted).sum() / counted.sum()
