#!/usr/bin/env python
"""The containers' health check: `nextq-health PORT` succeeds while the gRPC server there is serving."""

import sys

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub


def main(port: str) -> str | None:
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            reply = HealthStub(channel).Check(HealthCheckRequest(), timeout=5)
        except grpc.RpcError as error:
            return f"No answer on port {port}: {error.code().name}."
    return None if reply.status == HealthCheckResponse.SERVING else "The service is stopping."


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
