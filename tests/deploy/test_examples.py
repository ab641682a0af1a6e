"""The Go and TypeScript programs, against the live suite. `make examples` builds them."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from msgspec.structs import replace

from nextq import Quiz
from nextq.v1 import quiz_pb2_grpc
from nextq.v1.learner_pb2 import ListLogRequest
from services.cli.suite import Suite, on_free_ports
from shared.settings import Service
from tests.calls import token_for
from tests.deploy.programs import ROOT, run

CLIENTS = ROOT / "clients"
PROGRAMS = {"go": [CLIENTS / "go/quiz"], "typescript": ["node", CLIENTS / "typescript/dist/quiz.js"]}
BANK = [
    ("dna", "Where does a cell keep its DNA?", "In the nucleus."),
    ("capital", "Which city is the capital of Korea?", "서울"),
]


class LossyProxy(quiz_pb2_grpc.QuizServiceServicer):
    """Passes calls on, but loses the first reply to each answer after the suite has saved it."""

    def __init__(self, channel):
        self.suite = quiz_pb2_grpc.QuizServiceStub(channel)
        self.lost = set()

    def GetCurrentQuestion(self, request, context):
        return self._forward(self.suite.GetCurrentQuestion, request, context)

    def SubmitAnswer(self, request, context):
        reply = self._forward(self.suite.SubmitAnswer, request, context)
        if request.turn not in self.lost:
            self.lost.add(request.turn)
            context.abort(grpc.StatusCode.UNAVAILABLE, "The reply was lost.")
        return reply

    def _forward(self, method, request, context):
        try:
            return method(request, metadata=context.invocation_metadata())
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())


@pytest.fixture
def lossy_address(suite):
    server = grpc.server(ThreadPoolExecutor(1))
    port = server.add_insecure_port("127.0.0.1:0")
    with grpc.insecure_channel(suite.address) as channel:
        quiz_pb2_grpc.add_QuizServiceServicer_to_server(LossyProxy(channel), server)
        server.start()
        yield f"127.0.0.1:{port}"
        server.stop(None)


@pytest.fixture(params=PROGRAMS)
def program(request):
    command = PROGRAMS[request.param]
    assert command[-1].exists(), "Run `make examples`."

    def quiz(address, token, answers="", **variables):
        return run(
            *command, input=answers, variables={"NEXTQ_URL": address, "NEXTQ_TOKEN": token, **variables}
        )

    return quiz


@pytest.fixture(scope="module")
def tls(tmp_path_factory, suite):
    """The URL of a second orchestrator, which takes only TLS, and the file of its certificate's issuer."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.crt")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    pem = str(folder / "tls.pem")
    settings = replace(on_free_ports(suite.settings), data_dir=str(folder), tls_cert=pem, tls_key=pem)
    with Suite(settings, [Service.ORCHESTRATOR]):
        yield f"https://localhost:{settings.port}", str(folder / "ca.crt")


def test_a_whole_quiz_survives_an_error_and_lost_replies(program, lossy_address, teacher, new_course):
    learner = {"course_id": new_course(BANK), "learner_id": "ada"}
    token = token_for(teacher, **learner)

    result = program(lossy_address, token, "\nIn the nucleus.\n서울\n")

    assert (result.returncode, result.stdout.splitlines()) == (
        0,
        [
            "1. Where does a cell keep its DNA?",
            "Refused: The answer is empty.",
            "1. Where does a cell keep its DNA?",
            "VERDICT_RIGHT In the nucleus.",
            "2. Which city is the capital of Korea?",
            "VERDICT_RIGHT 서울",
            "The quiz is finished.",
            "Mark: 100%",
        ],
    )
    assert result.stderr.count("Trying again: The reply was lost.") == 2
    log = teacher.learners.ListLog(ListLogRequest(**learner)).entries
    assert [entry.answered.answer for entry in log if entry.HasField("answered")] == [
        "In the nucleus.",
        "서울",
    ]


def test_a_bad_token_is_reported_and_not_retried(program, suite):
    result = program(suite.address, "not-a-token")

    assert (result.returncode, result.stderr) == (1, "Error: This key is not valid.\n")


def test_a_quiz_resumes_over_tls(program, tls, teacher, new_course):
    (url, issuer), course_id = tls, new_course(BANK)
    token = token_for(teacher, course_id, "ada")
    Quiz(teacher, course_id, "ada")

    result = program(url, token, SSL_CERT_FILE=issuer, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH=issuer)

    assert (result.stdout, result.stderr) == ("1. Where does a cell keep its DNA?\nMark: 0%\n", "")
