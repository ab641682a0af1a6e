"""`nextq backup` and `nextq restore`, and the stored fixtures, on the live suite."""

import json
import os
import subprocess
import sys

import pytest

from nextq import Client, Quiz
from nextq.v1 import ask_pb2, backup_pb2, bank_pb2, course_pb2, key_pb2, quiz_pb2
from nextq.v1.question_pb2 import Question
from shared.store.connection import FORMAT
from tests.backup.stores import FIXTURES
from tests.backup.views import as_far_as, view_of
from tests.calls import log_of, refused, token_for

BANK = [
    ("tide", "What causes the tides?", "The pull of the moon."),
    ("salt", "Why is the sea salty?", "Rivers wash minerals into it."),
    ("wave", "What makes waves?", "The wind."),
]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_the_fixture_of_each_format_opens_whole(suite, teacher, nextq_command, number):
    path = FIXTURES / f"format-{number}.nextq"
    assert nextq_command("restore", path).exit_code == 0

    for course_id, known in json.loads(path.with_suffix(".json").read_text("utf-8")).items():
        assert as_far_as(known["view"], view_of(teacher, course_id)) == known["view"]
        with (
            Client(suite.address, known["key"]) as assistant,
            Client(suite.address, known["token"]) as learner,
        ):
            log = log_of(assistant, course_id, known["request"]["learner_id"])
            repeat = learner.quizzes.SubmitAnswer(quiz_pb2.SubmitAnswerRequest(**known["request"]))
            assert repeat.result == next(entry.answered for entry in log if entry.HasField("answered"))
            assert log_of(assistant, course_id, known["request"]["learner_id"]) == log
            Quiz(learner).pass_question()
            taught = next(item for item in known["view"]["queue"].values() if item.get("answer"))
            assert (
                learner.asking.Ask(ask_pb2.AskRequest(question=taught["question"])).answer == taught["answer"]
            )
        teacher.courses.DeleteCourse(course_pb2.DeleteCourseRequest(course_id=course_id))


def test_replacing_a_live_course_leaves_nothing_stale(suite, teacher, new_course, nextq_command, tmp_path):
    course_id, file = new_course(BANK), tmp_path / "one.nextq"
    with Client(suite.address, token_for(teacher, course_id, "ann")) as learner:
        quiz = Quiz(learner)
        quiz.answer("The pull of the moon.")
        then, view = quiz.question, view_of(teacher, course_id)
        saved = nextq_command("backup", file, "--course", course_id)
        assert saved.output == f"Saved {course_id}: 3 questions, 0 texts, 1 learner.\n"
        assert (file.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [file])

        def found_after_adding(question_id, text):
            # Both additions give the bank the same revision.
            teacher.upsert_questions(course_id, [Question(id=question_id, text=text, references=["Yes."])])
            request = bank_pb2.SearchQuestionsRequest(course_id=course_id, text=text, limit=1)
            return teacher.banks.SearchQuestions(request).matches[0].question_id

        assert found_after_adding("whale", "Is a whale a mammal?") == "whale"
        quiz.pass_question()
        assert "exists" in nextq_command("restore", file).output
        assert "It holds" in nextq_command("restore", file, "--check").output
        assert view_of(teacher, course_id) != view
        assert f"Restored {course_id}: 3 questions" in nextq_command("restore", file, "--replace").output

        assert (view_of(teacher, course_id), quiz.refresh().question) == (view, then)
        assert found_after_adding("coral", "Is coral an animal?") == "coral"
    assert "Left" in nextq_command("restore", file).output


def test_a_failed_backup_leaves_the_last_one(new_course, nextq_command, tmp_path):
    file = tmp_path / "last.nextq"
    file.write_bytes(b"last")

    assert "--force" in nextq_command("backup", file).output
    result = nextq_command("backup", file, "--force", "-c", new_course(), "-c", "no-such")

    assert (result.exit_code, result.output) == (1, "Error: There is no course 'no-such'.\n")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"last", [file])


def test_a_course_is_copied_through_a_pipe(suite, teacher, new_course):
    course_id, nextq = new_course(BANK), f"{sys.executable} -m services.cli"
    pipe = f"{nextq} backup - -c {course_id} | {nextq} restore - -c {course_id} --as {course_id}-copy"

    subprocess.run(
        pipe, shell=True, check=True, env={**os.environ, "NEXTQ_DATA_DIR": suite.settings.data_dir}
    )

    assert view_of(teacher, f"{course_id}-copy")["questions"] == view_of(teacher, course_id)["questions"]


def test_only_the_suites_key_may_back_up_or_restore(suite, teacher, new_course):
    course_id = new_course()
    key = teacher.keys.CreateKey(key_pb2.CreateKeyRequest(course_id=course_id)).secret
    for credential in (key, token_for(teacher, course_id, "ann")):
        with Client(suite.address, credential) as client:
            with refused("PERMISSION_DENIED"):
                next(client.backups.ExportBackup(backup_pb2.ExportBackupRequest(course_ids=[course_id])))
            with refused("PERMISSION_DENIED"):
                next(client.backups.RestoreBackup(iter([backup_pb2.RestoreBackupRequest()])))
