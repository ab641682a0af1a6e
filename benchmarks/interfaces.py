"""The three ways in which users call nextq, each able to carry out the same job."""

import json
import subprocess
import sys
from collections.abc import Sequence
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from google.protobuf.json_format import MessageToDict

from nextq import Client
from nextq.client import upload
from services.cli.suite import Suite
from services.web.api import METHODS, PATHS

INTERFACES = ("grpc", "http", "cli")


class Job(NamedTuple):
    requests: Sequence[Any]
    """Made one after the other."""
    command: Sequence[str]
    """The arguments of the `nextq` command that does the same."""
    data: bytes = b""
    """A file to upload, or the command's standard input."""


class Interfaces:
    def __init__(self, suite: Suite, client: Client) -> None:
        self._suite, self._client = suite, client

    def carry_out(self, interface: str, job: Job) -> None:
        if interface == "cli":
            command = [sys.executable, "-m", "services.cli", *job.command]
            environment = self._suite.settings.environment()
            subprocess.run(command, input=job.data, env=environment, capture_output=True, check=True)
            return
        for request in job.requests:
            path = PATHS[request.DESCRIPTOR.full_name]
            messages = list(upload(request, job.data if METHODS[path].client_streaming else b""))
            (self._by_grpc if interface == "grpc" else self._by_http)(path, messages)

    def _by_grpc(self, path: str, messages: Sequence[Any]) -> None:
        list(
            self._client.channel.stream_stream(f"/{path}", type(messages[0]).SerializeToString)(
                iter(messages)
            )
        )

    def _by_http(self, path: str, messages: Sequence[Any]) -> None:
        body = [MessageToDict(message) for message in messages]
        connection = HTTPConnection(urlsplit(self._suite.web_url).netloc)
        headers = {"authorization": f"Bearer {self._suite.key}"}
        connection.request("POST", f"/api/{path}", json.dumps(body if body[1:] else body[0]), headers)
        reply = connection.getresponse()
        if b'{"error"' in (text := reply.read()) or reply.status != 200:
            raise RuntimeError(text[-300:].decode(errors="replace"))
        connection.close()
