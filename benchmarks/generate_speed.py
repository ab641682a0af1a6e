"""How much faster English questions are written than by transformers in fp32, for the same answers.

The stock build has the product's base model and beam width, takes batches of like length, and reads the whole
passage. The product reads only what leads up to the answer, so the stock build is timed on those prompts too.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.asking import sample
from benchmarks.generate import prompt, written
from benchmarks.timing import seconds
from nextq import Client
from nextq.v1.draft_pb2 import AnswerPrompt
from services.cli.suite import Suite
from services.question_generator.cues import cue_at
from services.question_generator.english.prompts import writing_prompt
from services.question_generator.english.writer import BEAMS
from services.question_generator.recipes import ENGLISH, ENGLISH_WEIGHTS
from shared.datasets import read_rows
from shared.models.export import load_base
from shared.models.recipes import base_folder
from shared.settings import Settings

_QUESTIONS, _BATCH = 64, 16
_WARM_UP = AnswerPrompt(text="The goats ate thistles.", answer="thistles")


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    prompts = [prompt(row) for row in sample(read_rows(data, "new-wiki", split), limit or _QUESTIONS)]
    with Client(suite.address, suite.key) as client:
        written(client, [_WARM_UP])
        ours = seconds(lambda: written(client, prompts))
    cues = [cue_at(p.text, p.answer_start, p.answer_start + len(p.answer), p.heading) for p in prompts]
    whole = [f'Write a question whose answer is "{p.answer}". Text: {p.text}' for p in prompts]
    stock = _stock(suite.settings)
    stock(whole[:1])
    same = [writing_prompt(cue, exam=False) for cue in cues]
    return {
        "generate_ratio": seconds(lambda: stock(whole)) / ours,
        "generate_ratio_same_prompts": seconds(lambda: stock(same)) / ours,
        "generate_ms": 1000 * ours / len(prompts),
    }


def _stock(settings: Settings) -> Callable[[Sequence[str]], None]:
    torch.set_num_threads(settings.threads)
    base = base_folder(ENGLISH.base, settings)
    tokenizer = AutoTokenizer.from_pretrained(base)
    # With the adapter, its questions are as long as the product's.
    model = load_base(AutoModelForSeq2SeqLM, base, settings.weights(ENGLISH_WEIGHTS))

    def write(prompts: Sequence[str]) -> None:
        ordered = sorted(prompts, key=len)
        for start in range(0, len(ordered), _BATCH):
            batch = tokenizer(
                ordered[start : start + _BATCH], padding=True, truncation=True, return_tensors="pt"
            )
            model.generate(**batch, num_beams=BEAMS, max_new_tokens=48, early_stopping=True)

    return write
