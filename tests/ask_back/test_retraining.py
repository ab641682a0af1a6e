import grpc
import pytest
from msgspec.structs import replace

from nextq.v1 import review_pb2 as pb
from nextq.v1.text_pb2 import AddTextRequest
from services.orchestrator.learners import now
from services.orchestrator.parts import Parts
from shared.calibrations import Calibration
from shared.errors import Conflict, NotFound, WrongState
from shared.readings import Assessment, Attempt, Query
from shared.store.versions import KEPT_VERSIONS, Scores, Version

TALE = """Mina lived by the harbour with her uncle. Each morning she carried bread to the lighthouse.
One day a storm broke the lamp. Mina climbed the stairs with a lantern and held it up all night."""
LESSONS = {
    "Why does Mina live with her uncle?": "Because her parents are away at sea.",
    "Why did Mina carry bread?": "Because the keeper could not leave his post.",
    "Why did the lamp break?": "Because the wind threw a branch through the glass.",
    "Why did Mina climb the stairs?": "Because the ships needed a light.",
    "Why did Mina stay all night?": "Because the fishing boats were still out.",
    "Why was the keeper absent?": "Because he had a fever.",
    "Why did the uncle stay home?": "Because he had hurt his leg.",
    "Why did the town thank Mina?": "Because she saved the boats.",
}
VERSION = Version(
    time=now(),
    previous=0,
    accepted=True,
    trained_on=6,
    set_aside=2,
    before=Scores(0.5, 0.2),
    after=Scores(0.5, 0.2),
    calibrations={"fast-en": Calibration(slope=1, bias=20, floor=0)},
)


@pytest.fixture
async def replicas(suite):
    made = [Parts(suite.settings) for _ in range(2)]
    yield made
    for parts in made:
        await parts.store.close()


async def test_retraining_end_to_end(classroom, teacher, nextq_command, replicas):
    room = classroom()
    list(teacher.add_text(AddTextRequest(course_id=room.id, name="tale.txt"), TALE.encode()))
    request = pb.RetrainCourseRequest(course_id=room.id, request_id="first")
    with pytest.raises(grpc.RpcError, match="needs 6 taught answers"):
        teacher.reviews.RetrainCourse(request)
    for question, answer in LESSONS.items():
        room.teach(answer, question=question)

    version = teacher.reviews.RetrainCourse(request).version
    assert (version.number, version.trained_on, version.set_aside, version.accepted) == (1, 6, 2, True)
    assert version.after.memory_mrr >= version.before.memory_mrr
    assert teacher.reviews.RetrainCourse(request).version == version

    desk, course = replicas[0].desk, await replicas[0].courses.get(room.id)
    query = Query("Why did Mina carry bread?", [TALE])

    async def cosine():
        return (await (await desk.answerer.models.readers(course)).read(query, "memory")).signals["cosine"]

    trained = await cosine()
    assert "Using version 1" in nextq_command("train", "--course", room.id, "--versions").output
    assert "shipped" in nextq_command("train", "--course", room.id, "--roll-back").output
    assert await cosine() != trained
    assert "version 1" in nextq_command("train", "--course", room.id, "--use", 1).output
    assert await cosine() == trained


async def test_a_version_reaches_another_replica_at_once_and_rolls_back(classroom, replicas):
    here, there = (parts.desk for parts in replicas)
    course = await replicas[0].courses.get(classroom().id)
    query = Query("What broke the lamp?", [TALE])
    attempt = Attempt(query.question, await there.answerer.models.shipped.read(query, "fast"))

    async def assessed():
        return (await (await there.answerer.models.readers(course)).assess([attempt]))[0]

    shipped = await assessed()
    assert shipped.failure_probability < 0.99
    await here.versions.add(course, replace(VERSION, accepted=False), b"")
    assert await assessed() == shipped
    await here.versions.add(course, VERSION, b"")
    assert await assessed() == Assessment(pytest.approx(1), trusted=False)
    await here.versions.make_live(course, 0)
    assert await assessed() == shipped


async def test_the_history_is_bounded_but_keeps_the_way_back(classroom, replicas):
    versions, course = replicas[0].desk.versions, await replicas[0].courses.get(classroom().id)
    for previous in range(3):
        await versions.add(course, replace(VERSION, previous=previous), b"weights")
    with pytest.raises(Conflict):
        await versions.add(course, replace(VERSION, previous=2), b"compared with a version no longer live")
    for _ in range(2 * KEPT_VERSIONS):
        last = await versions.add(course, replace(VERSION, previous=3, accepted=False), b"worse")
    history = await versions.history(course)
    assert (history.live, len(history.versions)) == (3, KEPT_VERSIONS + 2)
    assert [await versions.memory(course, n) for n in (1, 2, 3, last.number)] == [
        b"",
        b"weights",
        b"weights",
        b"",
    ]
    with pytest.raises(WrongState):
        await versions.make_live(course, last.number)
    with pytest.raises(NotFound):
        await versions.make_live(course, 1)
