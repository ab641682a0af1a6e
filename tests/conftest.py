"""One real suite for the whole run: real Redis, real gRPC, real models."""

import itertools
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from msgspec.structs import replace

from nextq import Client
from nextq.v1.course_pb2 import CourseSettings, CreateCourseRequest
from nextq.v1.question_pb2 import Question
from services.cli.suite import Suite, on_free_ports
from shared.settings import Settings
from tests.redis_cluster import Cluster

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")

_course_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption(
        "--redis-cluster", action="store_true", help="Run the end-to-end tests on a three-node Redis Cluster."
    )


@pytest.fixture(scope="session")
def fresh_settings(tmp_path_factory):
    """Makes settings for a suite with its own data folder and ports."""

    def make(**changes):
        folder = tmp_path_factory.mktemp("suite")
        return replace(
            on_free_ports(Settings.load()), **{"data_dir": str(folder), "redis_url": "", **changes}
        )

    return make


@pytest.fixture(scope="session")
def suite_settings(fresh_settings, tmp_path_factory, pytestconfig):
    """As `fresh_settings`, but under --redis-cluster each suite gets a cluster of its own."""

    def make(**changes):
        if pytestconfig.getoption("--redis-cluster"):
            cluster = Cluster(tmp_path_factory.mktemp("cluster"), fresh_settings().port)
            changes |= clusters.enter_context(cluster).settings
        return fresh_settings(**changes)

    with ExitStack() as clusters:
        yield make


@pytest.fixture(scope="session")
def suite_log(tmp_path_factory):
    return tmp_path_factory.mktemp("logs") / "suite.log"


@pytest.fixture(scope="session")
def suite(suite_settings, suite_log):
    with suite_log.open("ab") as output, Suite(suite_settings(log_level="debug"), output=output) as running:
        yield running


@pytest.fixture
def teacher(suite):
    with Client(suite.address, suite.key) as client:
        yield client


@pytest.fixture
def new_course(teacher):
    """Makes a course of `Question`s or (id, text, reference[, topic]) rows, and returns its id."""

    def make(questions=(), **settings):
        course_id = f"course-{next(_course_numbers)}"
        teacher.courses.CreateCourse(
            CreateCourseRequest(course_id=course_id, settings=CourseSettings(**settings))
        )
        if questions:
            teacher.upsert_questions(
                course_id, [q if isinstance(q, Question) else _question(*q) for q in questions]
            )
        return course_id

    return make


@pytest.fixture
def nextq_command(suite, monkeypatch):
    """Runs the command line, in process, against the suite."""
    from click.testing import CliRunner

    from services.cli.main import main

    monkeypatch.setenv("NEXTQ_DATA_DIR", suite.settings.data_dir)
    return lambda *arguments, input=None: CliRunner().invoke(
        main, list(map(str, arguments)), input, catch_exceptions=False
    )


def _question(question_id, text, reference, topic=""):
    return Question(id=question_id, text=text, references=[reference], topic=topic)
