"""Runs one service: its port, health, reflection, metrics and a clean stop."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import Sequence
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import start_http_server

from shared.errors import Unavailable
from shared.keys import suite_keys
from shared.rpc.calls import Authorize, CallGuard, require_key
from shared.settings import Service, Settings, join_address
from shared.tls import Certificate

STOP_SECONDS = 10

_OPTIONS = [
    # Otherwise a second server binds a taken port without complaint and steals half the calls.
    ("grpc.so_reuseport", 0),
    # Clients look up new replicas only when a connection closes. Calls in progress may finish.
    ("grpc.max_connection_age_ms", 60_000),
    # Callers ping to find a frozen replica. By default a server hangs up on one that pings this often.
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.keepalive_permit_without_calls", 1),
]

log = logging.getLogger(__name__)


async def serve(
    service: Service, handlers: Sequence[object], settings: Settings, authorize: Authorize | None = None
) -> None:
    """Serve until SIGTERM or SIGINT. Each handler derives from one generated `...Servicer` class.

    Without `authorize` the service is internal, and admits only the suite's key.
    """
    authorize_call = authorize or require_key(suite_keys(settings))
    guard = CallGuard(authorize_call, settings.max_calls, public=service.is_public)
    # Internal messages can name every question that a learner has met, so they may be large.
    sizes = [] if authorize else [("grpc.max_receive_message_length", 64 << 20)]
    server = grpc.aio.server(interceptors=[guard], options=[*_OPTIONS, *sizes])
    names = [_register(handler, server) for handler in handlers]
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    for name in names:
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)

    check_ports(service, settings)
    address = join_address(settings.host, settings.port + service.port_offset)
    if service.is_public and settings.has_tls:
        server.add_secure_port(address, Certificate(settings).for_grpc())
        server.add_insecure_port(join_address(settings.inner_host, settings.inner_port(service)))
    else:
        server.add_insecure_port(address)
    if settings.metrics_port:
        start_http_server(settings.metrics_port + service.port_offset, settings.host)
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await server.start()
    log.info("serving", extra={"fields": {"address": address}})
    await stop.wait()
    await checks.enter_graceful_shutdown()
    await server.stop(STOP_SECONDS)
    log.info("stopped")


def check_ports(service: Service, settings: Settings) -> None:
    """Fail with the system's reason, which gRPC would not give, if the service cannot listen."""
    wanted = [(settings.host, settings.port + service.port_offset, "--port")]
    if settings.inner_port(service) != wanted[0][1]:
        wanted.append((settings.inner_host, settings.inner_port(service), "--port"))
    if settings.metrics_port:
        wanted.append((settings.host, settings.metrics_port + service.port_offset, "--metrics-port"))
    for host, port, flag in wanted:
        try:
            socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ).close()
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (while")[0]
            raise Unavailable(
                f"The {service} cannot listen on {join_address(host, port)}: {reason}. "
                f"Stop what is using it, or choose another {flag}."
            ) from None


def _register(handler: object, server: grpc.aio.Server) -> str:
    servicer: Any = next(base for base in type(handler).__mro__ if base.__module__.endswith("_pb2_grpc"))
    getattr(sys.modules[servicer.__module__], f"add_{servicer.__name__}_to_server")(handler, server)
    return f"nextq.v1.{servicer.__name__.removesuffix('Servicer')}"
