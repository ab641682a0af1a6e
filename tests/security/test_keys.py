"""Course keys, and replacing the suite's own keys."""

import json

import pytest

from nextq import Client
from nextq.v1.course_pb2 import CreateCourseRequest, DeleteCourseRequest, ListCoursesRequest
from nextq.v1.key_pb2 import CreateKeyRequest
from services.cli.suite import Suite
from shared.errors import Invalid
from shared.keys import KeyRing
from shared.settings import Service
from shared.store.course_keys import MAX_KEYS
from tests.calls import refused
from tests.security.reflection import statuses

OLD, NEW = "the-old-key-0123456789", "the-new-key-0123456789"


def courses_seen(suite, key):
    with Client(suite.address, key) as client:
        return [course.id for course in client.courses.ListCourses(ListCoursesRequest()).courses]


def test_a_course_key_is_replaced_from_the_command_line(suite, new_course, nextq_command):
    course, _ = new_course(), new_course()
    old, new = (
        nextq_command("key", "create", label, "-c", course).stdout.strip() for label in ("old", "new")
    )
    listing = nextq_command("key", "list", "-c", course, "--json").stdout
    first, second = map(json.loads, listing.splitlines())
    assert (first["label"], second["label"]) == ("old", "new")
    assert old.partition(".")[2] not in listing
    assert courses_seen(suite, old) == [course]

    assert nextq_command("key", "revoke", first["id"], "-c", course).exit_code == 0
    with refused("UNAUTHENTICATED", "revoked"):
        courses_seen(suite, old)
    assert courses_seen(suite, new) == [course]
    assert "no key with that id" in nextq_command("key", "revoke", first["id"], "-c", course).stderr


def test_a_key_does_not_open_a_later_course_of_the_same_name(suite, teacher, new_course):
    course = new_course()
    key = teacher.keys.CreateKey(CreateKeyRequest(course_id=course)).secret
    teacher.courses.DeleteCourse(DeleteCourseRequest(course_id=course))
    teacher.courses.CreateCourse(CreateCourseRequest(course_id=course))
    with refused("UNAUTHENTICATED"):
        courses_seen(suite, key)


def test_a_course_has_a_limit_of_keys(teacher, new_course):
    request = CreateKeyRequest(course_id=new_course())
    for _ in range(MAX_KEYS):
        teacher.keys.CreateKey(request)
    with refused("FAILED_PRECONDITION", "Revoke one"):
        teacher.keys.CreateKey(request)


def test_old_and_new_keys_both_work_while_they_are_listed(fresh_settings):
    settings = fresh_settings(teacher_key=f"{NEW}, {OLD}", suite_key=f"{OLD}-s,{NEW}-s")
    with Suite(settings, (Service.ORCHESTRATOR, Service.READER_FAILURE_CLASSIFIER)) as suite:
        assert suite.key == NEW
        assert courses_seen(suite, OLD) == courses_seen(suite, NEW) == []
        with refused("UNAUTHENTICATED"):
            courses_seen(suite, settings.teacher_key)
        inner = settings.address(Service.READER_FAILURE_CLASSIFIER)
        for key, is_refused in ((f"{OLD}-s", False), (f"{NEW}-s", False), (NEW, True)):
            assert ("UNAUTHENTICATED" in statuses(inner, key).values()) == is_refused


@pytest.mark.parametrize("listed", ["", "short", f"{OLD},", f"{OLD},short", f"{OLD}é"])
def test_a_weak_key_in_the_list_is_refused(listed):
    with pytest.raises(Invalid, match="at least 16"):
        KeyRing("teacher", listed)
