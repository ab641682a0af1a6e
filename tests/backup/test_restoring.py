"""What a restore refuses, and what it leaves behind when it fails."""

import gzip
from typing import get_args

import msgspec
import pytest
from safetensors.numpy import load

from services.reader.story_memory import weights_file
from shared.errors import AlreadyExists, Conflict, Invalid, NotFound, Overloaded, WrongState
from shared.events import Event
from shared.models.tensors import load_tensors
from shared.store import backup_file
from shared.store.backups import Restore, RestoreOptions
from shared.store.connection import FORMAT, FORMAT_KEY, Store
from shared.store.courses import Courses, CourseSettings
from shared.store.keys import CoursePart, LearnerPart
from shared.store.snapshots import LEFT_OUT
from shared.store.stages import Stage, erase_stages
from shared.store.values import List
from shared.store.versions import Versions
from tests.backup.stores import FIXTURES, backed_up, everything, facts, file_of, lines_of, restored

GOOD = (FIXTURES / f"format-{FORMAT}.nextq").read_bytes()
LINES = lines_of(GOOD)
PLAIN = gzip.decompress(GOOD)


def plus(**line):
    return file_of([*LINES[:-1], line, LINES[-1]])


def with_record(**fields):
    return plus(line="course", course="bees", parts={"course": {"type": "hash", "fields": fields}})


LOG = {"log": {"type": "list", "items": ["{}"]}}
BAD_FILES = {
    "empty": (b"", "not a nextq backup"),
    "unpacked": (PLAIN, "not a nextq backup"),
    "another gzip": (gzip.compress(b"id,question\n"), "not a nextq backup"),
    "half": (GOOD[: len(GOOD) // 2], "cut short"),
    "no last byte": (GOOD[:-1], "cut short"),
    "no end line": (gzip.compress(PLAIN[: PLAIN.rindex(b'{"line":"end"')]), "cut short"),
    "wrong checksum": (GOOD[:-5] + bytes([GOOD[-5] ^ 1]) + GOOD[-4:], "fails its checksum"),
    "a flipped bit": (GOOD[:900] + bytes([GOOD[900] ^ 1]) + GOOD[901:], "damaged"),
    "twice over": (GOOD * 2, "follows its end"),
    "a lost line": (gzip.compress(b"\n".join(PLAIN.split(b"\n")[:1] + PLAIN.split(b"\n")[2:])), "removed"),
    "a huge line": (gzip.compress(PLAIN.split(b"\n")[0] + b"\n" + bytes(66 << 20), 1), "over 64 MiB"),
    "an unknown part": (plus(line="course", course="bees", parts={"x": LOG["log"]}), "newer nextq"),
    "two types": (plus(line="course", course="bees", parts={"questions": LOG["log"]}), "two types"),
    "a roster": (plus(line="course", course="bees", parts={"learners": LOG["log"]}), "roster"),
    "a bad id": (plus(line="learner", course="bees", learner="a\n", parts=LOG), "not allowed"),
    "no record": (plus(line="learner", course="wasps", learner="a", parts=LOG), "no readable settings"),
    "bad settings": (with_record(settings="["), "no readable settings"),
    "a bad count": (with_record(settings="{}", questions="9" * 20), "no readable settings"),
}


@pytest.mark.parametrize("name", BAD_FILES)
async def test_a_bad_file_changes_nothing(store, redis, name):
    await Courses(store).create("bees", CourseSettings(title="Mine"))
    before, (data, saying) = everything(redis), BAD_FILES[name]
    for options in ({"replace": True}, {"validate_only": True}):
        with pytest.raises(Invalid, match=saying):
            await restored(store, data, **options)
        assert everything(redis) == before


async def test_a_newer_format_is_refused_untouched(cluster_settings, store, redis):
    before = everything(redis)
    with pytest.raises(WrongState, match=f"The backup has format {FORMAT + 1}"):
        await restored(store, file_of([{"line": "nextq-backup", "format": FORMAT + 1, "new": 1}, *LINES[1:]]))
    assert everything(redis) == before

    redis.set(FORMAT_KEY, FORMAT + 1)
    before, older_nextq = everything(redis), Store(cluster_settings)
    with pytest.raises(WrongState, match=f"The stored data has format {FORMAT + 1}"):
        await restored(older_nextq, GOOD)
    await older_nextq.close()
    assert everything(redis) == before


async def test_every_kind_of_fact_goes_round_on_a_cluster(store, redis):
    await restored(store, GOOD, piece=7)
    first = {name: await facts(store, redis, name) for name in ("bees", "갯벌")}
    data = await backed_up(store)
    redis.flushall()

    await restored(store, data)

    assert {name: await facts(store, redis, name) for name in first} == first
    held = {name[1] if isinstance(name, tuple) else name for name, value in first["bees"].items() if value}
    assert held == {*CoursePart, *LearnerPart} - LEFT_OUT, "A new part needs a place in make_fixture.py."
    logs = [value for name, value in first["bees"].items() if name[1] is LearnerPart.LOG]
    kinds = {type(msgspec.json.decode(event, type=Event)) for log in logs for event in log}
    assert kinds == set(get_args(Event)), "So does a new kind of event."


async def test_stored_weights_still_fit_the_story_memory(store):
    await restored(store, GOOD)
    for course_id, language in (("bees", "en"), ("갯벌", "ko")):
        stored = load(await Versions(store).memory(await Courses(store).get(course_id), 1))
        shipped = load_tensors(weights_file(language))
        assert {name: value.shape for name, value in stored.items()} == {
            f"{language}/{name}": value.shape for name, value in shipped.items()
        }


async def test_a_course_is_replaced_only_on_request_and_then_wholly(store, redis):
    await Courses(store).create("갯벌", CourseSettings(title="Mine"))
    before = everything(redis)
    with pytest.raises(AlreadyExists, match="'갯벌' exists"):
        await restored(store, GOOD)
    with pytest.raises(NotFound, match="no course 'wasps'"):
        await restored(store, GOOD, course_ids=("bees", "wasps"))
    assert everything(redis) == before

    await restored(store, GOOD, replace=True)
    once, old = len(redis.keys()), await Courses(store).get("bees")
    await restored(store, GOOD, replace=True)

    assert len(redis.keys()) == once
    assert not redis.keys(f"*{old.uid.partition(':')[2]}*")


async def test_a_repeat_finishes_the_job_and_keeps_what_has_happened_since(store, redis):
    await restored(store, GOOD, course_ids=("bees",))
    bees = await Courses(store).update(await Courses(store).get("bees"), CourseSettings(title="Since"))

    result = await restored(store, GOOD)

    assert ([course.id for course in result.courses], result.unchanged_course_ids) == (
        ["bees", "갯벌"],
        ["bees"],
    )
    assert await Courses(store).get("bees") == bees
    assert (await Courses(store).get("갯벌")).question_count == 5


@pytest.mark.parametrize("then", ["restore", "delete"])
async def test_what_a_crash_leaves_is_unseen_and_then_erased(store, redis, then):
    crashed = Stage(store, "bees", "other", replace=False)
    await crashed.begin()
    await crashed.write_learner("ghost", {LearnerPart.LOG: List(["words"])})
    assert await Courses(store).find("bees") is None and redis.keys("*ghost*")

    await (restored(store, GOOD) if then == "restore" else erase_stages(store, "bees"))

    assert not redis.keys("*ghost*") + redis.keys("*spares")
    with pytest.raises(Conflict):
        await crashed.go_live({"settings": "{}"})


async def test_a_course_that_is_made_during_a_restore_is_kept(store, redis):
    async def pieces():
        yield GOOD[:-100]
        await Courses(store).create("bees", CourseSettings(title="Mine"))
        yield GOOD[-100:]

    with pytest.raises(Conflict, match="meanwhile"):
        await Restore(store, RestoreOptions()).run(pieces())

    assert (await Courses(store).get("bees")).settings.title == "Mine"
    assert sorted(redis.keys()) == [b"nq:courses", b"nq:format", b"nq:{bees}:course"]


async def test_a_redis_that_fills_up_is_left_as_it_was(store, redis):
    async def pieces():
        yield GOOD[: len(GOOD) // 2]
        assert len(redis.keys()) > len(before)
        redis.config_set("maxmemory", 1)
        yield GOOD[len(GOOD) // 2 :]

    before = everything(redis)
    try:
        with pytest.raises(Overloaded):
            await Restore(store, RestoreOptions()).run(pieces())
    finally:
        redis.config_set("maxmemory", 0)
    assert everything(redis) == before


async def test_a_file_writes_only_to_the_courses_that_it_names(store, redis):
    await restored(store, GOOD)
    before, uid = everything(redis), (await Courses(store).get("bees")).uid
    name = f"}}{uid}"
    record = {"course": {"type": "hash", "fields": {"settings": "{}", "uid": uid, "deleting": "1"}}}
    lines = [
        {"line": "course", "course": name, "parts": record},
        {"line": "learner", "course": name, "learner": f"}}:log nq:{{{uid}:ada", "parts": LOG},
    ]

    await restored(store, file_of([LINES[0], *lines, LINES[-1]]))
    assert (await Courses(store).get(name)).uid != uid
    await Courses(store).delete(name)

    assert everything(redis) == before


async def test_a_value_too_long_to_restore_fails_the_backup(store, monkeypatch):
    await restored(store, GOOD)
    monkeypatch.setattr(backup_file, "MAX_LINE_BYTES", 1000)
    with pytest.raises(WrongState, match="could not be restored"):
        await backed_up(store)
