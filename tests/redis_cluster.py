"""A real Redis Cluster of three primaries, each syncing every write."""

import subprocess
import time
from contextlib import suppress

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

_SLOTS = [(0, 5460), (5461, 10922), (10923, 16383)]
_OPTIONS = """--bind 127.0.0.1 --appendonly yes --appendfsync always --logfile redis.log
    --cluster-enabled yes --cluster-require-full-coverage no"""


def redis_client(settings):
    """For a test that looks at what a suite has stored."""
    return (redis.RedisCluster if settings.redis_cluster else redis.Redis).from_url(settings.redis_url)


class Cluster:
    """A context manager. It takes six ports, from `port` up."""

    def __init__(self, folder, port):
        self._folder, self._port = folder, port
        self._processes = {}
        self.nodes = [redis.Redis("127.0.0.1", port + n, retry=Retry(NoBackoff(), 0)) for n in range(3)]
        self.settings = {"redis_url": f"redis://127.0.0.1:{port}", "redis_cluster": True}

    def __enter__(self):
        try:
            self._form()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for number in self._processes:
            self.kill(number)

    def kill(self, number):
        self._processes[number].kill()
        self._processes[number].wait()

    def revive(self, number):
        self._start(number)
        _until(self._is_whole)

    def node_of(self, key):
        slot = redis.crc.key_slot(key.encode())
        return next(number for number, (first, last) in enumerate(_SLOTS) if first <= slot <= last)

    def _form(self):
        for number, node in enumerate(self.nodes):
            self._start(number)
            node.execute_command("CLUSTER ADDSLOTSRANGE", *_SLOTS[number])
            node.execute_command("CLUSTER SET-CONFIG-EPOCH", number + 1)
            for other in range(number):
                node.execute_command("CLUSTER MEET", "127.0.0.1", self._port + other, self._port + other + 3)
        _until(self._is_whole)

    def _start(self, number):
        folder, port = self._folder / str(number), self._port + number
        folder.mkdir(exist_ok=True)
        options = f"{_OPTIONS} --port {port} --cluster-port {port + 3}"
        self._processes[number] = subprocess.Popen(["redis-server", *options.split()], cwd=folder)
        _until(self.nodes[number].ping)

    def _is_whole(self):
        states = [node.execute_command("CLUSTER INFO") for node in self.nodes]
        return all(
            (state["cluster_state"], int(state["cluster_slots_ok"])) == ("ok", 16384) for state in states
        )


def _until(condition):
    give_up = time.monotonic() + 60
    while time.monotonic() < give_up:
        with suppress(redis.ConnectionError):
            if condition():
                return
        time.sleep(0.05)
    raise TimeoutError("The Redis Cluster did not come up.")
