"""Suites of their own, which are killed, starved and misconfigured."""

import csv
import socket
import urllib.request

import psutil
import pytest
import redis
from msgspec.structs import replace

from nextq import Client, Quiz
from nextq.v1 import bank_pb2
from nextq.v1.course_pb2 import CreateCourseRequest
from nextq.v1.question_pb2 import Question
from services.cli.banks import send_bank
from services.cli.demo import SAMPLES
from services.cli.suite import QUIZ_SERVICES, Suite, on_free_ports
from shared.errors import Invalid, Unavailable, WrongState
from shared.settings import Service, Settings
from shared.store.connection import FORMAT_KEY
from tests.calls import bank_of, events, refused

SAMPLE = SAMPLES / "computing-en.csv"


def model_inputs(settings, service):
    with urllib.request.urlopen(
        f"http://127.0.0.1:{settings.metrics_port + service.port_offset}/metrics"
    ) as page:
        lines = page.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("nextq_model_inputs_total"))


def test_killing_everything_loses_nothing_and_embeds_nothing_again(fresh_settings):
    settings = fresh_settings()
    settings = replace(settings, metrics_port=on_free_ports(settings).port)
    with SAMPLE.open(encoding="utf-8") as file:
        answers = {row["id"]: f"I think that {row['answer']}" for row in csv.DictReader(file)}

    with Suite(settings, QUIZ_SERVICES) as suite, Client(suite.address, suite.key) as client:
        send_bank(client, "c", SAMPLE.name, SAMPLE.read_bytes(), bank_pb2.ImportOptions())
        quiz = Quiz(client, "c", "ann")
        for _ in range(8):
            quiz.answer(answers[quiz.question.question_id])
        open_question, key = quiz.question, suite.key
        assert model_inputs(settings, Service.RETRIEVER) > 2 * len(answers)
        for process in suite.processes.values():
            process.kill()

    with Suite(settings, QUIZ_SERVICES) as suite, Client(suite.address, key) as client:
        quiz = Quiz(client, "c", "ann")
        assert quiz.question == open_question
        quiz.pass_question()
        assert model_inputs(settings, Service.RETRIEVER) == 0

        for name, saying in (
            ("redis", "Redis is not reachable"),
            (Service.SIMILARITY_SCORER, "scorer is not reachable"),
        ):
            suite.processes[name].kill()
            suite.processes[name].wait()
            with refused("UNAVAILABLE", saying):
                quiz.answer(answers[quiz.question.question_id])
            suite.revive()
        for _ in range(12):
            quiz.answer(answers[quiz.question.question_id])
        asked = [event.question.id for event in events(client, "c", "ann", "asked")]
        assert len(asked) == len(set(asked)) == 22

        with redis.Redis.from_url(suite.settings.redis_url) as store:
            store.config_set("maxmemory", 1)
            with refused("RESOURCE_EXHAUSTED", "out of memory"):
                quiz.pass_question()
            store.config_set("maxmemory", 0)
            assert quiz.refresh().question.turn == 22
            [log] = store.keys("*:ann}:log")
            store.ltrim(log, 0, 1)  # As if a failover had lost the later writes.
            assert quiz.refresh().question.turn == 1
            store.set(FORMAT_KEY, 99)
        children = [psutil.Process(process.pid) for process in suite.processes.values()]
    assert not any(child.is_running() for child in children)
    assert {process.returncode for process in suite.processes.values()} == {0}

    with pytest.raises(WrongState, match="format 99"), Suite(settings, QUIZ_SERVICES):
        pass


def test_a_model_that_will_not_download(fresh_settings, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    services = (Service.ORCHESTRATOR, Service.RETRIEVER)
    with (
        Suite(fresh_settings(cache_dir=str(tmp_path)), services) as suite,
        Client(suite.address, suite.key) as client,
    ):
        client.courses.CreateCourse(CreateCourseRequest(course_id="c"))
        with refused("UNAVAILABLE", "all-MiniLM-L6-v2 could not be downloaded"):
            client.upsert_questions("c", [Question(id="q", text="Why?", references=["Because."])])
        assert len(bank_of(client, "c")) == 1


def test_a_port_that_is_taken(fresh_settings):
    settings = fresh_settings()
    taken = socket.create_server(("127.0.0.1", settings.port + 1))
    with (
        taken,
        pytest.raises(Unavailable, match=f"retriever cannot listen on 127.0.0.1:{settings.port + 1}"),
        Suite(settings),
    ):
        pass


def test_a_redis_that_is_not_there(fresh_settings, tmp_path):
    with (
        pytest.raises(Unavailable, match="Redis is not reachable"),
        Suite(fresh_settings(redis_url=f"unix://{tmp_path}/none")),
    ):
        pass


def test_a_data_folder_in_use(suite, fresh_settings):
    with (
        pytest.raises(WrongState, match="Another nextq"),
        Suite(fresh_settings(data_dir=suite.settings.data_dir)),
    ):
        pass


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("NEXTQ_PORT", "eighty")
    with pytest.raises(Invalid, match="NEXTQ_PORT"):
        Settings.load()
    assert Settings.load({"port": "81"}).port == 81
