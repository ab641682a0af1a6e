"""What happens around every call that a service takes: admission, access, deadline, errors and metrics."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import grpc
from prometheus_client import Counter, Gauge, Histogram

from nextq.client import OWN_ERROR
from shared.errors import NextqError, Overloaded, Unauthenticated
from shared.keys import KeyRing
from shared.rpc.admission import Gate

Context = grpc.aio.ServicerContext[Any, Any]

Authorize = Callable[[str, str], Awaitable[None]]
"""Takes a call's full method name and its bearer credential, and raises if the call may not go on."""

deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
"""When the current call's caller stops waiting, on the monotonic clock."""

CALLS = Counter("nextq_calls", "Finished calls.", ["method", "status"])
SECONDS = Histogram("nextq_call_seconds", "Time to finish a call.", ["method"])
IN_PROGRESS = Gauge("nextq_calls_in_progress", "Calls being served.")

# A longer detail would overflow the trailers, and the client would see another status.
_MAX_DETAIL = 600

log = logging.getLogger(__name__)


def require_key(keys: KeyRing) -> Authorize:
    """Admit only callers that hold one of the keys, as internal services do."""

    async def authorize(_method: str, credential: str) -> None:
        if not keys.accepts(credential):
            raise Unauthenticated("This service is internal. Call the orchestrator's API instead.")

    return authorize


class CallGuard(grpc.aio.ServerInterceptor):
    """Wraps every nextq method. Health and reflection pass through, so they answer under any load."""

    def __init__(self, authorize: Authorize, max_calls: int, *, public: bool = False) -> None:
        self._authorize, self._max_calls = authorize, max_calls
        self._calls = 0
        self._public, self._gates = public, defaultdict[str, Gate](Gate)
        IN_PROGRESS.set_function(lambda: self._calls)

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        handler, method = await continuation(handler_call_details), handler_call_details.method
        if handler is None or not method.startswith("/nextq."):
            return handler
        shape = "_".join(
            "stream" if s else "unary" for s in (handler.request_streaming, handler.response_streaming)
        )
        behaviour = getattr(handler, shape)
        # Only at the suite's door: refusing a call halfway through a turn would waste the work done so far.
        gate = self._gates[method] if self._public and shape == "unary_unary" else None

        async def reply(request: Any, context: Context) -> Any:
            async with self._guarded(method, context):
                with gate.entered(context.time_remaining()) if gate else nullcontext():
                    return await behaviour(request, context)

        async def stream(request: Any, context: Context) -> None:
            async with self._guarded(method, context):
                async for response in behaviour(request, context):
                    await context.write(response)

        return handler._replace(**{shape: stream if handler.response_streaming else reply})

    @asynccontextmanager
    async def _guarded(self, method: str, context: Context) -> AsyncIterator[None]:
        started, status, detail = time.monotonic(), "OK", ""
        self._calls += 1
        try:
            if self._calls > self._max_calls:
                raise Overloaded("The service is at its limit of calls in progress. Try again shortly.")
            remaining = context.time_remaining()
            deadline.set(None if remaining is None else started + remaining)
            await self._authorize(method, _credential(context))
            yield
        except NextqError as error:
            status, detail = error.status, str(error)[:_MAX_DETAIL]
        except asyncio.CancelledError:
            status = "CANCELLED"
            raise
        except Exception:
            status, detail = "INTERNAL", "The service failed. Its log says where."
            log.exception("call failed", extra={"fields": {"method": method}})
        finally:
            self._calls -= 1
            _record(method, status, time.monotonic() - started)
        if status != "OK":
            await context.abort(grpc.StatusCode[status], detail, ((OWN_ERROR, "1"),))


def _credential(context: Context) -> str:
    header = next((value for key, value in context.invocation_metadata() or () if key == "authorization"), "")
    scheme, _, credential = str(header).partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


def _record(method: str, status: str, seconds: float) -> None:
    CALLS.labels(method, status).inc()
    SECONDS.labels(method).observe(seconds)
    fields = {"method": method, "status": status, "ms": round(seconds * 1000, 1)}
    log.log(logging.DEBUG if status == "OK" else logging.INFO, "call", extra={"fields": fields})
