"""What a teacher who answers one question in five is worth, when nextq picks it and when chance does.

Each replay is a new course, reached through the public API alone. The reader keeps its recent readings, so an
episode's eleven replays cost little more than one.
"""

import asyncio
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.pororo import Episode, episodes, gold
from nextq import Client
from nextq.v1.ask_pb2 import ASK_OUTCOME_ANSWERED, AskRequest
from nextq.v1.course_pb2 import DeleteCourseRequest
from nextq.v1.review_pb2 import ListReviewItemsRequest, TeachAnswerRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.courses import ensure_course
from services.cli.suite import Suite
from services.orchestrator.ask_back.phrasing import plain
from services.retriever.encoder import Encoder
from shared.datasets import Row
from shared.models.tensors import Floats
from shared.text.overlap import answer_f1

SEEDS, ASK_EVERY, CURVE_POINTS = 5, 5, 5
PICKERS = ("targeted", "random")
UNTAUGHT = "untaught"


class Guess(NamedTuple):
    row: Row
    text: str
    """nextq's best answer, shown or not."""
    taught: bool


class Scored(NamedTuple):
    part: int
    """How far into its episode's replay the question came, in fifths."""
    right: float
    taught: bool


Run = tuple[str, int]
"""Who picks, and the seed."""


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    chosen = episodes(data, split, limit)
    # The client closes first, so that Ctrl-C does not wait for the replays in progress.
    with ThreadPoolExecutor(2 * suite.settings.threads) as pool, Client(suite.address, suite.key) as client:
        replayed = list(pool.map(partial(_replays, client), chosen))
    guesses = [guess for runs in replayed for run in runs.values() for guess in run]
    texts = list({text for guess in guesses for text in (guess.text, *guess.row["options"])})
    vectors = dict(zip(texts, asyncio.run(Encoder("en", suite.settings).embed(texts)), strict=True))
    scored = defaultdict(list)
    for runs in replayed:
        for run, made in runs.items():
            for number, guess in enumerate(made):
                scored[run].append(
                    Scored(CURVE_POINTS * number // len(made), _credit(guess, vectors), guess.taught)
                )
    wordings = {(episode.name, plain(row["question"])) for episode in chosen for row in episode.rows}
    count = len(scored[UNTAUGHT, 0])
    return {"questions": count, "repeated_share": 1 - len(wordings) / count} | _figures(scored)


def _replays(client: Client, episode: Episode) -> dict[Run, list[Guess]]:
    # With no teacher the order changes nothing, so one replay serves every seed.
    untaught = Replay(client, episode, UNTAUGHT, random.Random(0)).run(episode.rows)
    runs = {}
    for seed in range(SEEDS):
        runs[UNTAUGHT, seed] = random.Random(f"{episode.name} {seed}").sample(untaught, len(untaught))
        for picker in PICKERS:
            replay = Replay(client, episode, picker, random.Random(f"{episode.name} picks {seed}"))
            runs[picker, seed] = replay.run([guess.row for guess in runs[UNTAUGHT, seed]])
    return runs


@dataclass
class Replay:
    client: Client
    episode: Episode
    picker: str
    chance: random.Random
    _asked: dict[str, Row] = field(default_factory=dict)
    """By learner: each question comes from a new one."""

    def run(self, rows: Sequence[Row]) -> list[Guess]:
        ensure_course(self.client, course_id := self.episode.name)
        if text := "\n\n".join(self.episode.scenes.values()):
            list(self.client.add_text(AddTextRequest(course_id=course_id, name="scenes.txt"), text.encode()))
        guesses = []
        for number, row in enumerate(rows, 1):
            guesses.append(self._ask(str(number), row))
            if self.picker != UNTAUGHT and number % ASK_EVERY == 0:
                self._teach()
        self.client.courses.DeleteCourse(DeleteCourseRequest(course_id=course_id))
        return guesses

    def _ask(self, learner_id: str, row: Row) -> Guess:
        """Only a teacher's Ask has the guess, and only a learner's reaches the queue."""
        request = AskRequest(course_id=self.episode.name, question=row["question"])
        reply = self.client.asking.Ask(request)
        self._asked[learner_id] = row
        if self.picker == "targeted" and reply.outcome != ASK_OUTCOME_ANSWERED:
            request.learner_id = learner_id
            self.client.asking.Ask(request)
        return Guess(row, reply.guess, reply.taught)

    def _teach(self) -> None:
        course_id, reviews = self.episode.name, self.client.reviews
        if self.picker == "random":
            row = self._asked.pop(self.chance.choice(list(self._asked)))
            reviews.TeachAnswer(
                TeachAnswerRequest(course_id=course_id, question=row["question"], answer=gold(row))
            )
            return
        for item in reviews.ListReviewItems(ListReviewItemsRequest(course_id=course_id, page_size=1)).items:
            row = self._asked[item.voices[0].learner_id]
            reviews.TeachAnswer(TeachAnswerRequest(course_id=course_id, item_id=item.id, answer=gold(row)))


def _credit(guess: Guess, vectors: Mapping[str, Floats]) -> float:
    """Whether the option most like the guess is the right one. Ties share the credit."""
    options = guess.row["options"]
    if not guess.text:
        return 1 / len(options)
    likeness = [vectors[guess.text] @ vectors[o] + answer_f1(guess.text, [o], "en") for o in options]
    best = [place for place, value in enumerate(likeness) if value >= max(likeness) - 1e-6]
    return (guess.row["correct"] in best) / len(best)


def _figures(runs: Mapping[Run, list[Scored]]) -> dict[str, float]:
    accuracy = {run: fmean(score.right for score in scores) for run, scores in runs.items()}
    pooled = {picker: [s for seed in range(SEEDS) for s in runs[picker, seed]] for picker, _ in runs}
    figures = {"untaught_accuracy": accuracy[UNTAUGHT, 0]}
    for picker in PICKERS:
        gains = [accuracy[picker, seed] - accuracy[UNTAUGHT, seed] for seed in range(SEEDS)]
        figures |= {
            f"{picker}_gain": fmean(gains),
            f"{picker}_gain_error": stdev(gains) / SEEDS**0.5,
            f"{picker}_taught_share": fmean(score.taught for score in pooled[picker]),
            f"{picker}_taught_accuracy": fmean([s.right for s in pooled[picker] if s.taught] or [0]),
        }
    for picker, scores in pooled.items():
        for part in range(CURVE_POINTS):
            figures[f"{picker}_curve_{part + 1}"] = fmean([s.right for s in scores if s.part == part] or [0])
    return figures
