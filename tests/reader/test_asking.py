"""Asking through the public API and the command, with real models."""

import json

import pytest

from nextq import Client, Quiz
from nextq.v1 import ask_pb2 as pb
from nextq.v1.ask_pb2 import READER_KIND_CAREFUL, READER_KIND_FAST
from nextq.v1.grade_pb2 import VERDICT_RIGHT
from nextq.v1.text_pb2 import AddTextRequest
from shared.settings import Service
from tests.calls import events, refused, token_for
from tests.reader.texts import ISLAND, KOREAN

BANK = [("eels", "What do puffins feed their chicks on?", "They feed their chicks on sand eels.")]


@pytest.fixture
def course_id(teacher, new_course):
    course_id = new_course(BANK)
    list(teacher.add_text(AddTextRequest(course_id=course_id, name="island.md"), ISLAND.encode()))
    return course_id


@pytest.fixture
def learner(suite, teacher, course_id):
    with Client(suite.address, token_for(teacher, course_id, "ann")) as client:
        yield client


def ask(client, question, **fields):
    return client.asking.Ask(pb.AskRequest(question=question, **fields))


def test_an_easy_question_gets_a_sentence_and_its_source_from_the_fast_reader(learner):
    reply = ask(learner, "Who built the lighthouse on Skerry Point?")
    assert (reply.answer, reply.reader) == ("Edith Calloway", READER_KIND_FAST)
    assert reply.reply == "The lighthouse on Skerry Point was built in 1887 by Edith Calloway."
    assert reply.source == "island.md, The lighthouse"
    assert 0 < reply.failure_probability < 0.15


def test_a_question_that_the_fast_reader_doubts_goes_to_the_second(teacher, course_id):
    reply = ask(teacher, "Why did the lamp stop working?", course_id=course_id)
    assert reply.reader == READER_KIND_CAREFUL
    assert "storm" in reply.guess


def test_a_follow_up_uses_this_learners_last_exchange_and_nobody_elses(teacher, learner, course_id):
    assert "Mira Holt" in ask(learner, "Who lit a bonfire on the cliff?").answer
    assert (
        ask(teacher, "Why did she do that?", course_id=course_id, learner_id="bo").outcome
        == pb.ASK_OUTCOME_UNCLEAR
    )
    assert "could not find the harbour" in ask(learner, "Why did she do that?").answer
    assert ask(learner, "Why did she do that?", previous=pb.Exchange()).outcome == pb.ASK_OUTCOME_UNCLEAR


@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        ("What colour is the lighthouse on Skerry Point?", pb.ASK_OUTCOME_UNSURE),
        ("Who wrote the first symphony of Brahms?", pb.ASK_OUTCOME_OFF_SUBJECT),
        ("?!", pb.ASK_OUTCOME_OFF_SUBJECT),
    ],
)
def test_what_the_text_does_not_say_is_not_answered(learner, question, outcome):
    reply = ask(learner, question)
    assert reply.outcome == outcome
    assert reply.reply.startswith("I don't know.")
    assert not (reply.answer or reply.sentence or reply.source or reply.guess)


def test_a_course_with_no_text_never_answers_from_its_bank(teacher, new_course):
    reply = ask(teacher, BANK[0][1], course_id=new_course(BANK))
    assert (reply.outcome, reply.guess) == (pb.ASK_OUTCOME_NO_TEXT, "")


def test_asking_the_open_quiz_question_earns_no_credit(learner):
    quiz = Quiz(learner)
    told = ask(learner, quiz.question.text)
    assert told.answer == "sand eels"
    result = quiz.answer("The chicks are fed on sand eels.")
    assert (result.grade.verdict, result.assisted) == (VERDICT_RIGHT, True)
    assert quiz.step.progress.right == 0


def test_asking_about_something_else_costs_no_credit(learner):
    quiz = Quiz(learner)
    assert "41" in ask(learner, "How tall is the lighthouse?").answer
    assert not quiz.answer("They feed their chicks on sand eels.").assisted


def test_a_repeated_request_is_logged_once(teacher, learner, course_id):
    first = ask(learner, "How tall is the lighthouse?", request_id="r1")
    assert ask(learner, "How tall is the lighthouse?", request_id="r1") == first
    assert [event.reply for event in events(teacher, course_id, "ann", "consulted")] == [first.reply]
    with refused("ALREADY_EXISTS"):
        ask(learner, "Who built the lighthouse?", request_id="r1")


def test_bad_requests_say_what_is_wrong(teacher, learner, course_id):
    with refused("INVALID_ARGUMENT", "question is empty"):
        ask(learner, " \u200b")
    with refused("INVALID_ARGUMENT", "the limit is 1,000"):
        ask(learner, "why " * 300)
    with refused("NOT_FOUND", "atlas.md"):
        ask(learner, "How tall is the lighthouse?", file="atlas.md")
    with refused("PERMISSION_DENIED", "Only a teacher"):
        ask(learner, "Who?", passages=["Ada did."])
    with refused("INVALID_ARGUMENT", "200,000"):
        ask(teacher, "Who?", course_id=course_id, passages=["word " * 50_000])


def test_the_end_of_a_long_passage_is_read(teacher, course_id):
    passage = "The tide came in and went out again. " * 2000 + "The ferry belongs to Oda Brandt."
    assert ask(teacher, "Who owns the ferry?", course_id=course_id, passages=[passage]).answer == "Oda Brandt"


def test_a_korean_conversation_on_the_command_line(teacher, new_course, nextq_command):
    course_id = new_course()
    list(teacher.add_text(AddTextRequest(course_id=course_id, name="섬.md"), KOREAN.encode()))
    lines = "누가 바위섬 등대를 세웠나요?\n언제요?\n왜 그랬어요?\n괭이갈매기의 수명은 몇 년인가요?\n"
    output = nextq_command("ask", "-c", course_id, "--json", input=lines).stdout
    who, when, why, unknown = map(json.loads, output.splitlines())
    assert (who["answer"], who["source"]) == ("김도윤", "섬.md, 등대")
    assert when["answer"].startswith("1908년")
    assert why["answer"] == "고깃배가 암초에 자주 부딪혔기 때문"
    assert unknown["reply"].startswith("잘 모르겠습니다.")


def test_the_command_prints_the_answer_its_sentence_and_its_source(course_id, nextq_command):
    assert nextq_command(
        "ask", "-c", course_id, "What do puffins feed their chicks on?"
    ).stdout.splitlines() == [
        "sand eels",
        "They feed their chicks on sand eels.",
        "Source: island.md, Seabirds",
    ]


def test_a_quiz_goes_on_while_the_reader_is_down(suite, learner):
    suite.processes[Service.READER].kill()
    suite.processes[Service.READER].wait()
    try:
        with refused("UNAVAILABLE", "reader"):
            ask(learner, "How tall is the lighthouse?")
        assert Quiz(learner).answer("They feed their chicks on sand eels.").grade.verdict == VERDICT_RIGHT
    finally:
        suite.revive()
