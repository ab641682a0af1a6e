"""How much faster a question is answered than by transformers in fp32, from the same four passages.

The stock build has the product's base models. It reads a question's passages in one batch, and runs the
second model on the very questions that the product sent to its second reader.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.asking import sample
from benchmarks.timing import seconds
from services.cli.suite import Suite
from services.orchestrator.readers import Readers
from services.orchestrator.routing import best_finding
from services.reader.models import CAREFUL_EN, FAST_EN
from services.reader.training.examples import in_course, load
from services.reader.writer import MAX_ANSWER_TOKENS, prompt
from shared.models.export import load_base
from shared.models.recipes import base_folder
from shared.readings import Query, ReaderKind, Reading
from shared.settings import Settings

_QUESTIONS = 100
_ONE_MODEL = "deepset/roberta-base-squad2"
_WARM_UP = Query("What did the goats eat?", ["Tam kept six goats on the hill. The goats ate thistles."])


class _Watched(Readers):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.sent_on: list[Query] = []

    async def read(self, query: Query, kind: ReaderKind, *, background: bool = False) -> Reading:
        if kind != "fast":
            self.sent_on.append(query)
        return await super().read(query, kind, background=background)


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    examples = sample(in_course(load(data, "new-wiki", split)), limit or _QUESTIONS)
    # No question is asked twice, since the reader keeps its recent readings.
    queries = list({e.question: Query(e.question, e.passages) for e in examples}.values())
    ours, sent_on = asyncio.run(_product(suite.settings, queries))
    torch.set_num_threads(suite.settings.threads)
    stock = _time_to(_span_reader(FAST_EN.recipe.base, suite.settings), queries)
    stock += _time_to(_writing_reader(suite.settings), sent_on)
    return {
        "read_ratio": stock / ours,
        "read_ratio_to_roberta_base": _time_to(_span_reader(_ONE_MODEL, suite.settings), queries) / ours,
        "read_ms": 1000 * ours / len(queries),
        "read_second_reader_share": len(sent_on) / len(queries),
    }


async def _product(settings: Settings, queries: Sequence[Query]) -> tuple[float, list[Query]]:
    """The stock build gives every core to one question; the product gives each question one core."""
    readers, free = _Watched(settings), asyncio.Semaphore(settings.threads)

    async def answer(query: Query) -> None:
        async with free:
            await best_finding(readers, query, "careful")

    await asyncio.gather(answer(_WARM_UP), readers.read(_WARM_UP, "careful"))
    readers.sent_on.clear()
    started = time.perf_counter()
    await asyncio.gather(*map(answer, queries))
    return time.perf_counter() - started, readers.sent_on


@torch.inference_mode()
def _time_to(read: Callable[[Query], object], queries: Sequence[Query]) -> float:
    read(_WARM_UP)
    return seconds(lambda: list(map(read, queries)))


def _span_reader(name: str, settings: Settings) -> Callable[[Query], object]:
    base = base_folder(name, settings)
    tokenizer, model = AutoTokenizer.from_pretrained(base), load_base(AutoModelForQuestionAnswering, base)

    def read(query: Query) -> object:
        questions = [query.question] * len(query.passages)
        return model(
            **tokenizer(
                questions, query.passages, padding=True, truncation=True, max_length=512, return_tensors="pt"
            )
        )

    return read


def _writing_reader(settings: Settings) -> Callable[[Query], object]:
    base = base_folder(CAREFUL_EN.recipe.base, settings)
    tokenizer, model = AutoTokenizer.from_pretrained(base), load_base(AutoModelForSeq2SeqLM, base)

    def read(query: Query) -> object:
        inputs = tokenizer(
            prompt(query.question, " ".join(query.passages)), truncation=True, return_tensors="pt"
        )
        return model.generate(**inputs, max_new_tokens=MAX_ANSWER_TOKENS)

    return read
