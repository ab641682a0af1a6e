"""Every RPC, found by reflection, against every credential that must not open it."""

import stat
from datetime import timedelta
from pathlib import Path

import pytest

from nextq import Client, Quiz
from nextq.v1 import key_pb2, learner_pb2
from services.orchestrator.access import LEARNER_SERVICES, SUITE_WIDE
from shared.settings import Service
from tests.calls import refused, token_for
from tests.security.reflection import statuses

TIDES = [("tides", "What causes the tides?", "The pull of the Moon and the Sun.")]


def key_for(teacher, course):
    return teacher.keys.CreateKey(key_pb2.CreateKeyRequest(course_id=course)).secret


def test_no_bad_credential_opens_anything(suite, teacher, new_course):
    course = new_course(TIDES)
    expired = token_for(teacher, course, "ann", lifetime=timedelta(microseconds=1))
    revoked = token_for(teacher, course, "bo")
    teacher.learners.RevokeTokens(learner_pb2.RevokeTokensRequest(course_id=course, learner_id="bo"))
    forged = token_for(teacher, course, "cy")[:-4] + "AAAA"
    forged_key = key_for(teacher, course)[:-4] + "AAAA"
    for credential in ("", "guess", "nql_", "nql_!!.x", "nqc_", expired, revoked, forged, forged_key):
        assert set(statuses(suite.address, credential, course_id=course).values()) == {"UNAUTHENTICATED"}


def test_a_token_opens_one_learner_in_one_course(suite, teacher, new_course):
    course, other = new_course(TIDES), new_course(TIDES)
    token = token_for(teacher, course, "ann")
    for target in ({"course_id": course, "learner_id": "bo"}, {"course_id": other, "learner_id": "ann"}):
        assert set(statuses(suite.address, token, **target).values()) == {"PERMISSION_DENIED"}
    for (service, _), status in statuses(suite.address, token, course_id=course, learner_id="ann").items():
        assert (status == "PERMISSION_DENIED") == (service not in LEARNER_SERVICES)


def test_a_course_key_opens_one_course(suite, teacher, new_course):
    course, other = new_course(TIDES), new_course(TIDES)
    key = key_for(teacher, course)
    elsewhere = statuses(suite.address, key, course_id=other, learner_id="ann")
    # These three name no course.
    assert {method for (_, method), status in elsewhere.items() if status != "PERMISSION_DENIED"} == {
        "ListCourses",
        "GradeAnswer",
        "WriteQuestions",
    }
    for (service, method), status in statuses(suite.address, key, course_id=course, learner_id="ann").items():
        assert (status == "PERMISSION_DENIED") == f"/{service}/{method}".startswith(SUITE_WIDE)


@pytest.mark.parametrize("service", [service for service in Service if not service.is_public])
def test_internal_services_refuse_even_the_teacher(suite, service):
    for credential in ("", suite.key):
        assert set(statuses(suite.settings.address(service), credential).values()) == {"UNAUTHENTICATED"}


def test_an_empty_request_is_never_an_internal_error(suite, new_course):
    found = statuses(suite.address, suite.key, course_id=new_course(TIDES), learner_id="ann")
    assert not {method for method, status in found.items() if status in ("INTERNAL", "UNKNOWN")}


def test_a_token_is_rate_limited(suite, teacher, new_course):
    with Client(suite.address, token_for(teacher, new_course(TIDES), "ann")) as learner:
        quiz = Quiz(learner)
        with refused("RESOURCE_EXHAUSTED", "Slow down"):
            for _ in range(5000):
                quiz.refresh()


def test_keys_and_data_are_private(suite):
    folder = Path(suite.settings.data_dir)
    for name in ("teacher.key", "suite.key", *([] if suite.settings.redis_cluster else ["redis"])):
        assert not stat.S_IMODE((folder / name).stat().st_mode) & 0o077


def test_logs_hold_no_learner_text(teacher, new_course, suite_log):
    quiz = Quiz(teacher, new_course(TIDES), "ann")
    with refused("INVALID_ARGUMENT"):
        quiz.answer("xylophone " * 2000)
    quiz.answer("A giant xylophone under the sea.")
    assert "SubmitAnswer" in suite_log.read_text()
    assert "xylophone" not in suite_log.read_text()
