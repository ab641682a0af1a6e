"""What a teacher who answers one question in five is worth, when nextq picks it and when chance does.

The orchestrator's own ask-back code runs in this process, against the suite's store and model services, so
that the twenty replays of an episode can share one reading of each question.
"""

import asyncio
import random
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.pororo import Episode, episodes, gold
from benchmarks.remembering import Memory, remember
from nextq import Client
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.courses import ensure_course
from services.cli.suite import Suite
from services.orchestrator.ask_back.teaching import Lesson
from services.orchestrator.asking import Reply
from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.parts import Parts
from shared.datasets import Row
from shared.documents.passages import PassageMatch
from shared.reviews import State
from shared.store.courses import Course, CourseSettings
from shared.text.overlap import answer_f1

SEEDS, ASK_EVERY, CURVE_POINTS = 5, 5, 5
PICKERS = ("targeted", "random", "queue_random")


class Scored(NamedTuple):
    part: int
    """How far into its episode's replay the question came, in fifths."""
    right: float
    taught: bool


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    return asyncio.run(replay_all(suite, episodes(data, split, limit), {}))


async def replay_all(suite: Suite, chosen: Sequence[Episode], memory: Memory) -> dict[str, float]:
    runs: dict[tuple[str, int], list[Scored]] = defaultdict(list)
    for episode in chosen:
        replay = await _prepared(suite, episode, memory)
        for seed in range(SEEDS):
            rows = random.Random(f"{episode.name} {seed}").sample(episode.rows, len(episode.rows))
            for picker in ("untaught", *PICKERS):
                runs[picker, seed] += await replay.run(
                    rows, picker, random.Random(f"{episode.name} picks {seed}")
                )
        await replay.parts.store.close()
    return _figures(runs)


@dataclass
class Replay:
    parts: Parts

    async def run(self, rows: Sequence[Row], picker: str, chance: random.Random) -> list[Scored]:
        """Each question comes from a new learner, and is scored before the teacher can see it."""
        parts, answerer = self.parts, self.parts.desk.answerer
        course = await parts.courses.create(f"replay-{secrets.token_hex(6)}", CourseSettings())
        scores, untaught = [], {}
        for number, row in enumerate(rows):
            reply = await answerer.from_course(course, row["question"], Exchange())
            scores.append(
                Scored(CURVE_POINTS * number // len(rows), await self._credit(row, reply), reply.taught)
            )
            untaught[str(number)] = row
            if picker in ("targeted", "queue_random"):
                await parts.courses.add_to_roster(course, str(number))
                await answerer.refer(course, str(number), row["question"], reply)
            if picker != "untaught" and (number + 1) % ASK_EVERY == 0:
                await self._teach(course, untaught, picker, chance)
        await parts.courses.delete(course.id)
        return scores

    async def _teach(
        self, course: Course, untaught: dict[str, Row], picker: str, chance: random.Random
    ) -> None:
        desk = self.parts.desk
        if picker == "random":
            row = untaught.pop(chance.choice(list(untaught)))
            await desk.teaching.teach(course, Lesson(gold(row), question=row["question"]))
        elif queue := await desk.listing(course, State.OPEN):
            item = queue[0] if picker == "targeted" else chance.choice(queue)
            await desk.teaching.teach(course, Lesson(gold(untaught[item.voices[0].learner_id]), item.id))

    async def _credit(self, row: Row, reply: Reply) -> float:
        """Whether the option most like nextq's best answer, shown or not, is right. Ties share the credit."""
        if not reply.guess:
            return 1 / len(row["options"])
        cosines = await self.parts.desk.matcher.cosines(reply.guess, row["options"])
        likeness = [
            c + answer_f1(reply.guess, [o], "en") for c, o in zip(cosines, row["options"], strict=True)
        ]
        best = [place for place, value in enumerate(likeness) if value >= max(likeness) - 1e-6]
        return (row["correct"] in best) / len(best)


async def _prepared(suite: Suite, episode: Episode, memory: Memory) -> Replay:
    """Every replay has a course of its own, and searches the one that holds the episode's text."""
    with Client(suite.address, suite.key) as client:
        ensure_course(client, episode.name)
        if text := "\n\n".join(episode.scenes.values()):
            list(client.add_text(AddTextRequest(course_id=episode.name, name="scenes.txt"), text.encode()))
    parts = Parts(suite.settings)
    course, search = await parts.courses.get(episode.name), parts.passage_search.search

    async def search_episode(_: Course, query: str, limit: int, file: str) -> list[PassageMatch]:
        if (key := f"{episode.name} {query}".encode()) not in memory:
            memory[key] = await search(course, query, limit, file)
        return list(memory[key])

    vars(parts.passage_search)["search"] = search_episode
    remember(parts.desk.answerer.models.shipped, "read", memory)
    remember(parts.desk.answerer.models.shipped, "assess", memory)
    remember(parts.scorer, "judge", memory)
    return Replay(parts)


def _figures(runs: dict[tuple[str, int], list[Scored]]) -> dict[str, float]:
    accuracy = {key: fmean(score.right for score in scores) for key, scores in runs.items()}
    figures = {"questions": len(runs["untaught", 0]), "untaught_accuracy": accuracy["untaught", 0]}
    for picker in PICKERS:
        gains = [accuracy[picker, seed] - accuracy["untaught", seed] for seed in range(SEEDS)]
        scores = [score for seed in range(SEEDS) for score in runs[picker, seed]]
        figures |= {
            f"{picker}_gain": fmean(gains),
            f"{picker}_gain_error": stdev(gains) / SEEDS**0.5,
            f"{picker}_taught_share": fmean(score.taught for score in scores),
            f"{picker}_taught_accuracy": fmean([score.right for score in scores if score.taught] or [0]),
        }
    for picker in ("untaught", "targeted", "random"):
        for part in range(CURVE_POINTS):
            rights = [s.right for seed in range(SEEDS) for s in runs[picker, seed] if s.part == part]
            figures[f"{picker}_curve_{part + 1}"] = fmean(rights or [0])
    return figures
