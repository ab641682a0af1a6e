"""The public API, called with a visitor's own credential. Its methods are read from the stubs."""

import importlib
import pkgutil
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

import nextq.v1
from nextq.client import is_own_error
from nextq.v1.course_pb2 import ListCoursesRequest
from shared.errors import Invalid, NextqError, NotFound, OutOfTime, Unauthenticated, Unavailable
from shared.rpc.peers import DEFAULT_SECONDS

METHODS: dict[str, Any] = {
    f"{service.full_name}/{method.name}": method
    for module in pkgutil.iter_modules(nextq.v1.__path__, "nextq.v1.")
    if module.name.endswith("_pb2")
    for service in importlib.import_module(module.name).DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
"""Internal methods are here too, but the orchestrator does not serve them."""

HTTP_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "ALREADY_EXISTS": 409,
    "ABORTED": 409,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}

# buf's lint gives every method a request type of its own, so a request says where it goes.
PATHS = {method.input_type.full_name: path for path, method in METHODS.items()}
_ERRORS = {kind.status: kind for kind in NextqError.__subclasses__()}
_MAX_CREDENTIAL = 2000


@dataclass(frozen=True)
class Api:
    channel: grpc.aio.Channel
    credential: str
    seconds: float = DEFAULT_SECONDS

    async def call(self, request: Message) -> Any:
        (reply,) = await self.all([request])
        return reply

    async def all(self, requests: Sequence[Message]) -> list[Any]:
        return [reply async for reply in self.stream(requests)]

    async def listed(self, request: Any, field: str) -> list[Any]:
        """The items of every page of a list call."""
        items: list[Any] = []
        while True:
            page = await self.call(request)
            items += getattr(page, field)
            if not page.next_page_token:
                return items
            request.page_token = page.next_page_token

    async def check_teacher(self) -> None:
        await self.call(ListCoursesRequest(page_size=1))

    async def stream(self, requests: Sequence[Message]) -> AsyncGenerator[Any, None]:
        """The replies of one call of any shape. On the wire, a single message is a stream of one."""
        path, key = PATHS[requests[0].DESCRIPTOR.full_name], self.credential
        if not (key.isascii() and key.isprintable() and len(key) <= _MAX_CREDENTIAL):
            raise Unauthenticated("This key is not valid.")
        method = METHODS[path]
        shape: Any = self.channel.stream_stream if method.client_streaming else self.channel.unary_stream
        call = shape(
            f"/{path}", type(requests[0]).SerializeToString, GetMessageClass(method.output_type).FromString
        )(
            iter(requests) if method.client_streaming else requests[0],
            metadata=[("authorization", f"Bearer {key}".strip())],
            timeout=self.seconds,
        )
        try:
            async for reply in call:
                yield reply
        except grpc.aio.AioRpcError as error:
            raise _failure(error) from None
        finally:
            call.cancel()


def _failure(error: grpc.aio.AioRpcError) -> NextqError:
    code = error.code()
    if is_own_error(error):
        return _ERRORS.get(code.name, NextqError)(error.details())
    # gRPC's own details hold addresses, which are not the public's business.
    if code is grpc.StatusCode.UNIMPLEMENTED:
        return NotFound("The public API has no such method.")
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
        return Invalid("A message can be at most 4 MiB.")
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return OutOfTime("nextq did not answer in time.")
    return Unavailable("nextq is not reachable. Try again shortly.")
