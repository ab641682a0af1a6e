"""Records each reader's answers to questions that it was not tuned on, for the failure classifier."""

import asyncio
import gzip
import logging
import random
from collections.abc import Sequence
from pathlib import Path

import msgspec

from services.reader.models import CAREFUL_EN, FAST_EN, FAST_KO, MODELS, ReaderModel
from services.reader.spans import SpanReader
from services.reader.story_memory import load_memory
from services.reader.training.examples import TALES, Example, gaps, in_course, load, near_misses, off_subject
from services.reader.training.runners import TorchSpanModel, TorchWritingModel
from services.reader.writer import WritingReader
from shared.models.recipes import base_folder
from shared.readings import Query, Reader, Reading, Trial, trials_file
from shared.settings import Settings
from shared.text.forms import LANGUAGES
from shared.training.loop import DEVICE

_ENGLISH = ("new-wiki", "squad2", "triviaqa", "reddit", "amazon", TALES)
_KOREAN = ("korquad", "tydi-ko")
_AT_ONCE = 2000 if DEVICE.type == "cuda" else 100
_MEMORY_TRIALS = 700

log = logging.getLogger(__name__)


def train(data: Path, output: Path, settings: Settings) -> None:
    """Record the readers' answers on held-out questions, for the failure classifier to learn from."""
    for model in MODELS.values():
        record(load_reader(model, settings), held_out(model, data), output / trials_file(model.name, "train"))
    record_memories(data, output, settings)


def record_memories(data: Path, output: Path, settings: Settings) -> None:
    """A sample is enough for the story memory, which has few signals."""
    for language in LANGUAGES:
        examples = held_out(MODELS[f"careful-{language}"], data)
        sample = examples[:: len(examples) // _MEMORY_TRIALS + 1]
        record(load_memory(language, settings), sample, output / trials_file(f"memory-{language}", "train"))


def held_out(model: ReaderModel, data: Path) -> list[Example]:
    """Questions with their passage, with what a search finds, with a near miss, and off the subject."""
    rng = random.Random(0)
    examples: list[Example] = []
    for source in _ENGLISH if model in (FAST_EN, CAREFUL_EN) else _KOREAN:
        every = load(data, source, "train")
        examples += (kept := [example for example in every if example.held_out])
        if source in ("new-wiki", "korquad"):
            examples += [e for e in in_course(every) if e.held_out][::2]
            examples += [e for e in near_misses(every) if e.held_out][::3]
        if source in ("new-wiki", "korquad", TALES):
            examples += off_subject(kept[::7], rng)
        if source == "korquad":  # Korean has no set of questions written to be unanswerable.
            examples += gaps(kept[:: 1 if model == FAST_KO else 4])
        if model == FAST_EN and source in ("new-wiki", "squad2"):  # It is tuned on none of them.
            examples += [example for example in every if not example.held_out]
    return examples


def load_reader(model: ReaderModel, settings: Settings) -> Reader:
    base = base_folder(model.recipe.base, settings)
    adapter = model.recipe.weights and settings.weights(model.recipe.weights)
    if model == CAREFUL_EN:
        return WritingReader(model, TorchWritingModel(base, adapter))
    return SpanReader(model, TorchSpanModel(base, adapter))


def record(reader: Reader, examples: Sequence[Example], path: Path) -> None:
    async def read(some: Sequence[Example]) -> list[Reading]:
        return await asyncio.gather(*(reader.read(Query(e.question, e.passages)) for e in some))

    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "wb") as file:
        for start in range(0, len(examples), _AT_ONCE):
            some = examples[start : start + _AT_ONCE]
            pairs = zip(some, asyncio.run(read(some)), strict=True)
            trials = [Trial(e.id, e.source, e.question, e.answers, reading) for e, reading in pairs]
            file.write(msgspec.json.Encoder().encode_lines(trials))
            file.flush()
            log.info("%s: read %d of %d", path.name, start + len(some), len(examples))
