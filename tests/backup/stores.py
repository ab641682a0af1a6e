"""Shorthand for tests that back up and restore a store directly."""

import gzip
import json
from pathlib import Path

from shared.store.backups import Backup, Restore, RestoreOptions
from shared.store.courses import Courses
from shared.store.keys import CoursePart, LearnerPart
from shared.store.snapshots import LEFT_OUT

FIXTURES = Path(__file__).with_name("fixtures")

_READERS = {
    b"none": lambda redis, key: None,
    b"string": lambda redis, key: redis.get(key),
    b"hash": lambda redis, key: redis.hgetall(key),
    b"list": lambda redis, key: redis.lrange(key, 0, -1),
    b"set": lambda redis, key: redis.smembers(key),
    b"zset": lambda redis, key: redis.zrange(key, 0, -1, withscores=True),
}


async def streamed(items):
    for item in items:
        yield item


async def backed_up(store, *course_ids):
    return b"".join([piece async for piece in Backup(store, course_ids).pieces()])


async def restored(store, data, piece=4096, **options):
    pieces = streamed(data[start : start + piece] for start in range(0, len(data), piece))
    return await Restore(store, RestoreOptions(**options)).run(pieces)


def lines_of(data):
    return [json.loads(line) for line in gzip.decompress(data).splitlines()]


def file_of(lines):
    """A file with a right checksum, and a right count of lines."""
    lines = [*lines[:-1], {"line": "end", "lines": len(lines) - 2}]
    return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode(), 1)


def everything(redis):
    return {key: _read(redis, key) for key in redis.keys("*")}


async def facts(store, redis, course_id):
    """All that a backup must keep of a course, by part, or by learner and part."""
    course = await Courses(store).get(course_id)
    keys = {part: course.key(part) for part in CoursePart if part not in LEFT_OUT}
    for name in await Courses(store).learner_ids(course, "", 10_000):
        keys |= {(name, p): course.learner(name).key(p) for p in LearnerPart if p not in LEFT_OUT}
    found = {name: _read(redis, key) for name, key in keys.items()}
    record = found[CoursePart.COURSE]
    return found | {CoursePart.COURSE: {k: v for k, v in record.items() if k not in (b"uid", b"backup")}}


def _read(redis, key):
    return _READERS[redis.type(key)](redis, key)
