import base64
import json

import grpc
import httpx2
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from msgspec.structs import replace

from services.web.api import METHODS
from services.web.server import application
from tests.web.classes import sum_of


@pytest.fixture
def call(visitor, suite):
    def post(method, body=None, key=suite.key, **options):
        headers = {"authorization": f"Bearer {key}"} if key else {}
        return visitor.post(f"/api/nextq.v1.{method}", json=body, headers=headers, **options)

    return post


def test_a_quiz_over_json(call, new_course, token):
    key = token(new_course([sum_of(1, 2, "산수")]), "Ann")
    question = call("QuizService/GetCurrentQuestion", key=key).json()["next"]["question"]
    assert (question["topic"], question["choices"]) == ("산수", [])
    answer = {"requestId": "once", "turn": question["turn"], "answer": "3"}
    first, again = (call("QuizService/SubmitAnswer", answer, key).json() for _ in range(2))
    assert first == again
    assert first["result"]["grade"]["verdict"] == "VERDICT_RIGHT"
    assert call("CourseService/ListCourses", key=key).status_code == 403


def test_streams_both_ways_and_a_file_larger_than_a_message(call, new_course):
    def lines(data):
        body = {"course_id": course_id, "file_name": "bank.jsonl", "data": base64.b64encode(data).decode()}
        return list(map(json.loads, call("BankService/ImportBank", body).text.splitlines()))

    course_id = new_course()
    report, change, *_ = lines(b'{"question": "What is 1 plus 2?", "answer": "3"}' + b" " * (5 << 20))
    assert (report["result"]["report"]["usable"], change["result"]["change"]["added"]) == (1, 1)
    report, failure = lines(b'{"question": "What is missing?", "answer": ""}')
    assert failure["error"]["code"] == "INVALID_ARGUMENT"
    question = {"id": "q", "text": "What is 2 plus 2?", "references": ["4"]}
    parts = [{"course_id": course_id}, {"questions": [question]}]
    assert call("BankService/UpsertQuestions", parts).json()["change"]["added"] == 1


def test_every_public_method_is_offered_and_no_internal_one(call, suite, signed_in):
    with grpc.insecure_channel(suite.address) as channel:
        public = set(ProtoReflectionDescriptorDatabase(channel).get_services())
    assert {name for name in public if name.startswith("nextq.")} <= {path.split("/")[0] for path in METHODS}
    for path in METHODS:
        status = call(path.removeprefix("nextq.v1."), key="").status_code
        assert status == (401 if path.split("/")[0] in public - {"nextq.v1.BackupService"} else 404), path


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[{}]", "JSON object"),
        (b'{"colour": 1}', "colour"),
        (b'{"\\ud800": 1}', "not JSON"),
        (b'{"course_id": 7}', "course_id"),
        (b'{"course_id": "\xff"}', "not JSON"),
        (b"{}", "course_id is required"),
        (b" " * (5 << 20), "4 MiB"),
    ],
    ids=range(10),
)
def test_a_bad_body_is_refused_with_its_cause(call, body, named):
    response = call("CourseService/GetCourse", content=body)
    assert (response.status_code, response.json()["code"]) == (400, "INVALID_ARGUMENT")
    assert named in response.json()["message"]


@pytest.mark.parametrize(
    ("setting", "origin", "allowed"),
    [
        ("", "https://school.example", False),
        ("https://a.example, https://School.example/", "https://school.example", True),
        ("https://school.example", "https://school.example.net", False),
    ],
)
async def test_allowed_origins(suite, setting, origin, allowed):
    async with grpc.aio.insecure_channel(suite.address) as channel:
        app = application(replace(suite.settings, allowed_origins=setting), channel)
        client = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://nextq")
        path, asking = "/api/nextq.v1.CourseService/ListCourses", {"access-control-request-method": "POST"}
        preflight = await client.options(path, headers={"origin": origin, **asking})
        refusal = await client.post(path, headers={"origin": origin})
        page = await client.get("/", headers={"origin": origin})
    for response in (preflight, refusal):
        assert response.headers.get("access-control-allow-origin") == (origin if allowed else None)
    assert "access-control-allow-origin" not in page.headers
