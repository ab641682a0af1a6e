"""The main job, end to end: a learner is not asked what they have already answered."""

import unicodedata

import pytest

from nextq import Quiz
from nextq.v1 import bank_pb2, grade_pb2, learner_pb2, quiz_pb2
from tests.calls import events, pass_the_rest, refused

DAEMONS = [
    (
        "what",
        "What is a daemon thread?",
        "A low-priority thread that runs in the background and does not keep the JVM alive.",
    ),
    ("parent", "Which thread is the parent of a daemon thread?", "The thread that created it."),
    (
        "create",
        "How do you create a daemon thread?",
        "Call setDaemon(true) on the thread before starting it.",
    ),
    ("example", "What is an example of a daemon thread?", "The garbage collector runs as a daemon thread."),
    (
        "again",
        "Explain what a daemon thread is.",
        "A background thread of low priority that does not stop the JVM from exiting.",
    ),
]
MENTIONS_GC = (
    "A daemon thread is a low-priority thread working in the background. "
    "Garbage collection is done by a daemon thread, for example."
)
MENTIONS_SET_DAEMON = "You can make a daemon thread by calling setDaemon(true) on it before it starts."

PLANTS = [
    ("what", "광합성이란 무엇인가요?", "식물이 빛 에너지를 이용해 양분을 만드는 과정입니다."),
    ("where", "광합성은 세포의 어디에서 일어나나요?", "광합성은 세포의 엽록체에서 일어납니다."),
    ("water", "증산 작용이란 무엇인가요?", "잎의 기공으로 물이 수증기가 되어 빠져나가는 현상입니다."),
]


def answered_once(teacher, course, text, learner="ann"):
    quiz = Quiz(teacher, course, learner)
    quiz.answer(text)
    return quiz


@pytest.mark.parametrize(
    ("said", "spared", "still_asked"),
    [(MENTIONS_GC, "example", "create"), (MENTIONS_SET_DAEMON, "create", "example")],
)
def test_figure_one_of_the_paper(teacher, new_course, said, spared, still_asked):
    course = new_course(DAEMONS, single_try=True)
    asked, skipped = pass_the_rest(answered_once(teacher, course, said))
    assert skipped == [spared]
    assert sorted(asked) == sorted([still_asked, "parent"])
    [skip] = events(teacher, course, "ann", "skipped")
    assert (skip.evidence, skip.evidence_turn) == (said, 1)


def test_korean_in_decomposed_form(teacher, new_course):
    said = "식물이 햇빛으로 양분을 만드는 과정이에요. 광합성은 세포 속 엽록체에서 일어나요."
    quiz = Quiz(teacher, new_course(PLANTS), "민아")
    result = quiz.answer(unicodedata.normalize("NFD", said))
    assert (result.grade.verdict, result.answer) == (grade_pb2.VERDICT_RIGHT, said)
    assert pass_the_rest(quiz) == (["water"], ["where"])


def test_a_false_claim_in_the_same_words_covers_nothing(teacher, new_course):
    said = (
        "A daemon thread is a low-priority background thread. The garbage collector is not a daemon thread."
    )
    asked, _ = pass_the_rest(answered_once(teacher, new_course(DAEMONS), said))
    assert "example" in asked


def test_never_skip(teacher, new_course):
    course = new_course(DAEMONS)
    teacher.banks.SetNeverSkip(
        bank_pb2.SetNeverSkipRequest(course_id=course, question_id="example", never_skip=True)
    )
    asked, skipped = pass_the_rest(answered_once(teacher, course, MENTIONS_GC))
    assert "example" in asked
    assert not skipped


def test_a_question_added_later_is_covered_by_what_was_said_before(teacher, new_course):
    course = new_course(DAEMONS[:1])
    quiz = answered_once(teacher, course, MENTIONS_GC)
    assert quiz.question is None
    teacher.upsert_questions(
        course, [{"id": "example", "text": DAEMONS[3][1], "references": [DAEMONS[3][2]]}]
    )
    assert [skip.question_id for skip in quiz.refresh().skipped] == ["example"]


def test_a_reference_answer_pasted_back_is_no_evidence(teacher, new_course):
    shown = "It works in the background. The garbage collector, for example, runs as a daemon thread."
    course = new_course([("what", DAEMONS[0][1], shown), DAEMONS[1]], single_try=True)
    quiz = Quiz(teacher, course, "ann")
    assert quiz.answer("no idea").reference == shown
    quiz.answer(shown.upper())
    teacher.upsert_questions(
        course, [{"id": "example", "text": DAEMONS[3][1], "references": [DAEMONS[3][2]]}]
    )
    assert quiz.refresh().question.question_id == "example"


def test_an_answer_that_leans_on_its_own_question_covers_no_other(teacher, new_course):
    bank = [
        ("tree", "How long does a lookup take in a balanced tree?", "It takes O(log n) time."),
        ("heap", "How long does an insertion take in a binary heap?", "It takes O(log n) time."),
    ]
    assert pass_the_rest(
        answered_once(teacher, new_course(bank), "That needs logarithmic time, O(log n).")
    ) == (["heap"], [])


def test_one_sentence_of_a_long_answer_is_evidence(teacher, new_course):
    padding = "Threads share the heap of their process, and each has a call stack of its own. " * 12
    example = "The garbage collector is an example of a daemon thread."
    said = f"A daemon thread is a low-priority background thread. {padding}{example}"
    course = new_course(DAEMONS)
    assert "example" in pass_the_rest(answered_once(teacher, course, said))[1]
    [skip] = events(teacher, course, "ann", "skipped")
    assert "garbage collector" in skip.evidence
    assert len(skip.evidence) < len(said)


def test_an_overruled_skip_is_asked(teacher, new_course):
    course = new_course(DAEMONS)
    quiz = answered_once(teacher, course, MENTIONS_GC)
    pass_the_rest(quiz)
    request = learner_pb2.OverruleSkipRequest(course_id=course, learner_id="ann", question_id="example")
    assert [teacher.learners.OverruleSkip(request).progress.skipped for _ in range(2)] == [0, 0]
    assert (quiz.refresh().question.question_id, quiz.question.reason) == (
        "example",
        quiz_pb2.REASON_REOPENED,
    )
    assert (
        len(events(teacher, course, "ann", "skipped"))
        == len(events(teacher, course, "ann", "skip_overruled"))
        == 1
    )
    request.question_id = "parent"
    with refused("NOT_FOUND", "not skipped"):
        teacher.learners.OverruleSkip(request)


def test_ruling_an_answer_wrong_undoes_the_skips_that_rested_on_it(teacher, new_course):
    course = new_course(DAEMONS)
    quiz = answered_once(teacher, course, MENTIONS_GC)
    pass_the_rest(quiz)
    ruling = learner_pb2.OverruleVerdictRequest(
        course_id=course, learner_id="ann", turn=1, verdict=grade_pb2.VERDICT_WRONG
    )
    progress = teacher.learners.OverruleVerdict(ruling).progress
    assert (progress.right, progress.wrong, progress.skipped) == (0, 1, 0)
    assert quiz.refresh().question.question_id == "example"
    assert events(teacher, course, "ann", "answered")[0].grade.verdict == grade_pb2.VERDICT_RIGHT
