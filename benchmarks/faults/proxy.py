"""A load balancer that can lose replies."""

import random
import selectors
import socket
import socketserver
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

from shared.settings import LOOPBACK, join_address

Backend = tuple[str, int] | str
"""A host and port, or the path of a Unix socket."""


class Proxy(socketserver.ThreadingTCPServer):
    """A context manager. It joins each connection to a random one of the backends that accept it."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, backends: Sequence[Backend]) -> None:
        super().__init__((LOOPBACK, 0), socketserver.BaseRequestHandler)
        self.address = join_address(LOOPBACK, self.server_address[1])
        self.loses: Callable[[bytes], bool] | None = None
        """Given what a backend sent, whether to cut the connection rather than pass it on."""
        self.lost = 0
        self._backends = backends

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: Any, client_address: object) -> None:
        for backend in random.sample(self._backends, len(self._backends)):
            with socket.socket(socket.AF_UNIX if isinstance(backend, str) else socket.AF_INET) as server:
                if server.connect_ex(backend) == 0:
                    with suppress(OSError):
                        self._relay(request, server)
                    return

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            for source, sink in ((client, server), (server, client)):
                selector.register(source, selectors.EVENT_READ, (source, sink))
                if source.family == socket.AF_INET:
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source, sink = selector.select()[0][0].data
                if not (data := source.recv(1 << 16)):
                    return
                if source is server and (loses := self.loses) and loses(data):
                    self.lost += 1
                    return
                sink.sendall(data)
