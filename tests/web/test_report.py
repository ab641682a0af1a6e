import csv
import io
import json

import grpc
import pytest

from nextq import Client, paged
from nextq.v1 import progress_pb2, report_pb2
from nextq.v1.bank_pb2 import DeleteQuestionsRequest
from nextq.v1.grade_pb2 import VERDICT_RIGHT
from nextq.v1.learner_pb2 import OverruleSkipRequest, OverruleVerdictRequest
from tests.web.classes import BOTH, SKIPPING, sit, sum_of

SUMS = [sum_of(1, 2, "Small"), sum_of(3, 5, "small"), sum_of(400, 700, "=큰 수")]
RIGHT = {"1+2": "3", "3+5": "8", "400+700": "1100"}


@pytest.fixture
def course(teacher, new_course, token):
    course_id = new_course(SUMS)
    sit(teacher, course_id, "김민수", RIGHT | {"3+5": "9"})
    sit(teacher, course_id, "=cmd", {"1+2": "4"}, limit=1)
    sit(teacher, course_id, "Pat", {"1+2": "3", "400+700": "1100"})
    token(course_id, "Absent")
    return course_id


def marks(teacher, course_id):
    pieces = teacher.reports.ExportMarks(report_pb2.ExportMarksRequest(course_id=course_id))
    rows = csv.DictReader(io.StringIO(b"".join(piece.data for piece in pieces).decode("utf-8-sig")))
    return {row["learner"]: row for row in rows}


def history(client, **fields):
    pages = paged(client.progress.ListHistory, progress_pb2.ListHistoryRequest(page_size=2, **fields))
    return [entry for page in pages for entry in page.entries]


def test_the_map_tells_not_reached_from_not_known(teacher, course):
    pages = paged(teacher.reports.ListMastery, report_pb2.ListMasteryRequest(course_id=course, page_size=3))
    levels = {
        row.id: [
            progress_pb2.MasteryLevel.Name(cell.level).removeprefix("MASTERY_LEVEL_") for cell in row.topics
        ]
        for page in pages
        for row in page.learners
    }
    assert levels == {
        "=cmd": ["NOT_KNOWN", "NOT_REACHED"],
        "Absent": ["NOT_REACHED", "NOT_REACHED"],
        "Pat": ["PARTLY_KNOWN", "KNOWN"],
        "김민수": ["PARTLY_KNOWN", "KNOWN"],
    }


def test_most_missed_is_ranked_and_forgets_deleted_questions(teacher, course):
    def missed():
        reply = teacher.reports.ListMissedQuestions(report_pb2.ListMissedQuestionsRequest(course_id=course))
        return [(q.question_id, q.reached, q.wrong, q.passed, q.still_missed) for q in reply.questions]

    assert missed() == [("3+5", 2, 1, 1, 2), ("1+2", 3, 1, 0, 1)]
    teacher.banks.DeleteQuestions(iter([DeleteQuestionsRequest(course_id=course, question_ids=["3+5"])]))
    assert missed() == [("1+2", 3, 1, 0, 1)]


def test_marks_run_no_formula_and_leave_the_unreached_empty(teacher, course):
    rows = marks(teacher, course)
    columns = ("state", "mark %", "best finished mark %", "Small %", "'=큰 수 %")
    assert [rows["김민수"][name] for name in columns] == ["finished", "66.7", "66.7", "50.0", "100.0"]
    assert [rows["'=cmd"][name] for name in columns] == ["in progress", "0.0", "", "0.0", ""]
    assert [rows["Absent"][name] for name in columns] == ["not started", "", "", "", ""]


def test_a_retake_keeps_the_best_mark_and_is_given_no_crib(suite, teacher, new_course, token):
    course_id = new_course(SUMS, exam=True)
    sit(teacher, course_id, "Ann", RIGHT).retake()
    sit(teacher, course_id, "Ann", {"1+2": "7"}, limit=1)
    row = marks(teacher, course_id)["Ann"]
    assert (row["attempt"], row["mark %"], row["best finished mark %"]) == ("2", "0.0", "100.0")
    assert [entry.attempt for entry in history(teacher, course_id=course_id, learner_id="Ann")] == [
        2,
        1,
        1,
        1,
    ]
    with Client(suite.address, token(course_id, "Ann")) as learner:
        assert [entry.answered.answer for entry in history(learner)] == ["7"]
        for refused in (
            lambda: history(learner, learner_id="Pat"),
            lambda: learner.reports.ListMastery(report_pb2.ListMasteryRequest(course_id=course_id)),
        ):
            with pytest.raises(grpc.RpcError) as failure:
                refused()
            assert failure.value.code() is grpc.StatusCode.PERMISSION_DENIED


def test_history_follows_the_teachers_ruling(teacher, course):
    who = {"course_id": course, "learner_id": "=cmd"}
    teacher.learners.OverruleVerdict(OverruleVerdictRequest(**who, turn=1, verdict=VERDICT_RIGHT))
    (entry,) = history(teacher, **who)
    assert (entry.text, entry.outcome, entry.overruled) == (SUMS[0].text, progress_pb2.OUTCOME_RIGHT, True)


def test_skips_are_listed_with_evidence_until_overruled(teacher, new_course, nextq_command):
    def skips():
        pages = paged(
            teacher.reports.ListSkips, report_pb2.ListSkipsRequest(course_id=course_id, page_size=1)
        )
        return [skip for page in pages for skip in page.skips]

    course_id = new_course(SKIPPING)
    for learner_id in ("A", "Al", "Am"):
        sit(teacher, course_id, learner_id, {"os": BOTH})
    assert [skip.learner_id for skip in skips()] == ["A", "Al", "Am"]
    assert "core of the operating system" in skips()[0].entry.skipped.evidence
    assert skips()[0].replied_to == SKIPPING[0][1]
    teacher.learners.OverruleSkip(
        OverruleSkipRequest(course_id=course_id, learner_id="Al", question_id="kernel")
    )
    assert [skip.learner_id for skip in skips()] == ["A", "Am"]
    assert "Am: What is the kernel?" in nextq_command("report", "-c", course_id, "--skips").output


def test_the_report_command(course, nextq_command, tmp_path):
    lines = [" ".join(line.split()) for line in nextq_command("report", "-c", course).output.splitlines()]
    assert {"김민수 67% 50% 2/2 100% 1/1", "Absent not started · ·", "What is 3 plus 5? 2 1 0 1 2"} <= set(
        lines
    )
    mastery, missed = map(json.loads, nextq_command("report", "-c", course, "--json").output.splitlines())
    assert (len(mastery["learners"]), len(missed["questions"])) == (4, 2)
    nextq_command("report", "-c", course, "--marks", tmp_path / "marks.csv")
    assert "김민수,66.7" in (tmp_path / "marks.csv").read_text("utf-8-sig")
