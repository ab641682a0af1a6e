"""The two ways into the public API. Each gives a call's status, and its reply if it has one."""

import http.client
import json
from contextlib import closing
from typing import Any, Protocol

import grpc
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from nextq import Client
from nextq.v1 import ask_pb2, quiz_pb2

DEADLINE_SECONDS = 10

_SERVICES = (
    quiz_pb2.DESCRIPTOR.services_by_name["QuizService"],
    ask_pb2.DESCRIPTOR.services_by_name["AskService"],
)
_METHODS = {method.input_type: method for service in _SERVICES for method in service.methods}


class Caller(Protocol):
    def call(self, request: Any) -> tuple[str, Any]: ...

    def hang_up(self) -> None:
        """Make the next call on a new connection, which may reach another replica."""


class GrpcCaller:
    """The shipped client, which itself sends a request up to five times while it finds the suite unavailable."""

    def __init__(self, address: str, token: str) -> None:
        self._address, self._token = address, token
        self._client: Client | None = None

    def call(self, request: Any) -> tuple[str, Any]:
        client = self._client = self._client or Client(self._address, self._token)
        stub = client.asking if isinstance(request, ask_pb2.AskRequest) else client.quizzes
        try:
            return "OK", getattr(stub, _METHODS[request.DESCRIPTOR].name)(request, DEADLINE_SECONDS)
        except grpc.RpcError as error:
            return error.code().name, None

    def hang_up(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


class HttpCaller:
    def __init__(self, address: str, token: str) -> None:
        self._address, self._headers = address, {"authorization": f"Bearer {token}"}

    def call(self, request: Any) -> tuple[str, Any]:
        method = _METHODS[request.DESCRIPTOR]
        path = f"/api/{method.containing_service.full_name}/{method.name}"
        try:
            with closing(http.client.HTTPConnection(self._address, timeout=DEADLINE_SECONDS)) as connection:
                connection.request("POST", path, json_format.MessageToJson(request), self._headers)
                response = connection.getresponse()
                body = response.read()
        except TimeoutError:
            return "DEADLINE_EXCEEDED", None
        except (OSError, http.client.HTTPException):
            return "UNAVAILABLE", None
        if response.status != http.HTTPStatus.OK:
            return json.loads(body)["code"], None
        return "OK", json_format.Parse(body, GetMessageClass(method.output_type)())

    def hang_up(self) -> None:
        """Every call has its own connection."""
