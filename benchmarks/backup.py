"""Backing up and restoring one large course of random words: the time, the memory, and Redis's longest step."""

import asyncio
import random
import string
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil
import redis
from msgspec.structs import replace

from benchmarks.timing import seconds
from nextq import Client
from nextq.client import upload
from nextq.v1.backup_pb2 import ExportBackupRequest, RestoreBackupRequest, RestoreOptions
from services.cli.suite import Suite, on_free_ports
from shared.documents.passages import Document, Passage
from shared.events import Asked, Enrolled, Event, Reason
from shared.questions import Question
from shared.settings import Service, Settings
from shared.store.banks import Banks
from shared.store.connection import Store
from shared.store.courses import Courses, CourseSettings
from shared.store.drafts import Draft, Drafts
from shared.store.logs import Logs, Position
from shared.store.texts import Texts

_QUESTIONS, _PASSAGES, _DRAFTS, _LEARNERS, _EVENTS = 100_000, 20_000, 2000, 2000, 100


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    asyncio.run(fill(suite.settings))
    with tempfile.TemporaryDirectory() as folder, redis.Redis.from_url(suite.settings.redis_url) as server:
        # An orchestrator with no retriever, so that indexing is left out.
        settings = replace(on_free_ports(suite.settings), data_dir=folder)
        with Suite(settings, [Service.ORCHESTRATOR]) as alone, Client(alone.address, alone.key) as client:
            return _measured(client, server, psutil.Process(alone.processes[Service.ORCHESTRATOR].pid))


def _measured(client: Client, server: redis.Redis, orchestrator: psutil.Process) -> dict[str, float]:
    file, resident = bytearray(), [orchestrator.memory_info().rss]

    def back_up() -> None:
        for reply in client.backups.ExportBackup(ExportBackupRequest(course_ids=["large"])):
            file.extend(reply.data)
            resident.append(orchestrator.memory_info().rss)

    def restore() -> None:
        first = RestoreBackupRequest(options=RestoreOptions(course_ids=["large"], new_course_id="copy"))
        list(client.backups.RestoreBackup(upload(first, bytes(file))))
        resident.append(orchestrator.memory_info().rss)

    figures = {"redis_mib": server.info("memory")["used_memory"] / 2**20}
    server.config_set("slowlog-log-slower-than", 1000)
    server.config_set("slowlog-max-len", 100_000)
    for name, work in (("backup", back_up), ("restore", restore)):
        server.slowlog_reset()
        figures[f"{name}_seconds"] = seconds(work)
        steps = [entry["duration"] for entry in server.slowlog_get(-1)]
        figures[f"{name}_longest_step_ms"] = max(steps, default=1000) / 1000
    return figures | {
        "file_mib": len(file) / 2**20,
        "memory_growth_mib": (max(resident) - resident[0]) / 2**20,
    }


async def fill(settings: Settings) -> None:
    store, time, chance = Store(settings), datetime.now(UTC), random.Random(0)
    vocabulary = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(5000)]

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, k=count))

    course = await Courses(store).create("large", CourseSettings())
    bank = [Question(id=f"q{n}", text=words(10), references=(words(20),)) for n in range(_QUESTIONS)]
    await Banks(store).upsert(course, bank)
    passages = [Passage(id=f"p{n}", file="book", number=n + 1, text=words(120)) for n in range(_PASSAGES)]
    await Texts(store).put(course, Document(name="book", format="text", passages=passages))
    for question, passage in zip(bank[:_DRAFTS], passages, strict=False):
        draft = Draft(
            question=question,
            quality=1,
            answer="",
            sentence="",
            passage=passage.text,
            answer_start=0,
            file="book",
        )
        await Drafts(store).add(course, draft)
    for name in (f"learner-{n}" for n in range(_LEARNERS)):
        events: list[Event] = [Enrolled(name, time=time)]
        events += [Asked(n, chance.choice(bank), Reason.IN_ORDER, time=time) for n in range(1, _EVENTS)]
        await Courses(store).add_to_roster(course, name)
        await Logs(store).append(course.learner(name), Position(), events)
    await store.close()
