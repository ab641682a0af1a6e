#!/usr/bin/env python
"""The containers' health check: `nextq-health PORT` for a gRPC server, `nextq-health PORT PATH` for HTTP."""

import sys
from http.client import HTTPConnection

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

_SECONDS = 5


def is_serving(port: str, path: str = "") -> bool:
    if path:
        connection = HTTPConnection("127.0.0.1", int(port), timeout=_SECONDS)
        connection.request("GET", path)
        return connection.getresponse().status == 200
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        reply = HealthStub(channel).Check(HealthCheckRequest(), timeout=_SECONDS)
        return bool(reply.status == HealthCheckResponse.SERVING)


if __name__ == "__main__":
    try:
        sys.exit(None if is_serving(*sys.argv[1:]) else "The service is not serving.")
    except (grpc.RpcError, OSError):
        sys.exit(f"Nothing answers on port {sys.argv[1]}.")
