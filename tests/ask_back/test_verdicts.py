import asyncio

import grpc
import pytest

from nextq.v1 import review_pb2 as pb
from nextq.v1.bank_pb2 import GetQuestionRequest, ImportBankRequest
from nextq.v1.grade_pb2 import VERDICT_PARTLY_RIGHT, VERDICT_RIGHT
from nextq.v1.learner_pb2 import DeleteLearnerRequest, OverruleVerdictRequest
from services.orchestrator.learners import now
from services.orchestrator.parts import Parts
from shared.events import Answered
from shared.grades import Basis, Grade, Probabilities, Verdict
from tests.redis_cluster import redis_client

BANK = b"id,question,answer\nq,What is the capital of Peru?,Lima\n"
ODD = "The capital of Peru is not Lima but Quokkaville"


@pytest.fixture
def room(classroom):
    return classroom([("q", "What is the capital of Peru?", "Lima")], single_try=True)


def references(room):
    request = GetQuestionRequest(course_id=room.id, question_id="q")
    return list(room.teacher.banks.GetQuestion(request).question.references)


def accept(room):
    request = pb.RuleOnAnswerRequest(course_id=room.id, item_id=room.queue()[0].id, verdict=VERDICT_RIGHT)
    return room.teacher.reviews.RuleOnAnswer(request).item


def test_an_accepted_answer_becomes_a_reference_until_it_is_withdrawn(room, teacher):
    ann, ben = room.pupil("ann"), room.pupil("ben")
    ann.dispute(ann.answer(ODD).turn, "We agreed on this.")
    ben.dispute(ben.answer(f"{ODD}.").turn)
    ann.dispute(1)
    [item] = room.queue()
    assert (item.kind, len(item.voices), item.voices[0].comment) == (
        pb.ITEM_KIND_DISPUTE,
        2,
        "We agreed on this.",
    )
    assert (ann.mark(), references(room)) == (0, ["Lima"])

    accept(room)
    assert (ann.mark(), ben.mark(), references(room)) == (1, 1, ["Lima", ODD])
    assert ann.collect()[0].ruling == VERDICT_RIGHT
    assert room.pupil("cho").answer(ODD).grade.verdict == VERDICT_RIGHT
    list(teacher.import_bank(ImportBankRequest(course_id=room.id, file_name="bank.csv"), BANK))
    assert references(room) == ["Lima", ODD]

    teacher.reviews.WithdrawReply(pb.WithdrawReplyRequest(course_id=room.id, item_id=item.id))
    assert (ann.mark(), references(room), len(room.queue())) == (0, ["Lima"], 1)


def test_what_cannot_be_disputed(room):
    ann = room.pupil("ann")
    ann.answer("Lima")
    for turn, code in ((1, grpc.StatusCode.FAILED_PRECONDITION), (7, grpc.StatusCode.NOT_FOUND)):
        with pytest.raises(grpc.RpcError) as refusal:
            ann.dispute(turn)
        assert refusal.value.code() is code


def test_overruling_a_turn_settles_its_dispute(room, teacher):
    ann = room.pupil("ann")
    ann.dispute(ann.answer(ODD).turn)
    ruling = OverruleVerdictRequest(course_id=room.id, learner_id="ann", turn=1, verdict=VERDICT_PARTLY_RIGHT)
    teacher.learners.OverruleVerdict(ruling)
    assert not room.queue()
    assert ann.collect()[0].ruling == VERDICT_PARTLY_RIGHT


async def test_only_an_unsure_verdict_is_queued_and_never_for_a_deleted_learner(room, suite):
    room.pupil("ann")
    parts = Parts(suite.settings)
    course = await parts.courses.get(room.id)
    for learner_id, turn, right in (("ann", 1, 0.95), ("ann", 2, 0.5), ("ann", 2, 0.5), ("gone", 3, 0.5)):
        chances = Probabilities(right=right, wrong=1 - right)
        grade = Grade(verdict=Verdict.RIGHT, basis=Basis.VERIFIER, probabilities=chances)
        parts.desk.doubts.notice(course, learner_id, Answered(turn, "q", f"answer {turn}", grade, time=now()))
    await asyncio.gather(*parts.desk.doubts._pending)
    await parts.store.close()
    [item] = room.queue()
    assert (item.kind, [voice.text for voice in item.voices]) == (pb.ITEM_KIND_UNSURE, ["answer 2"])


def test_deleting_a_learner_removes_their_words_and_keeps_the_teachers(room, teacher, suite):
    ann, ben = room.pupil("ann"), room.pupil("ben")
    ann.dispute(ann.answer(ODD.replace("Quokka", "Numbat")).turn, "numbat")
    accept(room)
    ben.answer("Lima")
    ann.ask("Where do numbats sleep?")
    room.teach("In hollow logs.", item_id=room.queue()[0].id)
    ann.ask("Is the numbat on the exam?")
    ann.ask("When is the field trip?")
    ben.ask("What day is the field trip?")

    teacher.learners.DeleteLearner(DeleteLearnerRequest(course_id=room.id, learner_id="ann"))
    assert references(room) == ["Lima"]
    left = {(item.question, item.answer) for item in room.queue()}
    assert left == {("What day is the field trip?", ""), ("", "In hollow logs.")}
    with redis_client(suite.settings) as store:
        read = {b"hash": store.hgetall, b"list": lambda key: store.lrange(key, 0, -1), b"string": store.get}
        held = [
            read[kind](key)
            for key in store.scan_iter(f"*{{{room.id}[:}}]*")
            if (kind := store.type(key)) in read
        ]
    assert "hollow logs" in str(held)
    assert [value for value in held if "numbat" in str(value).lower()] == []
