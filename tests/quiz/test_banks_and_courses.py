"""The teacher's side."""

import pytest

from nextq import Client, Quiz, paged
from nextq.v1 import bank_pb2, course_pb2, learner_pb2
from nextq.v1.question_pb2 import Question
from tests.calls import bank_of, log_of, pass_the_rest, refused, token_for
from tests.redis_cluster import redis_client

TIDES = ("tides", "What causes the tides?", "The pull of the Moon and the Sun.")


def question(question_id, text="Why?", reference="Because.", **fields):
    return Question(id=question_id, text=text, references=[reference], **fields)


def duplicates(teacher, course):
    pages = paged(teacher.banks.ListDuplicates, bank_pb2.ListDuplicatesRequest(course_id=course))
    return [list(group.question_ids) for page in pages for group in page.groups]


def stored(suite):
    with redis_client(suite.settings) as client:
        return {key.decode() for key in client.scan_iter()}


def test_upsert_counts_keeps_order_and_keeps_never_skip(teacher, new_course):
    course = new_course([question("b", never_skip=True), question("a")])
    change = teacher.upsert_questions(course, [question("c"), question("a", "How?"), question("b")])
    assert change == bank_pb2.BankChange(revision=2, added=1, updated=1, unchanged=1)
    assert [(q.id, q.text, q.never_skip) for q in bank_of(teacher, course)] == [
        ("b", "Why?", True),
        ("a", "How?", False),
        ("c", "Why?", False),
    ]
    assert teacher.upsert_questions(course, [question("c")]).revision == 2


def test_a_late_retry_does_not_undo_a_later_edit(teacher, new_course):
    course = new_course()
    request = bank_pb2.UpsertQuestionsRequest(course_id=course, request_id="r", questions=[question("a")])
    first = teacher.banks.UpsertQuestions(iter([request]))
    teacher.upsert_questions(course, [question("a", "How?")])
    assert teacher.banks.UpsertQuestions(iter([request])) == first
    assert bank_of(teacher, course)[0].text == "How?"
    request.questions[0].text = "Who?"
    with refused("ALREADY_EXISTS"):
        teacher.banks.UpsertQuestions(iter([request]))


def test_a_bank_past_one_message_goes_in_and_comes_out(teacher, new_course):
    filler = [f"{n} " + "ab" * 4900 for n in range(4)]
    course = new_course(
        [Question(id=f"q{n}", text=f"Question {n}?", references=["Yes.", *filler]) for n in range(120)]
    )
    first = teacher.banks.ListQuestions(bank_pb2.ListQuestionsRequest(course_id=course, page_size=1000))
    assert first.ByteSize() < 4 << 20 < sum(q.ByteSize() for q in bank_of(teacher, course))
    assert [q.id for q in bank_of(teacher, course)] == [f"q{n}" for n in range(120)]


@pytest.mark.parametrize(
    ("bad", "saying"),
    [
        (question("b", reference=" "), "answer is empty"),
        (question(""), "id is required"),
        (question("a", "Another?"), "same id"),
        (question("b", choices=["x", "y"]), "one of its options"),
        (question("b", tolerance=0.1), "must be a number"),
    ],
)
def test_one_bad_question_saves_none(teacher, new_course, bad, saying):
    course = new_course()
    with refused("INVALID_ARGUMENT", saying):
        teacher.upsert_questions(course, [question("a"), bad])
    assert not bank_of(teacher, course)


@pytest.mark.parametrize("odd", ["}{", "a:b", "*", "../x", "생물 1반", "%7D", "keep"])
def test_odd_ids_are_only_names(suite, teacher, odd):
    teacher.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=odd))
    teacher.upsert_questions(odd, [question(odd)])
    with Client(suite.address, token_for(teacher, odd, odd)) as learner:
        assert pass_the_rest(Quiz(learner)) == ([odd], [])
    assert teacher.courses.DeleteCourse(course_pb2.DeleteCourseRequest(course_id=odd)).deleted


@pytest.mark.parametrize("bad", ["", " a", "a\n", "a\x00", "x" * 129])
def test_bad_ids_are_refused(teacher, bad):
    with refused("INVALID_ARGUMENT", "course_id"):
        teacher.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=bad))


def test_creating_again_and_paging(teacher, new_course):
    mine = [new_course(title="T") for _ in range(3)]
    teacher.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=mine[0], settings={"title": "T"}))
    with refused("ALREADY_EXISTS"):
        teacher.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=mine[0]))
    pages = paged(teacher.courses.ListCourses, course_pb2.ListCoursesRequest(page_size=2))
    listed = [course.id for page in pages for course in page.courses]
    assert listed == sorted(set(listed))
    assert set(mine) <= set(listed)
    with refused("INVALID_ARGUMENT", "page_token"):
        teacher.courses.ListCourses(course_pb2.ListCoursesRequest(page_token="nonsense"))


def test_deleting_leaves_nothing(suite, teacher, new_course):
    course = new_course([TIDES])
    tokens = {name: token_for(teacher, course, name) for name in ("gone", "kept")}
    for name in tokens:
        Quiz(teacher, course, name).answer("Gravity from the Moon, mostly.")
    assert [entry.sequence for entry in log_of(teacher, course, "kept", page_size=1)] == [0, 1, 2, 3]

    request = learner_pb2.DeleteLearnerRequest(course_id=course, learner_id="gone")
    assert [teacher.learners.DeleteLearner(request).deleted for _ in range(2)] == [True, False]
    assert not [key for key in stored(suite) if ":gone}" in key]
    with Client(suite.address, tokens["gone"]) as gone, refused("UNAUTHENTICATED"):
        Quiz(gone)
    assert Quiz(teacher, course, "gone").question.turn == 1

    teacher.courses.DeleteCourse(course_pb2.DeleteCourseRequest(course_id=course))
    left = [key for key in stored(suite) if key.startswith((f"nq:{{{course}}}", f"nq:{{{course}:"))]
    assert all(":request:" in key for key in left)  # Counts of a write, which expire.
    teacher.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=course))
    with Client(suite.address, tokens["kept"]) as kept, refused("UNAUTHENTICATED"):
        Quiz(kept)


def test_duplicates_need_the_same_question_and_the_same_meaning(teacher, new_course):
    bank = [
        (
            "lock-1",
            "What is a deadlock?",
            "Two or more threads wait forever for locks that the others hold.",
            "os",
        ),
        (
            "lock-2",
            "Explain deadlock.",
            "It is when threads block each other permanently, each holding a lock another needs.",
            "os",
        ),
        (
            "for",
            "What is a for loop?",
            "A loop that repeats a block of code a set number of times.",
            "python",
        ),
        (
            "while",
            "What is a while loop?",
            "A loop that repeats a block of code until a test fails.",
            "python",
        ),
        ("out-1", "What is the output?", "42", "python"),
        ("out-2", "What is the output?", "41", "python"),
        ("out-3", "What is the output?", "True", "python"),
        ("out-4", "What is the output?", "False", "python"),
        (
            "mod-1",
            "What is a module?",
            "A file of Python code whose functions and classes can be imported.",
            "python",
        ),
        (
            "mod-2",
            "What is a module?",
            "A collection of methods and constants that can be mixed into a class.",
            "ruby",
        ),
        ("c", "What is a struct in C?", "A type that groups several fields under one name.", "languages"),
        ("c++", "What is a struct in C++?", "A type that groups several fields under one name.", "languages"),
        ("c#", "What is a struct in C#?", "A type that groups several fields under one name.", "languages"),
    ]
    course = new_course(bank)
    assert duplicates(teacher, course) == [["lock-1", "lock-2"]]
    assert len(pass_the_rest(Quiz(teacher, course, "ann"))[0]) == len(bank) - 1

    teacher.banks.SetNeverSkip(
        bank_pb2.SetNeverSkipRequest(course_id=course, question_id="lock-2", never_skip=True)
    )
    assert [key for key in pass_the_rest(Quiz(teacher, course, "bo"))[0] if "lock" in key] == ["lock-2"]

    search = bank_pb2.SearchQuestionsRequest(course_id=course, text="In C# a struct groups fields.", limit=1)
    assert [match.question_id for match in teacher.banks.SearchQuestions(search).matches] == ["c#"]


def test_a_bank_that_turns_korean_is_indexed_again(teacher, new_course):
    course = new_course([TIDES])
    teacher.upsert_questions(
        course, [question("ko", "태풍은 어디에서 생기나요?", "따뜻한 열대 바다에서 생깁니다.")]
    )
    for text, expected in (("열대의 바다요", "ko"), ("The Moon pulls on the oceans.", "tides")):
        request = bank_pb2.SearchQuestionsRequest(course_id=course, text=text)
        assert teacher.banks.SearchQuestions(request).matches[0].question_id == expected
