"""Replicas of each service and a Redis, as processes that can be killed, paused and started again."""

import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self

import redis
from msgspec.structs import replace

from benchmarks.faults.proxy import Proxy
from services.cli.private_redis import PrivateRedis
from shared.errors import Unavailable
from shared.keys import teacher_keys
from shared.settings import Service, Settings

HOSTS = ("127.0.0.2", "127.0.0.3")
"""One for each replica. Linux answers at all of 127.0.0.0/8; macOS needs `ifconfig lo0 alias`."""
REDIS = "redis"
PROGRAM = "services.cli"

_START_SECONDS = 120


class Replica(NamedTuple):
    service: str
    host: str = ""


class Deployment:
    """A context manager. Services reach Redis through `redis_proxy`, and log to the data folder."""

    def __init__(
        self,
        settings: Settings,
        services: Sequence[Service],
        hosts: Sequence[str] = HOSTS,
        program: str = PROGRAM,
    ) -> None:
        self.settings = replace(settings, service_host=",".join(hosts))
        self.services, self.key = services, teacher_keys(settings).first
        self.log_file = Path(settings.data_dir, "services.log")
        self.processes: dict[Replica, subprocess.Popen[bytes]] = {}
        self._hosts, self._program = hosts, program
        self._redis = PrivateRedis(Path(settings.data_dir, "redis"))
        self._fronts: list[Proxy] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self.redis_proxy = cleanup.enter_context(Proxy([self._redis.url.removeprefix("unix://")]))
            self.settings = replace(self.settings, redis_url=f"redis://{self.redis_proxy.address}")
            self._output = cleanup.enter_context(self.log_file.open("ab"))
            cleanup.callback(self._redis.remove_socket)
            cleanup.callback(lambda: self.kill(*self.processes))
            self.start(Replica(REDIS))
            self.start(*(replica for service in self.services for replica in self.replicas(service)))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def fronts(self) -> Sequence[Proxy]:
        """Every load balancer that `front` has made."""
        return self._fronts

    def front(self, service: Service) -> Proxy:
        """A new load balancer for a public service."""
        proxy = Proxy([self._address(replica) for replica in self.replicas(service)])
        self._fronts.append(self._cleanup.enter_context(proxy))
        return proxy

    def replicas(self, service: str) -> list[Replica]:
        return [Replica(REDIS)] if service == REDIS else [Replica(service, host) for host in self._hosts]

    def start(self, *replicas: Replica) -> None:
        """Returns once they all take calls."""
        for replica in replicas:
            self.processes[replica] = (
                self._redis.start() if replica.service == REDIS else self._spawn(replica)
            )
        for replica in replicas:
            if replica.service != REDIS:
                self._await(replica)

    def kill(self, *replicas: Replica) -> None:
        for replica in replicas:
            self.processes[replica].kill()
        for replica in replicas:
            self.processes[replica].communicate()

    def stop(self, replica: Replica) -> None:
        """Let it finish its calls, as Kubernetes does."""
        process = self.processes[replica]
        process.terminate()
        process.wait()
        process.communicate()

    def limit_redis_memory(self, size: int) -> None:
        """0 lifts the limit."""
        with redis.Redis.from_url(self._redis.url) as client:
            client.config_set("maxmemory", str(size))

    def _spawn(self, replica: Replica) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", self._program, "serve", replica.service, "--until-stdin-closes"],
            env=replace(self.settings, host=replica.host).environment(),
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stderr=self._output,
            process_group=0,
        )

    def _address(self, replica: Replica) -> tuple[str, int]:
        return replica.host, self.settings.port + Service(replica.service).port_offset

    def _await(self, replica: Replica) -> None:
        give_up = time.monotonic() + _START_SECONDS
        while self.processes[replica].poll() is None and time.monotonic() < give_up:
            with suppress(OSError), socket.create_connection(self._address(replica), timeout=1):
                return
            time.sleep(0.05)
        last_words = self.log_file.read_text().strip().rpartition("\n")[2]
        raise Unavailable(f"The {replica.service} on {replica.host} did not start. {last_words}")
