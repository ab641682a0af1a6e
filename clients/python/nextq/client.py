"""The connection to a nextq suite."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Self, TypeVar

import grpc

from nextq.v1 import (
    ask_pb2_grpc,
    backup_pb2_grpc,
    bank_pb2,
    bank_pb2_grpc,
    course_pb2_grpc,
    draft_pb2_grpc,
    grading_pb2_grpc,
    key_pb2_grpc,
    learner_pb2_grpc,
    progress_pb2_grpc,
    quiz_pb2_grpc,
    report_pb2_grpc,
    review_pb2_grpc,
    text_pb2,
    text_pb2_grpc,
)
from nextq.v1.question_pb2 import Question

Request = TypeVar("Request")
Response = TypeVar("Response")

OWN_ERROR = "nextq-error"
"""A trailer that marks an error as nextq's own, rather than the network's."""

_PIECE_BYTES = 1 << 20

# Every write is safe to repeat, so the channel repeats any call that finds the suite unavailable.
_RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.2s",
    "maxBackoff": "2s",
    "backoffMultiplier": 2,
    # A server that is stopping cancels calls that it has not begun. One that the caller cancels is not repeated.
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}
_OPTIONS = [
    ("grpc.service_config", json.dumps({"methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}]})),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64 << 20),
]


class Client:
    """Failures are raised as `grpc.RpcError`."""

    def __init__(self, url: str, key: str, *, root_certificates: bytes | None = None) -> None:
        """`url` is `host:port`, or `https://host:port` for TLS. `key` is a teacher key or a learner token."""
        scheme, _, address = url.rstrip("/").rpartition("://")
        if scheme == "https" or root_certificates:
            channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(root_certificates), _OPTIONS)
        else:
            channel = grpc.insecure_channel(address, _OPTIONS)
        self.channel = grpc.intercept_channel(channel, _Signer(key))
        self.courses = course_pb2_grpc.CourseServiceStub(self.channel)
        self.banks = bank_pb2_grpc.BankServiceStub(self.channel)
        self.learners = learner_pb2_grpc.LearnerServiceStub(self.channel)
        self.quizzes = quiz_pb2_grpc.QuizServiceStub(self.channel)
        self.texts = text_pb2_grpc.TextServiceStub(self.channel)
        self.asking = ask_pb2_grpc.AskServiceStub(self.channel)
        self.drafts = draft_pb2_grpc.DraftServiceStub(self.channel)
        self.reviews = review_pb2_grpc.ReviewServiceStub(self.channel)
        self.referrals = review_pb2_grpc.ReferralServiceStub(self.channel)
        self.reports = report_pb2_grpc.ReportServiceStub(self.channel)
        self.progress = progress_pb2_grpc.ProgressServiceStub(self.channel)
        self.keys = key_pb2_grpc.KeyServiceStub(self.channel)
        self.backups = backup_pb2_grpc.BackupServiceStub(self.channel)
        self.grading = grading_pb2_grpc.GradingServiceStub(self.channel)

    def upsert_questions(self, course_id: str, questions: Iterable[Question]) -> bank_pb2.BankChange:
        """Add or replace any number of questions, all or none."""
        remaining = iter(questions)
        requests = [bank_pb2.UpsertQuestionsRequest(course_id=course_id, request_id=new_request_id())]
        while some := list(islice(remaining, 20)):
            requests.append(bank_pb2.UpsertQuestionsRequest(questions=some))
        return self.banks.UpsertQuestions(iter(requests)).change

    def import_bank(
        self, first: bank_pb2.ImportBankRequest, data: bytes
    ) -> Iterator[bank_pb2.ImportBankResponse]:
        """Send a bank file. `first` names the course and the file; the replies must be read to their end."""
        return self.banks.ImportBank(upload(first, data))

    def add_text(self, first: text_pb2.AddTextRequest, data: bytes) -> Iterator[text_pb2.AddTextResponse]:
        """Send a course text. `first` names the course and the text; the replies must be read to their end."""
        return self.texts.AddText(upload(first, data))

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def paged(method: Callable[[Request], Response], request: Request) -> Iterator[Response]:
    """Every page of a list call."""
    asking: Any = request
    while True:
        page: Any = method(asking)
        yield page
        if not page.next_page_token:
            return
        asking.page_token = page.next_page_token


def upload(first: Request, data: bytes) -> Iterator[Request]:
    """The messages of a call that sends a file: `first`, and then the file in pieces."""
    message: Any = type(first)
    yield first
    for start in range(0, len(data), _PIECE_BYTES):
        yield message(data=data[start : start + _PIECE_BYTES])


def is_own_error(error: grpc.RpcError | grpc.aio.AioRpcError) -> bool:
    """Whether nextq itself refused the call, so that the error's details are a sentence fit to show."""
    trailers: Any = error.trailing_metadata()
    return any(key == OWN_ERROR for key, _ in trailers or ())


def new_request_id() -> str:
    return uuid.uuid4().hex


class _Details(grpc.ClientCallDetails):
    def __init__(self, original: Any, key: str) -> None:
        vars(self).update(
            original._asdict(), metadata=[*(original.metadata or ()), ("authorization", f"Bearer {key}")]
        )


class _Signer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, key: str) -> None:
        self._key = key

    def _sign(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        return continuation(_Details(client_call_details, self._key), request)

    intercept_unary_unary = intercept_unary_stream = _sign
    intercept_stream_unary = intercept_stream_stream = _sign  # type: ignore[assignment]
