"""The faults. Each fires, lasts a while, and is put right before it returns."""

import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.faults.deployment import REDIS, Deployment
from benchmarks.faults.proxy import Proxy
from services.cli.suite import QUIZ_SERVICES

LOST_BY_CLIENTS, LOST_BY_SERVICES = "lose replies to clients", "lose replies from Redis"

_APPENDED = b":1\r\n"
_CONTROL_FRAME_BYTES = 100
_LEAST_LOST = 5
"""Or on a slow machine the fault could end before it had hit anything."""


@dataclass
class Nemesis:
    deployment: Deployment
    chance: random.Random
    longest: float
    """The most seconds that a pause lasts. Other faults last up to a third of it."""

    def faults(self, only: Sequence[str] = ()) -> Iterator[tuple[str, Callable[[], None]]]:
        """Names and faults, without end. They are dealt like cards, so each comes up before any repeats."""
        deck = self._deck()
        names = list(only or deck)
        while True:
            yield from ((name, deck[name]) for name in self.chance.sample(names, len(names)))

    def _deck(self) -> dict[str, Callable[[], None]]:
        deck: dict[str, Callable[[], None]] = {
            LOST_BY_CLIENTS: self._lose_client_replies,
            LOST_BY_SERVICES: self._lose_redis_replies,
            "fill Redis": self._fill_redis,
            "rolling restart": self._roll,
            "kill everything": partial(self._kill_all, REDIS, *QUIZ_SERVICES),
        }
        for service in (*self.deployment.services, REDIS):
            deck[f"kill {service}"] = partial(self._kill, service)
            deck[f"pause {service}"] = partial(self._pause, service)
        return deck

    def _kill(self, service: str) -> None:
        replica = self.chance.choice(self.deployment.replicas(service))
        self.deployment.kill(replica)
        self._linger()
        self.deployment.start(replica)

    def _kill_all(self, *services: str) -> None:
        replicas = [replica for service in services for replica in self.deployment.replicas(service)]
        self.deployment.kill(*replicas)
        self.deployment.start(*replicas)

    def _pause(self, service: str) -> None:
        process = self.deployment.processes[self.chance.choice(self.deployment.replicas(service))]
        process.send_signal(signal.SIGSTOP)
        time.sleep(self.chance.uniform(self.longest / 3, self.longest))
        process.send_signal(signal.SIGCONT)

    def _roll(self) -> None:
        """Every service on one host, and then every service on the other."""
        for replicas in zip(*map(self.deployment.replicas, self.deployment.services), strict=True):
            for replica in replicas:
                self.deployment.stop(replica)
            self.deployment.start(*replicas)
            # Callers look for a lost replica once a second.
            time.sleep(2)

    def _fill_redis(self) -> None:
        self.deployment.limit_redis_memory(1)
        self._linger()
        self.deployment.limit_redis_memory(0)

    def _lose_client_replies(self) -> None:
        # Cutting at one of HTTP/2's small control frames would cancel the call before it had done anything.
        self._lose(self.deployment.fronts, lambda reply: 0.5 * (len(reply) > _CONTROL_FRAME_BYTES))

    def _lose_redis_replies(self) -> None:
        self._lose([self.deployment.redis_proxy], lambda reply: 0.5 if reply == _APPENDED else 0.02)

    def _lose(self, proxies: Sequence[Proxy], likelihood: Callable[[bytes], float]) -> None:
        # Not `self.chance`: how often this is drawn on depends on timing, and the faults to come must not.
        for proxy in proxies:
            proxy.loses = lambda reply: random.random() < likelihood(reply)
        enough, give_up = sum(proxy.lost for proxy in proxies) + _LEAST_LOST, time.monotonic() + 60
        self._linger()
        while sum(proxy.lost for proxy in proxies) < enough and time.monotonic() < give_up:
            time.sleep(0.05)
        for proxy in proxies:
            proxy.loses = None

    def _linger(self) -> None:
        time.sleep(self.chance.uniform(self.longest / 6, self.longest / 3))
