#!/usr/bin/env python
"""The containers' health check: `nextq-health SERVICE`, with the service's own settings."""

import ssl
import sys
from http.client import HTTPConnection, HTTPSConnection

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from shared.settings import LOOPBACK, Service, Settings

_SECONDS = 5


def is_serving(service: Service, settings: Settings) -> bool:
    port = settings.inner_port(service)
    if service is Service.WEB:
        # The certificate does not name this address, and nothing secret is sent.
        connection = (
            HTTPSConnection(LOOPBACK, port, timeout=_SECONDS, context=ssl._create_unverified_context())
            if settings.has_tls
            else HTTPConnection(LOOPBACK, port, timeout=_SECONDS)
        )
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    with grpc.insecure_channel(f"{LOOPBACK}:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        reply = HealthStub(channel).Check(HealthCheckRequest(), timeout=_SECONDS)
        return bool(reply.status == HealthCheckResponse.SERVING)


if __name__ == "__main__":
    try:
        sys.exit(None if is_serving(Service(sys.argv[1]), Settings.load()) else "The service is not serving.")
    except (grpc.RpcError, OSError):
        sys.exit(f"The {sys.argv[1]} does not answer.")
