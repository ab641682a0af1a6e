"""Short runs of the fault checker on real processes. `python -m benchmarks faults` is the long one."""

import signal
import sys

import pytest

from benchmarks.faults.checker import violations
from benchmarks.faults.course import COURSE_ID, create_course
from benchmarks.faults.deployment import HOSTS, Deployment
from benchmarks.faults.nemesis import LOST_BY_CLIENTS, LOST_BY_SERVICES
from benchmarks.faults.run import Plan, run, turns
from nextq import Client, Quiz
from services.cli.suite import QUIZ_SERVICES
from shared.settings import LOOPBACK, Service

two_hosts = pytest.mark.skipif(sys.platform != "linux", reason=f"Replicas listen on {' and '.join(HOSTS)}.")


@two_hosts
def test_every_fault_once(fresh_settings):
    plan = Plan(turns=200, faults=13, seed=1, learners=2, longest_pause=2)
    with Deployment(fresh_settings(threads=1), QUIZ_SERVICES) as deployment:
        record = run(deployment, plan)
    assert violations(record.calls, record.logs) == []
    assert len({firing.name for firing in record.firings}) == plan.faults
    assert turns(record.calls) >= plan.turns
    assert '"level": "error"' not in deployment.log_file.read_text()


@pytest.mark.parametrize(
    ("without", "symptom"),
    [
        # The turn number still keeps a second copy out, but the learner is told that nothing was recorded.
        ("request ids", "is logged 1 times, with 0 acknowledged, 0 undecided and 1 refused"),
        ("request ids,turn numbers", "is logged 2 times"),
    ],
)
def test_the_checker_fails_without_deduplication(fresh_settings, monkeypatch, without, symptom):
    monkeypatch.setenv("WITHOUT", without)
    plan = Plan(turns=20, faults=6, learners=2, longest_pause=1, only=[LOST_BY_CLIENTS, LOST_BY_SERVICES])
    with Deployment(
        fresh_settings(threads=1), QUIZ_SERVICES, [LOOPBACK], "tests.faults.careless"
    ) as deployment:
        record = run(deployment, plan)
    assert symptom in "\n".join(violations(record.calls, record.logs))


@two_hosts
def test_calls_leave_a_frozen_replica(fresh_settings):
    with (
        Deployment(fresh_settings(threads=1), QUIZ_SERVICES) as deployment,
        Client(f"{HOSTS[0]}:{deployment.settings.port}", deployment.key) as teacher,
    ):
        create_course(teacher)
        quiz = Quiz(teacher, COURSE_ID, "ann")
        for service in (Service.RETRIEVER, Service.SIMILARITY_SCORER):
            deployment.processes[deployment.replicas(service)[0]].send_signal(signal.SIGSTOP)
        for _ in range(4):
            quiz.answer("I don't know.")
        assert quiz.question.turn == 5
