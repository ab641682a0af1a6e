"""Tunes FLAN-T5 to pick an answer in a sentence, and to write the question for an answer."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
import transformers

from services.question_generator.cues import cue_at
from services.question_generator.english.prompts import picking_prompt, writing_prompt
from services.question_generator.recipes import ENGLISH, ENGLISH_WEIGHTS
from services.question_generator.training.examples import Example, from_rows, textbook
from shared.datasets import read_rows
from shared.models.export import load_base
from shared.models.recipes import base_folder
from shared.settings import Settings
from shared.training.lora import add_adapter
from shared.training.seq2seq import tune

RANK, EPOCHS, BATCH, LEARNING_RATE = 8, 3, 96, 1.5e-3
_PICKS, _TALES, _TEXTBOOK_REPEATS = 4000, 1200, 3
_MAX_TOKENS, _MAX_TARGET_TOKENS = 256, 48


def train(data: Path, output: Path, settings: Settings) -> None:
    """The English question writer."""
    torch.manual_seed(0)
    base = base_folder(ENGLISH.base, settings)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    prompts, targets = (
        tokenizer(list(texts), truncation=True, max_length=_MAX_TOKENS).input_ids
        for texts in zip(*tasks(data), strict=True)
    )
    model = load_base(transformers.AutoModelForSeq2SeqLM, base, dropout_rate=0.05)
    add_adapter(model, RANK)
    pairs = [(prompt, target[:_MAX_TARGET_TOKENS]) for prompt, target in zip(prompts, targets, strict=True)]
    tune(model, pairs, output / ENGLISH_WEIGHTS.name, batch=BATCH, epochs=EPOCHS, learning_rate=LEARNING_RATE)


def tasks(data: Path) -> Iterator[tuple[str, str]]:
    """Prompts, each with the text to write."""
    rng = random.Random(0)
    rows = [row for name in ("squad", "squad2", "new-wiki") for row in read_rows(data, name, "train")]
    public = [example for example in from_rows(rows) if example.question.endswith("?")]
    tales, own = list(_tales(data)), list(textbook("en"))
    for cue, question in [*public, *rng.sample(tales, min(_TALES, len(tales))), *own]:
        yield writing_prompt(cue, exam=False), question[0].upper() + question[1:]
    for cue, _ in rng.sample(public, min(_PICKS, len(public))):
        yield picking_prompt(cue.sentence, exam=False), cue.answer
    for cue, question in own * _TEXTBOOK_REPEATS:
        yield writing_prompt(cue, exam=True), question
    for cue, _ in own * (_TEXTBOOK_REPEATS - 1):
        yield picking_prompt(cue.sentence, exam=True), cue.answer


def _tales(data: Path) -> Iterator[Example]:
    """FairytaleQA's why and how questions, which SQuAD is short of, where the answer is a span."""
    for tale in read_rows(data, "fairytaleqa", "train"):
        for asked in tale["questions"]:
            answer = asked["answers"][0].rstrip(". ")
            if answer and asked["question"].startswith(("Why", "How")):
                for section in tale["sections"]:
                    text = " ".join(section.split())
                    if len(answer) > 15 and (start := text.lower().find(answer.lower())) >= 0:
                        yield Example(cue_at(text, start, start + len(answer)), asked["question"])
                        break
