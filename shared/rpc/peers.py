"""Calling another service: the suite's key, the caller's deadline, and errors that name the service."""

import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc

from nextq.client import is_own_error
from shared.errors import Invalid, NotFound, OutOfTime, Overloaded, Unavailable, WrongState
from shared.keys import suite_key
from shared.rpc.calls import deadline
from shared.settings import Service, Settings

Request = TypeVar("Request")
Response = TypeVar("Response")

DEFAULT_SECONDS = 3600.0
"""For a caller with no deadline: long enough to index the largest bank."""

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": ""},
    # No internal call writes a fact, so each can be tried again on another replica.
    "methodConfig": [
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 3,
                "initialBackoff": "0.1s",
                "maxBackoff": "1s",
                "backoffMultiplier": 3,
                # A server that is stopping cancels the calls that it has not begun.
                "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
            },
        }
    ],
}
CHANNEL_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64 << 20),
    # A replica that restarts may come back on another address. The default wait is 30 seconds.
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # A replica that is frozen, or whose machine is gone, closes no connection. Pings find it in five seconds,
    # and its calls move to another. gRPC's own threads answer them, so a busy replica is not taken for one.
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.enable_http_proxy", 0),
]
_PASSED_ON = {kind.status: kind for kind in (Invalid, NotFound, Overloaded, Unavailable, WrongState)}


class Peer:
    """A connection to the replicas of one service. Make stubs on `channel`, and call them through `call`."""

    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self._metadata = (("authorization", f"Bearer {suite_key(settings)}"),)
        self.channel = grpc.aio.insecure_channel(settings.address(service), CHANNEL_OPTIONS)

    async def call(
        self, method: "grpc.aio.UnaryUnaryMultiCallable[Request, Response]", request: Request
    ) -> Response:
        with self._translated():
            return await method(request, timeout=_time_left(), metadata=self._metadata)

    async def stream(
        self, method: "grpc.aio.UnaryStreamMultiCallable[Request, Response]", request: Request
    ) -> AsyncIterator[Response]:
        call: Any = method(request, timeout=_time_left(), metadata=self._metadata)
        try:
            with self._translated():
                async for response in call:
                    yield response
        finally:
            call.cancel()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except grpc.aio.AioRpcError as error:
            raise self._failure(error) from None

    def _failure(self, error: grpc.aio.AioRpcError) -> Exception:
        code = error.code()
        if is_own_error(error) and code.name in _PASSED_ON:
            return _PASSED_ON[code.name](error.details())
        if code is grpc.StatusCode.DEADLINE_EXCEEDED:
            return OutOfTime(f"The {self._service} did not answer before the deadline.")
        if code is grpc.StatusCode.UNAUTHENTICATED:
            return Unavailable(f"The {self._service} has another suite key. Give every service the same one.")
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            # gRPC's own details hold addresses, which are not the public's business.
            return Unavailable(f"The {self._service} is not reachable. Try again shortly.")
        return RuntimeError(f"{self._service}: {code.name}")


def _time_left() -> float:
    end = deadline.get()
    return DEFAULT_SECONDS if end is None else max(end - time.monotonic(), 0.001)
