"""Generating, end to end, with the real models."""

import json
import time

import grpc
import pytest

from nextq import paged
from nextq.client import new_request_id
from nextq.v1 import bank_pb2, quiz_pb2
from nextq.v1 import draft_pb2 as pb
from nextq.v1.text_pb2 import AddTextRequest

GLACIERS = """# Glaciers

A moraine is a ridge of rock that a glacier leaves behind. Glaciers flow downhill because ice deforms under
its own weight. The largest ice sheet on Earth covers Antarctica. A deep crack in the surface of a glacier is
called a crevasse. Louis Agassiz proposed the theory of ice ages in 1837.
"""
BEES = """# Bees

Worker bees collect nectar from flowers. The queen bee lays all of the eggs in a hive. Bees build their combs
from wax. A male bee is called a drone.
"""
KOREAN = """# 화면

해상도란 화면을 이루는 점의 개수를 말한다. 이 모니터의 화면은 27"이다.
화면을 이루는 가장 작은 점을 화소라고 한다.
액정은 스스로 빛을 내지 못하기 때문에 백라이트가 필요하다. 빛의 삼원색은 빨강, 초록, 파랑이다.
"""


@pytest.fixture
def course_with(teacher, new_course):
    def make(*texts, questions=(), **settings):
        course_id = new_course(questions, **settings)
        for number, text in enumerate(texts):
            list(teacher.add_text(AddTextRequest(course_id=course_id, name=f"{number}.md"), text.encode()))
        return course_id

    return make


def generate(teacher, course_id, **wish):
    replies = list(teacher.drafts.GenerateDrafts(pb.GenerateDraftsRequest(course_id=course_id, **wish)))
    return [reply.draft for reply in replies if reply.HasField("draft")], replies[-1].summary


def stored(teacher, course_id, **filters):
    request = pb.ListDraftsRequest(course_id=course_id, page_size=2, **filters)
    return [draft for page in paged(teacher.drafts.ListDrafts, request) for draft in page.drafts]


def bank(teacher, course_id):
    return teacher.banks.ListQuestions(bank_pb2.ListQuestionsRequest(course_id=course_id)).questions


def refused(call, request):
    with pytest.raises(grpc.RpcError) as failure:
        list(reply) if hasattr(reply := call(request), "__next__") else None
    return failure.value.code().name, failure.value.details()


def test_two_texts_sent_together_keep_their_own_questions(teacher, course_with):
    course_id = course_with(GLACIERS, BEES)
    drafts, summary = generate(teacher, course_id, count=5)
    assert (summary.made, summary.shortfall) == (5, "")
    assert {draft.question.topic for draft in drafts} == {"Glaciers", "Bees"}
    for draft in drafts:
        name, text = ("0.md", GLACIERS) if draft.question.topic == "Glaciers" else ("1.md", BEES)
        assert draft.question.source.startswith(name)
        assert draft.answer in draft.sentence
        assert draft.sentence in " ".join(text.split())
        assert draft.question.text.endswith("?")
        assert 0 < draft.quality <= 1
    assert stored(teacher, course_id) == drafts
    assert not bank(teacher, course_id)


def test_korean_with_an_unclosed_quote(teacher, course_with):
    drafts, _ = generate(teacher, course_with(KOREAN), count=5)
    assert len(drafts) >= 2
    assert all(draft.answer in KOREAN and draft.question.text.endswith("가?") for draft in drafts)


def test_marks_and_invisible_characters_break_nothing(teacher, course_with):
    text = "The Frostline™ drill was in\u200bvented in 1987. A cylinder of old ice is called an “ice core”."
    drafts, _ = generate(teacher, course_with(text))
    assert drafts
    assert all(draft.answer in text.replace("\u200b", "") for draft in drafts)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Hello, Mina.", "1 with no fact to ask about"),
        ("Les glaciers sont des masses de glace qui se déplacent lentement.", "unsupported language"),
        ("```\nfor ice in glacier:\n    melt(ice)\n```", "code, lists"),
    ],
)
def test_a_text_with_nothing_to_ask_says_why(teacher, course_with, text, reason):
    drafts, summary = generate(teacher, course_with(text))
    assert not drafts
    assert reason in summary.shortfall


def test_one_fact_stated_five_ways_gives_one_question(teacher, course_with):
    text = """The liver produces bile. Bile is produced by the liver. The organ that makes bile is the liver.
    Bile is made in the liver. The production of bile takes place in the liver."""
    drafts, summary = generate(teacher, course_with(text))
    assert len(drafts) == 1
    assert summary.dropped["duplicate"] >= 2


def test_nothing_that_the_bank_asks_is_asked_again(teacher, course_with):
    own = [("d", "What do we call a male bee?", "A drone", "Insects")]
    drafts, summary = generate(teacher, course_with("A male bee is called a drone.", questions=own))
    assert (drafts, summary.dropped) == ([], {"duplicate": 1})


def test_the_caller_chooses_the_answer(teacher, course_with):
    drafts, summary = generate(teacher, course_with(GLACIERS), answers=["Louis Agassiz", "Jupiter"])
    assert [(draft.answer, draft.question.text.split()[0]) for draft in drafts] == [("Louis Agassiz", "Who")]
    assert "'Jupiter'" in summary.shortfall


def test_writing_for_given_answers_in_both_languages(teacher):
    prompts = [
        pb.AnswerPrompt(text="The tunnel\u200b opened in 1994.", answer="1994"),
        pb.AnswerPrompt(text="쿠슈나메 박물관은 1994년에 문을 열었다.", answer="1994년"),
    ]
    english, korean = teacher.drafts.WriteQuestions(pb.WriteQuestionsRequest(prompts=prompts)).questions
    assert "tunnel" in english
    assert "쿠슈나메" in korean, "a name that the model has never seen must be copied"
    assert "1994" not in english + korean


def test_requests_that_cannot_be_met_are_refused_with_the_cause(teacher, new_course, course_with):
    drafts, course_id = teacher.drafts, course_with(BEES)
    for wish, status in [
        ({"course_id": new_course()}, "FAILED_PRECONDITION"),
        ({"course_id": course_id, "count": 1001}, "INVALID_ARGUMENT"),
        ({"course_id": course_id, "topic": "Wasps"}, "NOT_FOUND"),
        ({"course_id": course_id, "text_names": ["wasps.md"]}, "NOT_FOUND"),
    ]:
        assert refused(drafts.GenerateDrafts, pb.GenerateDraftsRequest(**wish))[0] == status
    for text, cause in [("Bees fly.", "exact span"), ("Ледник движется. wax", "language is not supported")]:
        request = pb.WriteQuestionsRequest(prompts=[pb.AnswerPrompt(text=text, answer="wax")])
        assert cause in refused(drafts.WriteQuestions, request)[1]


def test_cancelling_keeps_what_was_made_and_the_next_call_goes_on(teacher, course_with):
    course_id = course_with(GLACIERS)
    call = teacher.drafts.GenerateDrafts(pb.GenerateDraftsRequest(course_id=course_id))
    first = next(reply.draft for reply in call if reply.HasField("draft"))
    call.cancel()
    later, summary = generate(teacher, course_id)
    assert stored(teacher, course_id)[0] == first
    assert first.sentence not in {draft.sentence for draft in later}
    assert summary.dropped["already_used"] >= 1


def test_a_teacher_reviews_and_exports_from_the_command_line(teacher, nextq_command, tmp_path):
    (chapter := tmp_path / "Ice Ages.md").write_text(GLACIERS)
    made = nextq_command("generate", chapter, "--count", 3, "--json")
    kept, edited, dropped = (json.loads(line)["question"]["id"] for line in made.stdout.splitlines())
    course = ("--course", "Ice-Ages")

    assert nextq_command("draft", "approve", kept, "g-none", *course).exit_code == 1
    assert not bank(teacher, "Ice-Ages")
    nextq_command("draft", "review", *course, input="a\ne\nWhat is it, in my words?\n\nr\n")
    assert [question.id for question in bank(teacher, "Ice-Ages")] == [kept, edited]
    assert bank(teacher, "Ice-Ages")[1].text == "What is it, in my words?"
    assert "is approved" in nextq_command("draft", "edit", kept, "--question", "Why?", *course).stderr

    nextq_command("draft", "reject", kept, *course)
    assert [question.id for question in bank(teacher, "Ice-Ages")] == [edited]
    rejected = stored(teacher, "Ice-Ages", state=pb.DRAFT_STATE_REJECTED)
    assert [draft.question.id for draft in rejected] == [kept, dropped]

    nextq_command("draft", "export", tmp_path / "squad.json", *course)
    (paragraph,) = json.loads((tmp_path / "squad.json").read_text())["data"][0]["paragraphs"]
    ((answer,),) = (pair["answers"] for pair in paragraph["qas"])
    assert paragraph["context"].startswith(answer["text"], answer["answer_start"])


def test_a_quiz_goes_on_with_generated_questions_when_its_topic_is_used_up(teacher, course_with):
    own = [("own", "What is snow made of?", "Ice crystals", "Glaciers")]
    course_id = course_with(GLACIERS, questions=own, accept_generated=True)
    learner = {"course_id": course_id, "learner_id": "mina"}
    first = teacher.quizzes.GetCurrentQuestion(quiz_pb2.GetCurrentQuestionRequest(**learner)).next.question
    assert not first.generated

    give_up = time.monotonic() + 600
    while not stored(teacher, course_id, state=pb.DRAFT_STATE_APPROVED) and time.monotonic() < give_up:
        time.sleep(0.2)
    answer = quiz_pb2.SubmitAnswerRequest(
        **learner, request_id=new_request_id(), turn=1, answer="Ice crystals"
    )
    second = teacher.quizzes.SubmitAnswer(answer).next.question
    assert second.generated
    assert second.HasField("difficulty"), "the failure classifier's score"
    assert 0 < second.difficulty < 0.5
    assert second.text in {draft.question.text for draft in stored(teacher, course_id)}
