"""The rules of a turn: resuming, retrying, racing, steering and ending."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from nextq import Quiz
from nextq.v1 import bank_pb2, grade_pb2, question_pb2
from nextq.v1 import quiz_pb2 as pb
from nextq.v1.question_pb2 import Question
from tests.calls import events, pass_the_rest, refused

BANK = [
    (
        "cell",
        "What does a cell need to live?",
        "Energy, and a membrane that keeps it apart from its surroundings.",
        "Biology",
    ),
    ("atp", "Where do cells make most of their ATP?", "In the mitochondria.", "Biology"),
    ("lipid", "What is the cell membrane made of?", "A double layer of phospholipids.", "Biology"),
    ("rome", "Who was the first Roman emperor?", "Augustus.", "History"),
    ("wall", "In which year did the Berlin Wall fall?", "1989", "History"),
]


def submit(course, turn=1, answer="Energy and a membrane.", request_id="r1"):
    return pb.SubmitAnswerRequest(
        course_id=course, learner_id="ann", turn=turn, answer=answer, request_id=request_id
    )


def test_the_current_question_is_repeatable_and_holds_no_answer(teacher, new_course):
    quiz = Quiz(teacher, new_course(BANK), "ann")
    first = quiz.step
    assert quiz.refresh() == first
    assert (first.question.question_id, first.question.reason) == ("cell", pb.REASON_IN_ORDER)
    quiz.pass_question()
    assert not any(reference in str(step) for step in (first, quiz.step) for _, _, reference, _ in BANK)


def test_a_repeated_request_gets_the_first_reply_even_later(teacher, new_course):
    course = new_course(BANK)
    quiz = Quiz(teacher, course, "ann")
    first = teacher.quizzes.SubmitAnswer(submit(course))
    quiz.refresh()
    quiz.pass_question()
    assert teacher.quizzes.SubmitAnswer(submit(course)) == first
    with refused("ALREADY_EXISTS", "r1"):
        teacher.quizzes.SubmitAnswer(submit(course, answer="Something else."))
    with refused("FAILED_PRECONDITION", "The open turn is 3"):
        teacher.quizzes.SubmitAnswer(submit(course, request_id="r2"))
    assert len(events(teacher, course, "ann", "answered")) == 1


@pytest.mark.parametrize(("request_ids", "accepted"), [("abcd", 1), ("aaaa", 4)])
def test_answers_sent_at_once_count_once(teacher, new_course, request_ids, accepted):
    course = new_course(BANK)
    Quiz(teacher, course, "ann")
    calls = [teacher.quizzes.SubmitAnswer.future(submit(course, request_id=name)) for name in request_ids]
    codes = [call.code() for call in calls]
    assert codes.count(grpc.StatusCode.OK) == accepted
    assert set(codes) <= {grpc.StatusCode.OK, grpc.StatusCode.FAILED_PRECONDITION}
    assert len(events(teacher, course, "ann", "answered")) == 1


def test_starting_twice_at_once_asks_one_question(teacher, new_course):
    course = new_course(BANK)
    with ThreadPoolExecutor(4) as pool:
        assert {
            quiz.question.turn for quiz in pool.map(lambda _: Quiz(teacher, course, "ann"), range(4))
        } == {1}


def test_different_answers_lead_to_different_questions(teacher, new_course):
    course, following = new_course(BANK), []
    for learner, said in (("ann", "It needs energy, as ATP."), ("bo", "It needs a membrane around it.")):
        quiz = Quiz(teacher, course, learner)
        quiz.answer(said)
        following.append(quiz.question.question_id)
    assert following == ["atp", "lipid"]


def test_changing_topic(teacher, new_course):
    quiz = Quiz(teacher, new_course(BANK, strategy=question_pb2.STRATEGY_CHANGE_TOPIC), "ann")
    quiz.answer("It needs energy, as ATP.")
    assert (quiz.question.topic, quiz.question.reason) == ("History", pb.REASON_NEW_TOPIC)


def test_staying_within_topics(teacher, new_course):
    course = new_course(BANK)
    Quiz(teacher, course, "ann")
    assert sorted(pass_the_rest(Quiz(teacher, course, "ann", pb.Steering(topics=["history"])))[0]) == [
        "rome",
        "wall",
    ]
    assert sorted(pass_the_rest(Quiz(teacher, course, "ann"))[0]) == ["atp", "cell", "lipid"]
    with refused("INVALID_ARGUMENT", "Biology, History"):
        Quiz(teacher, course, "bo", pb.Steering(topics=["Art"]))
    with refused("INVALID_ARGUMENT", "quizzes on Biology"):
        Quiz(teacher, new_course(BANK, topics=["Biology"]), "bo", pb.Steering(topics=["History"]))


def test_an_off_topic_answer_brings_the_question_back_once(teacher, new_course):
    quiz = Quiz(teacher, new_course(BANK[:1]), "ann")
    first = quiz.answer("Augustus was the first emperor of Rome.")
    assert (first.will_return, first.reference) == (True, "")
    assert (quiz.question.question_id, quiz.question.reason) == ("cell", pb.REASON_SECOND_TRY)
    assert quiz.answer("Augustus was the first emperor of Rome.").reference == BANK[0][2]
    assert quiz.question is None
    assert quiz.step.progress.wrong == 1


def test_a_deleted_or_reworded_question_is_withdrawn(teacher, new_course):
    course = new_course(BANK)
    quiz = Quiz(teacher, course, "ann")
    teacher.upsert_questions(
        course, [Question(id="cell", text="What keeps a cell alive?", references=["Energy."])]
    )
    assert quiz.refresh().question.text == "What keeps a cell alive?"
    teacher.banks.DeleteQuestions(
        iter([bank_pb2.DeleteQuestionsRequest(course_id=course, question_ids=["cell"])])
    )
    assert quiz.refresh().question.question_id == "atp"
    assert events(teacher, course, "ann", "asked")[0].question.text == BANK[0][1]


def test_length_mark_and_retakes(teacher, new_course):
    quiz = Quiz(teacher, new_course(BANK[3:] + BANK[:3], quiz_length=2, retakes=1, exam=True), "ann")
    with refused("FAILED_PRECONDITION", "not finished"):
        quiz.retake()
    quiz.answer("Augustus")
    quiz.pass_question()
    assert quiz.step.finished == pb.Finished(at_length=True, may_retake=True)
    assert quiz.step.progress == pb.Progress(attempt=1, right=1, passed=1, mark=0.5, length=2)
    assert quiz.refresh().HasField("finished")
    quiz.retake()
    assert pass_the_rest(quiz)[0][0] == "rome"
    with refused("FAILED_PRECONDITION", "no retakes"):
        quiz.retake()


def test_a_slip_on_a_closed_question_costs_nothing(teacher, new_course):
    course = new_course(
        [Question(id="q", text="Which is a noble gas?", references=["Neon"], choices=["Iron", "Neon"])]
    )
    quiz = Quiz(teacher, course, "ann")
    assert quiz.question.choices == ["Iron", "Neon"]
    with refused("INVALID_ARGUMENT", "from A to B"):
        quiz.answer("the shiny one")
    assert quiz.answer("2번").grade.verdict == grade_pb2.VERDICT_RIGHT


@pytest.mark.parametrize(
    ("answer", "saying"), [("", "empty"), (" \u200b\n", "empty"), ("word " * 2001, "10,000")]
)
def test_a_bad_answer_records_nothing(teacher, new_course, answer, saying):
    course = new_course(BANK)
    quiz = Quiz(teacher, course, "ann")
    with refused("INVALID_ARGUMENT", saying):
        quiz.answer(answer)
    assert not events(teacher, course, "ann", "answered")


def test_no_course_and_no_questions(teacher, new_course):
    with refused("NOT_FOUND", "no course 'nowhere'"):
        Quiz(teacher, "nowhere", "ann")
    with refused("FAILED_PRECONDITION", "no questions yet"):
        Quiz(teacher, new_course(), "ann")


def test_a_practice_retake_moves_on_until_too_little_of_the_bank_is_left(teacher, new_course):
    quiz, attempts = Quiz(teacher, new_course(BANK, quiz_length=2), "ann"), []
    for _ in range(3):
        attempts.append(set(pass_the_rest(quiz)[0]))
        quiz.retake()
    assert list(map(len, attempts)) == [2, 2, 2]
    assert not attempts[0] & attempts[1]
    assert attempts[2] == attempts[0]


def test_a_course_topic_with_no_questions_stops_nobody(teacher, new_course):
    quiz = Quiz(teacher, new_course(BANK, topics=["History", "Gone"]), "ann")
    assert sorted(pass_the_rest(quiz)[0]) == ["rome", "wall"]
