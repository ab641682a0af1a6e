"""Every kind of stored thing on a real Redis Cluster, which refuses a script whose keys are in two slots.

`pytest --redis-cluster` runs the end-to-end tests on one too.
"""

from datetime import UTC, datetime, timedelta

import pytest

from shared.documents.reading import read_document
from shared.errors import Unavailable
from shared.events import Enrolled, Passed
from shared.questions import Question
from shared.reviews import Item, Kind
from shared.store.backups import Backup, Restore, RestoreOptions
from shared.store.banks import Banks
from shared.store.caches import Cache
from shared.store.connection import Store, check_store
from shared.store.course_keys import CourseKeys
from shared.store.courses import Courses, CourseSettings
from shared.store.drafts import Draft, Drafts
from shared.store.keys import CoursePart, LearnerPart
from shared.store.logs import Logs, Position
from shared.store.requests import Request
from shared.store.reviews import Reviews
from shared.store.texts import Texts
from shared.store.tokens import Tokens
from shared.store.versions import Scores, Version, Versions
from tests.redis_cluster import Cluster

NOW = datetime.now(UTC)
QUESTION = Question(id="q", text="Why?", references=("Because.",))
ENROLLED, PASSED = Enrolled("e", time=NOW), Passed(1, "q", time=NOW)
# Braces in an id must not move a key to another slot.
LEARNERS = ["ann", "}ben{", "{}", "다솜", *(f"learner-{number}" for number in range(40))]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, fresh_settings):
    with Cluster(tmp_path_factory.mktemp("cluster"), fresh_settings().port) as running:
        yield running


@pytest.fixture
async def store(cluster, fresh_settings):
    settings = fresh_settings(**cluster.settings)
    check_store(settings)
    opened = Store(settings)
    yield opened
    await opened.close()


async def with_learners(store, course_id):
    course = await Courses(store).create(course_id, CourseSettings())
    for learner_id in LEARNERS:
        await Courses(store).add_to_roster(course, learner_id)
        assert await Logs(store).append(course.learner(learner_id), Position(), [ENROLLED], Request.of("r"))
    return course


async def fill_bank_and_texts(store, course):
    await Banks(store).upsert(course, [QUESTION], "r1")
    assert (await Banks(store).changes(course.uid, 0))[1]["q"].question == QUESTION
    cache = Cache(store, course.key(CoursePart.INDEX), course.key(CoursePart.QUESTIONS))
    await cache.put({"q": b"vector"})
    assert await cache.get(["q"]) == [b"vector"]
    texts = Texts(store)
    for name in ("kept.txt", "gone.txt"):
        text = (await texts.put(course, read_document(name, b"Rivers run to the sea."), name)).text
        await texts.keep_analyses(course.uid, text, {1: b"vector"})
    await texts.delete(course, "gone.txt")
    assert [text.name for text in (await texts.listing(course.uid))[1]] == ["kept.txt"]


async def fill_the_rest(store, course):
    draft = Draft(question=QUESTION, quality=1, answer="", sentence="", passage="", answer_start=0, file="")
    drafts, scores = Drafts(store), Scores(1, 0)
    assert await drafts.add(course, draft) and await drafts.claim(course, "job", 1)
    await drafts.replace(course, [(draft, draft)])
    assert await drafts.all(course) == [draft]
    await Reviews(store).change(course, lambda _: {"i": Item(id="i", kind=Kind.QUESTION, time=NOW)}, by="ann")
    counts = {"previous": 0, "trained_on": 1, "set_aside": 1}
    version = Version(time=NOW, accepted=True, before=scores, after=scores, calibrations={}, **counts)
    await Versions(store).add(course, version, b"weights")
    _, secret = await CourseKeys(store).create(course, "assistant", NOW)
    assert (await CourseKeys(store).course_opened_by(secret)).id == course.id
    for learner_id in LEARNERS:
        token = await Tokens(store).create(course, learner_id, NOW + timedelta(days=1))
        assert (await Tokens(store).holder(token, NOW))[1] == learner_id


async def test_a_course_is_spread_over_the_nodes_copied_and_deleted(cluster, store):
    course = await with_learners(store, "}c{")
    await fill_bank_and_texts(store, course)
    await fill_the_rest(store, course)
    assert all(node.keys("*:log") for node in cluster.nodes)

    await Restore(store, RestoreOptions((course.id,), "copy")).run(Backup(store, [course.id]).pieces())
    copy = await Courses(store).get("copy")
    assert list(await Reviews(store).items(copy)) == ["i"]
    assert await Versions(store).memory(copy, 1) == b"weights"
    assert await Logs(store).read(copy.learner("{}"), range(9)) == [ENROLLED]

    assert await Courses(store).delete(course.id) and await Courses(store).delete("copy")
    left = [key for node in cluster.nodes for key in node.keys("nq:{%7Dc*") + node.keys("nq:{copy*")]
    assert [key for key in left if b":request:" not in key] == []


async def test_a_dead_node_stops_only_its_own_learners_and_loses_nothing(cluster, store):
    course, logs, seen = await with_learners(store, "c"), Logs(store), Position().after([ENROLLED])
    learners = list(map(course.learner, LEARNERS))
    # The first node is the only one that the URL names.
    cut_off = [learner for learner in learners if cluster.node_of(learner.key(LearnerPart.LOG)) == 0]
    for node in cluster.nodes:
        node.script_flush()
    cluster.kill(0)
    for learner in learners:
        if learner in cut_off:
            with pytest.raises(Unavailable, match="Redis is not reachable"):
                await logs.append(learner, seen, [PASSED])
        else:
            assert await logs.append(learner, seen, [PASSED])
    cluster.revive(0)
    assert cut_off and all([await logs.append(learner, seen, [PASSED]) for learner in cut_off])
    assert [await logs.read(learner, range(9)) for learner in learners] == [[ENROLLED, PASSED]] * len(
        learners
    )
