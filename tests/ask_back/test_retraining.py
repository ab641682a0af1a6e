import time

import grpc
import psutil
import pytest
from msgspec.structs import replace

from nextq import Client
from nextq.v1 import review_pb2 as pb
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite
from services.orchestrator.learners import now
from services.orchestrator.parts import Parts
from shared.calibrations import Calibration
from shared.errors import Conflict, NotFound, WrongState
from shared.keys import suite_key
from shared.readings import Query
from shared.settings import Service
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
KOREAN_TALE = """미나는 삼촌과 항구에 살았다. 미나는 아침마다 등대에 빵을 가져갔다.
어느 날 폭풍에 등불이 깨졌다. 미나는 손전등을 들고 계단을 올라가 밤새 불을 비추었다."""
KOREAN_LESSONS = {
    "미나는 왜 삼촌과 살았나요?": "부모님이 바다에 나가 계시기 때문입니다.",
    "미나는 왜 빵을 가져갔나요?": "등대지기가 자리를 비울 수 없었기 때문입니다.",
    "등불은 왜 깨졌나요?": "나뭇가지가 유리를 뚫었기 때문입니다.",
    "미나는 왜 계단을 올라갔나요?": "배들에게 불빛이 필요했기 때문입니다.",
    "미나는 왜 밤을 새웠나요?": "고깃배가 돌아오지 않았기 때문입니다.",
    "등대지기는 왜 없었나요?": "열이 났기 때문입니다.",
    "삼촌은 왜 집에 있었나요?": "다리를 다쳤기 때문입니다.",
    "마을 사람들은 왜 미나에게 고마워했나요?": "배들을 구했기 때문입니다.",
}
VERSION = Version(
    time=now(),
    previous=0,
    accepted=True,
    trained_on=6,
    set_aside=2,
    before=Scores(0.5, 0.2),
    after=Scores(0.5, 0.2),
    calibrations=dict.fromkeys(
        ["fast-en", "careful-en", "memory-en"], Calibration(slope=1, bias=20, floor=0)
    ),
)


@pytest.fixture
async def parts(suite):
    yield (made := Parts(suite.settings))
    await made.store.close()


@pytest.fixture(scope="module")
def replica(suite, tmp_path_factory):
    """A second orchestrator process, on the suite's store and model services."""
    keys = {"teacher_key": suite.key, "suite_key": suite_key(suite.settings)}
    settings = replace(
        suite.settings, host="127.0.0.2", data_dir=str(tmp_path_factory.mktemp("replica")), **keys
    )
    with Suite(settings, [Service.ORCHESTRATOR]) as running:
        yield running


def trainer(suite, call):
    """The reader's training process, once `call` has started it."""
    while not (children := psutil.Process(suite.processes[Service.READER].pid).children()):
        assert not call.done(), call.exception()
        time.sleep(0.02)
    return children[0]


async def test_retraining_end_to_end(classroom, teacher, nextq_command, parts):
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

    desk, course = parts.desk, await parts.courses.get(room.id)
    query = Query("Why did Mina carry bread?", [TALE])

    async def cosine():
        return (await (await desk.answerer.models.readers(course)).read(query, "memory")).signals["cosine"]

    trained = await cosine()
    assert "Using version 1" in nextq_command("train", "--course", room.id, "--versions").output
    assert "shipped" in nextq_command("train", "--course", room.id, "--roll-back").output
    assert await cosine() != trained
    assert "version 1" in nextq_command("train", "--course", room.id, "--use", 1).output
    assert await cosine() == trained


def test_korean_retraining_survives_crashes(classroom, teacher, suite, replica):
    room = classroom()
    list(teacher.add_text(AddTextRequest(course_id=room.id, name="tale.txt"), KOREAN_TALE.encode()))
    for question, answer in KOREAN_LESSONS.items():
        room.teach(answer, question=question)
    request = pb.RetrainCourseRequest(course_id=room.id, request_id="once")

    with Client(replica.address, replica.key) as client:
        call = client.reviews.RetrainCourse.future(request)
        orphan = trainer(suite, call)
        replica.processes[Service.ORCHESTRATOR].kill()
        assert call.code() is grpc.StatusCode.UNAVAILABLE
    orphan.wait()
    replica.processes[Service.ORCHESTRATOR].communicate()
    replica.revive()
    assert (
        teacher.reviews.ListVersions(pb.ListVersionsRequest(course_id=room.id)) == pb.ListVersionsResponse()
    )

    call = teacher.reviews.RetrainCourse.future(request)
    trainer(suite, call).kill()
    version = call.result().version
    assert (version.number, version.trained_on, version.set_aside) == (1, 6, 2)
    assert version.after != version.before


async def test_a_version_reaches_another_replica_at_once_and_rolls_back(classroom, teacher, parts, replica):
    course = await parts.courses.get(classroom().id)
    list(teacher.add_text(AddTextRequest(course_id=course.id, name="tale.txt"), TALE.encode()))
    with Client(replica.address, replica.key) as there:

        def asked():
            return there.asking.Ask(AskRequest(course_id=course.id, question="What broke the lamp?"))

        shipped = asked()
        assert "storm" in shipped.answer
        await parts.desk.versions.add(course, replace(VERSION, accepted=False), b"")
        assert asked() == shipped
        await parts.desk.versions.add(course, VERSION, b"")
        assert not asked().answer
        teacher.reviews.RollBackVersion(pb.RollBackVersionRequest(course_id=course.id, number=0))
        assert asked() == shipped


async def test_the_history_is_bounded_but_keeps_the_way_back(classroom, parts):
    versions, course = parts.desk.versions, await parts.courses.get(classroom().id)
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
