from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from nextq.v1 import review_pb2 as pb
from nextq.v1.ask_pb2 import ASK_OUTCOME_ANSWERED
from nextq.v1.bank_pb2 import GetQuestionRequest, ListQuestionsRequest

TRIP = "The field trip is on the ninth of May."


def test_a_reply_reaches_those_who_waited_and_those_who_ask_later(classroom):
    room = classroom()
    ann, ben, cho = map(room.pupil, ("ann", "ben", "cho"))
    cho.ask("Can I bring my dog to the lab?")
    first = ann.ask("When is the field trip?")
    ben.ask("What day is the field trip?")
    assert first.queued
    assert "teacher" in first.reply
    trip, _ = room.queue()
    assert [voice.learner_id for voice in trip.voices] == ["ann", "ben"]
    assert ben.collect()[0].state == pb.ITEM_STATE_OPEN

    room.teach(TRIP, item_id=trip.id)
    [collected] = ben.collect()
    assert (collected.question, collected.answer, collected.fresh) == (
        "What day is the field trip?",
        TRIP,
        True,
    )
    assert not ben.collect()[0].fresh
    later = cho.ask("Could you tell me when the field trip takes place?")
    assert (later.outcome, later.reply, later.taught) == (ASK_OUTCOME_ANSWERED, TRIP, True)
    for other in ("Where is the field trip?", "When is the ski trip?", "When is the field trip report due?"):
        reply = cho.ask(other)
        assert not reply.taught
        assert TRIP not in str(reply)
    assert not classroom().pupil("ann").ask("When is the field trip?").taught


def test_a_korean_reply(classroom):
    room = classroom()
    room.teach("빛이 산란되기 때문입니다.", question="노을은 왜 붉은가요?")
    pupil = room.pupil("지우")
    assert pupil.ask("노을이 붉은 이유가 뭐예요?").source == "선생님"
    room.teach("대기가 흔들리기 때문입니다.", question="별은 왜 반짝이나요?")
    assert pupil.ask("별은 왜 폭발하나요?").queued
    assert pupil.ask("피는 왜 붉은가요?").queued


def test_a_reply_can_join_the_bank_be_edited_and_be_withdrawn(classroom, teacher):
    room = classroom()
    ann = room.pupil("ann")
    ann.ask("When is the field trip?")
    item = room.teach("In April.", item_id=room.queue()[0].id, add_to_bank=True, topic="Admin")
    ann.collect()
    room.teach(TRIP, item_id=item.id)
    stored = teacher.banks.GetQuestion(
        GetQuestionRequest(course_id=room.id, question_id=item.question_id)
    ).question
    assert (stored.text, list(stored.references), stored.topic) == (
        "When is the field trip?",
        [TRIP],
        "Admin",
    )
    assert [(each.answer, each.fresh) for each in ann.collect()] == [(TRIP, True)]

    teacher.reviews.WithdrawReply(pb.WithdrawReplyRequest(course_id=room.id, item_id=item.id))
    assert not ann.ask("When is the field trip?").taught
    assert [(each.state, each.answer) for each in ann.collect()] == [(pb.ITEM_STATE_OPEN, "")]
    assert not teacher.banks.ListQuestions(ListQuestionsRequest(course_id=room.id)).questions


def test_a_collected_answer_earns_no_credit_in_the_quiz(classroom):
    room = classroom([("q", "What is the capital of Peru?", "Lima is the capital of Peru.")])
    ann = room.pupil("ann")
    ann.ask("What is the capital of Peru?")
    room.teach("Lima is the capital of Peru.", item_id=room.queue()[0].id)
    ann.collect()
    assert ann.answer("Lima is the capital of Peru.").assisted


def test_a_class_that_asks_at_once_makes_one_item(classroom):
    room = classroom()
    pupils = [room.pupil(f"p{n}") for n in range(8)]
    wordings = ["When is the field trip?", "what day is the field trip"] * 4
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda pupil, wording: pupil.ask(wording), pupils, wordings))
    pupils[0].ask(wordings[0])
    assert [len(item.voices) for item in room.queue()] == [8]


def test_a_dismissed_question_returns_only_when_someone_else_asks(classroom, teacher):
    room = classroom()
    ann = room.pupil("ann")
    ann.ask("What is for lunch?")
    teacher.reviews.DismissItem(pb.DismissItemRequest(course_id=room.id, item_id=room.queue()[0].id))
    assert not ann.ask("What is for lunch?").queued
    assert not room.queue()
    assert room.pupil("ben").ask("What is for lunch?").queued


def test_a_learner_cannot_teach_or_read_the_queue(classroom):
    room = classroom()
    reviews = room.pupil("ann").client.reviews
    lesson = pb.TeachAnswerRequest(course_id=room.id, question="When is the exam?", answer="Never.")
    for call, request in (
        (reviews.TeachAnswer, lesson),
        (reviews.ListReviewItems, pb.ListReviewItemsRequest()),
    ):
        with pytest.raises(grpc.RpcError) as refusal:
            call(request)
        assert refusal.value.code() is grpc.StatusCode.PERMISSION_DENIED


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"answer": " ", "question": "Why?"}, "The answer is empty"),
        ({"answer": "So."}, "The question is empty"),
        ({"answer": "x" * 2001, "question": "Why?"}, "the limit is 2,000"),
        ({"answer": "So.", "item_id": "nope"}, "no review item"),
        ({"answer": "", "question": "Why?", "same_as": "nope"}, "no review item"),
        ({"answer": "So.", "question": "Why?", "same_as": "nope"}, "one or the other"),
    ],
)
def test_a_bad_lesson_is_refused(classroom, fields, message):
    with pytest.raises(grpc.RpcError, match=message):
        classroom().teach(**fields)


def test_review_in_the_terminal(classroom, nextq_command):
    room = classroom([("q", "What did Mina buy?", "A red kite.")])
    ann = room.pupil("ann")
    ann.ask("When is the field trip? [bold]")
    output = nextq_command("review", "-c", room.id, input=f"a\n{TRIP}\nd\n").output
    assert output.index("When is the field trip? [bold]") < output.index("Made by rule R")
    assert "No drafts are waiting" in output
    assert TRIP in nextq_command("replies", "-c", room.id, "-l", "ann").output
    assert TRIP in nextq_command("taught", "list", "-c", room.id).output
    assert len(room.queue(pb.ITEM_STATE_DISMISSED)) == 1


def test_a_missed_wording_takes_the_taught_answer_in_one_keystroke(classroom, teacher, nextq_command):
    room, missed = classroom(), "What are the plans for the field trip?"
    ann = room.pupil("ann")
    assert ann.ask(missed).queued
    trip = room.teach(TRIP, question="When is the field trip?")
    ann.ask("Where is the field trip?")
    assert [item.suggestion.item_id for item in room.queue()] == [trip.id, ""]
    assert TRIP in nextq_command("review", "-c", room.id, input="u\nq\n").output
    assert room.pupil("ben").ask(missed).reply == TRIP

    room.teach("It is in June.", item_id=trip.id)
    assert ann.ask(missed).reply == "It is in June."
    assert "It is in June." in [referral.answer for referral in ann.collect()]
    follower = next(item for item in room.queue(pb.ITEM_STATE_REPLIED) if item.same_as == trip.id)
    with pytest.raises(grpc.RpcError, match="no answer that this one could take"):
        room.teach("", item_id=trip.id, same_as=follower.id)
    teacher.reviews.WithdrawReply(pb.WithdrawReplyRequest(course_id=room.id, item_id=trip.id))
    assert not ann.ask(missed).taught
    assert not room.queue(pb.ITEM_STATE_REPLIED)
