"""The experiment of Choi, Kim and Zhang: does answering rule-made questions lower an answerer's perplexity?

PororoQA has no answers for them, so the fast reader answers from the scene's description in the person's
place. The rules are the paper's bare substitutions, not the product's. A limit holds down the rows, the
additions and the training steps alike.
"""

import asyncio
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.pororo import episodes
from benchmarks.small_answerer import Exchange, best_perplexity
from services.cli.suite import Suite
from services.orchestrator.readers import Readers
from shared.datasets import Row, read_rows
from shared.readings import Query
from shared.settings import Settings

MAX_ADDED, STEPS, SEEDS = 1000, 1000, 2

_WHY = (r"^what (did|do|does) ", r"why \1 ")
_RULES = {
    "r1": [(r"^what did ", "why did ")],
    "r2": [_WHY],
    "r3": [_WHY, (r"^what (?:did|do|does) (?:the )?\S+ ", "who ")],
}


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    return compare(data, split, asyncio.run(additions(suite.settings, data, limit)), limit)


async def additions(settings: Settings, data: Path, limit: int | None) -> dict[str, list[Exchange]]:
    """Each rule's questions with their answers. One order serves all, so the samples overlap."""
    readers, answers = Readers(settings), dict[tuple[str, str], str]()
    known = [
        (row["question"], e.scenes.get(row["scene"], "")) for e in episodes(data, "train") for row in e.rows
    ]
    random.Random(0).shuffle(known)
    added: dict[str, list[Exchange]] = {"baseline": []}
    for name, rule in _RULES.items():
        made = dict.fromkeys(
            (re.sub(old, new, text), scene)
            for text, scene in known
            for old, new in rule
            if scene and re.match(old, text)
        )
        asked = list(made)[: min(limit or MAX_ADDED, MAX_ADDED)]
        for question, scene in asked:
            if (question, scene) not in answers:
                answers[question, scene] = (await readers.read(Query(question, [scene]), "fast")).sentence
        added[name] = [
            (question, answers[question, scene]) for question, scene in asked if answers[question, scene]
        ]
    return added


def compare(data: Path, split: str, added: dict[str, list[Exchange]], limit: int | None) -> dict[str, float]:
    train, test = (_exchanges(read_rows(data, "pororoqa", name)[:limit]) for name in ("train", split))
    figures: dict[str, float] = {}
    for name, extra in added.items():
        runs = [
            best_perplexity(train, extra, test, seed, min(limit or STEPS, STEPS)) for seed in range(SEEDS)
        ]
        figures |= {f"{name}_perplexity": fmean(runs), f"{name}_seed_range": max(runs) - min(runs)}
        figures[f"{name}_added"] = len(extra)
    return figures


def _exchanges(rows: Sequence[Row]) -> list[Exchange]:
    """As in the paper, each of the five options is an answer: the aim is a fitting reply, not a true one."""
    return [(row["question"], option) for row in rows for option in row["options"]]
