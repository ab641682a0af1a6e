"""Runs services as child processes, with a private Redis unless one is given."""

import logging
import random
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout
from msgspec.structs import replace

from services.cli.connection import ADDRESS_FILE
from services.cli.private_redis import PrivateRedis
from shared.errors import Unavailable, WrongState
from shared.keys import suite_keys, teacher_keys
from shared.rpc.server import STOP_SECONDS, check_ports
from shared.settings import LOOPBACK, Service, Settings, join_address
from shared.store.connection import check_store
from shared.tls import Certificate

QUIZ_SERVICES = (Service.ORCHESTRATOR, Service.RETRIEVER, Service.SIMILARITY_SCORER)

_START_SECONDS = 120

log = logging.getLogger(__name__)


class Suite:
    """A context manager. Inside it, every service is up and `address` takes calls without TLS."""

    def __init__(
        self, settings: Settings, services: Sequence[Service] = tuple(Service), output: IO[Any] | None = None
    ) -> None:
        self.settings, self._services, self._output = settings, services, output
        self._host = LOOPBACK if settings.host in ("0.0.0.0", "::") else settings.host
        self._plain_host = settings.inner_host if settings.has_tls else self._host
        self.address = join_address(self._plain_host, settings.inner_port(Service.ORCHESTRATOR))
        self.public_address = join_address(self._host, settings.port)
        web_address = join_address(self._host, settings.port + Service.WEB.port_offset)
        self.web_url = f"{'https' if settings.has_tls else 'http'}://{web_address}"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._redis: PrivateRedis | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._start(cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def key(self) -> str:
        return teacher_keys(self.settings).first

    def revive(self) -> None:
        """Start again whatever has died, and wait until it serves."""
        dead = [name for name, process in self.processes.items() if process.poll() is not None]
        for name in dead:
            log.warning(
                "restarting", extra={"fields": {"process": name, "status": self.processes[name].returncode}}
            )
            self.processes[name] = (
                self._redis.start() if name == "redis" and self._redis else self._spawn(Service(name))
            )
        for name in dead:
            if name != "redis":
                self._await(Service(name))

    def _start(self, cleanup: ExitStack) -> None:
        folder = Path(self.settings.data_dir)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            cleanup.enter_context(FileLock(folder / "lock").acquire(timeout=0))
        except Timeout:
            raise WrongState(
                f"Another nextq is running from {folder}. Stop it, or choose another --data-dir."
            ) from None
        for service in self._services:
            check_ports(service, self._settings_of(service))
        # Each of these fails here, in plain words, rather than in a child's log.
        teacher_keys(self.settings), suite_keys(self.settings)
        if self.settings.has_tls:
            Certificate(self.settings)
        if not self.settings.redis_url:
            self._redis = PrivateRedis(folder / "redis")
            cleanup.callback(self._redis.remove_socket)
            self.settings = replace(self.settings, redis_url=self._redis.url)
            self.processes["redis"] = self._redis.start()
            cleanup.callback(self._stop, ["redis"])
        check_store(self.settings)
        # The orchestrator stops first, so that its calls in progress still find the other services.
        cleanup.callback(self._stop, self._services[1:])
        cleanup.callback(self._stop, self._services[:1])
        self.processes.update({service: self._spawn(service) for service in self._services})
        for service in self._services:
            self._await(service)
        (folder / ADDRESS_FILE).write_text(self.address + "\n")
        cleanup.callback((folder / ADDRESS_FILE).unlink, missing_ok=True)

    def _settings_of(self, service: Service) -> Settings:
        """Only the public ports follow --host."""
        if service is Service.WEB:
            return replace(self.settings, service_host=self._plain_host)
        return self.settings if service.is_public else replace(self.settings, host=LOOPBACK)

    def _spawn(self, service: Service) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "services.cli", "serve", service, "--until-stdin-closes"],
            env=self._settings_of(service).environment(),
            stdin=subprocess.PIPE,
            stderr=self._output,
            # Its own group, so that Ctrl-C reaches only us. Our session, as Linux weighs priorities within one.
            process_group=0,
        )

    def _await(self, service: Service) -> None:
        """A service opens its port once it is ready for calls."""
        address = (self._host if service.is_public else LOOPBACK, self.settings.port + service.port_offset)
        give_up = time.monotonic() + _START_SECONDS
        while self.processes[service].poll() is None and time.monotonic() < give_up:
            with suppress(OSError), socket.create_connection(address, timeout=1):
                return
            time.sleep(0.05)
        raise Unavailable(f"The {service} did not start. Its log says why.")

    def _stop(self, names: Sequence[str]) -> None:
        processes = [self.processes[name] for name in names if name in self.processes]
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.communicate(timeout=STOP_SECONDS + 5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()


def on_free_ports(settings: Settings) -> Settings:
    """Settings for a short-lived suite that must not collide with one already running."""
    while True:
        # Below the range from which the system hands out ports for outgoing connections.
        moved = replace(
            settings,
            host=LOOPBACK,
            service_host=LOOPBACK,
            port=random.SystemRandom().randrange(10_000, 30_000),
            metrics_port=0,
        )
        with suppress(Unavailable):
            for service in Service:
                check_ports(service, moved)
            return moved
