"""A backup of a course that changes while it is read."""

from datetime import UTC, datetime

import pytest

from shared.documents.passages import Document, Passage
from shared.errors import Conflict
from shared.events import Enrolled, Passed
from shared.questions import Question
from shared.store import backup_file, snapshots
from shared.store.banks import Banks
from shared.store.courses import Courses, CourseSettings
from shared.store.keys import CoursePart, LearnerPart
from shared.store.logs import Logs, Position
from shared.store.requests import Request
from shared.store.snapshots import Snapshot
from shared.store.texts import Texts
from tests.backup.stores import backed_up, facts, lines_of, restored, streamed

TIME = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(snapshots, "_PAGE", 4)


def bank(edition, numbers):
    return [
        Question(
            id=f"q{n}", text=f"Edition {edition}?", references=("Yes",), never_skip=(n + edition) % 2 == 0
        )
        for n in numbers
    ]


def text(name, edition):
    passages = [
        Passage(id=f"{name}{n}", file=name, number=n, text=f"Edition {edition}.") for n in range(1, 7)
    ]
    return Document(name=name, format="text", passages=passages)


async def pass_turn(store, course, name):
    logs, learner = Logs(store), course.learner(name)
    seen = Position().after((await logs.catch_up(learner, Position())).events)
    if not seen.length:
        await Courses(store).add_to_roster(course, name)
    event = Passed(seen.length, "q0", time=TIME) if seen.length else Enrolled(name, time=TIME)
    assert await logs.append(learner, seen, [event], Request.of(f"r{seen.length}"))


@pytest.fixture
async def course(store):
    course = await Courses(store).create("c", CourseSettings())
    await Banks(store).upsert(course, bank(0, range(10)))
    for name in "ab":
        await Texts(store).put(course, text(name, 0))
    for _ in range(10):
        await pass_turn(store, course, "ann")
    return course


def changes(store, course):
    banks, texts = Banks(store), Texts(store)
    return [
        lambda: banks.upsert(course, bank(1, range(12))),
        lambda: texts.put(course, text("a", 1)),
        lambda: banks.delete(course, ["q0", "q7"]),
        lambda: texts.delete(course, "b"),
        lambda: texts.put(course, text("a", 0)),
        lambda: banks.upsert(course, bank(2, [0, 3])),
    ]


def of_course(found):
    return {part: value for part, value in found.items() if isinstance(part, CoursePart)}


@pytest.mark.parametrize("every", [1, 2, 3, 5, 8])
@pytest.mark.parametrize("start", [0, 7, 13])
async def test_the_course_is_as_it_was_at_one_instant(store, redis, course, start, every):
    waiting, lines = changes(store, course), []
    states = [of_course(await facts(store, redis, "c"))]
    async for line in Snapshot(store, course).lines():
        lines.append(line)
        if waiting and len(lines) > start and len(lines) % every == 0:
            await waiting.pop(0)()
            states.append(of_course(await facts(store, redis, "c")))
    assert len(states) > 1

    data = b"".join([piece async for piece in backup_file.written(streamed(lines))])
    await restored(store, data, course_ids=("c",), new_course_id="copy")

    assert of_course(await facts(store, redis, "copy")) in states


async def test_steady_small_edits_do_not_hold_a_backup_up(store, redis, course):
    edition = 0
    async for line in Snapshot(store, course).lines():
        edition += 1
        await Banks(store).upsert(course, bank(edition, [1]))
        await pass_turn(store, course, "ann")
        if LearnerPart.REQUESTS in line.parts:
            receipts = len(line.parts[LearnerPart.REQUESTS].fields)
        assert edition < 100
    assert receipts > 10


async def test_a_log_that_grows_has_a_receipt_for_each_write(store, course):
    events = receipts = 0
    async for line in Snapshot(store, course).lines():
        await pass_turn(store, course, "ann")
        if isinstance(line, backup_file.LearnerLine):
            events += len(line.parts[LearnerPart.LOG].items)
            receipts += len(line.parts[LearnerPart.REQUESTS].fields) if len(line.parts) > 1 else 0
    assert events == receipts > 10


@pytest.mark.parametrize("deleted", ["course", "learner"])
async def test_half_of_something_deleted_is_never_saved(store, course, deleted):
    with pytest.raises(Conflict, match="deleted while being copied"):
        async for line in Snapshot(store, course).lines():
            if deleted == "course":
                await Courses(store).delete("c")
            elif isinstance(line, backup_file.LearnerLine):
                await Courses(store).delete_learner(course.learner("ann"))


async def test_a_part_of_any_type_and_size_is_copied_even_when_redis_is_full(store, redis, course):
    redis.set(course.key(CoursePart.KEYS), b"\xff\x00")
    redis.sadd(course.key(CoursePart.DRAFTS), *range(9000))
    redis.zadd(course.key(CoursePart.REVIEW), {"x": 0.1, "y": -2})
    redis.hset(course.key(CoursePart.VERSIONS), mapping={n: bytes([n, 255]) * 300_000 for n in range(5)})
    redis.config_set("maxmemory", 1)
    try:
        data = await backed_up(store)
    finally:
        redis.config_set("maxmemory", 0)

    await restored(store, data, course_ids=("c",), new_course_id="copy")

    assert await facts(store, redis, "copy") == await facts(store, redis, "c")
    assert sum("versions" in line.get("parts", ()) for line in lines_of(data)) == 5
