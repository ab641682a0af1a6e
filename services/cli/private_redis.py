"""A Redis of the suite's own: no network port, and every write synced to disk before it is acknowledged."""

import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from shared.errors import Unavailable

_OPTIONS = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
    "logfile": "redis.log",
}


class PrivateRedis:
    """The caller must hold the data folder's lock."""

    def __init__(self, folder: Path) -> None:
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        if not program:
            raise Unavailable(
                "Neither redis-server nor valkey-server is on PATH. "
                "Install one (`make redis` does), or set NEXTQ_REDIS_URL."
            )
        self._program, self._folder, self._link = program, folder, folder / "socket"
        folder.mkdir(mode=0o700, exist_ok=True)
        self._stop_orphan()
        # A socket's path may have only about 100 bytes, which a data folder's can pass.
        self._socket = Path(tempfile.mkdtemp(prefix="nextq-"), "redis.sock")
        self._link.symlink_to(self._socket)
        self.url = f"unix://{self._socket}"

    def start(self) -> subprocess.Popen[bytes]:
        options = {**_OPTIONS, "unixsocket": str(self._socket)}
        command = [self._program, *(part for name, value in options.items() for part in (f"--{name}", value))]
        process = subprocess.Popen(command, cwd=self._folder, stdin=subprocess.DEVNULL, process_group=0)
        while process.poll() is None:
            with suppress(redis.ConnectionError), _client(self._socket) as client:
                client.ping()
                return process
            time.sleep(0.02)
        raise Unavailable(f"Redis did not start. {self._folder / 'redis.log'} says why.")

    def remove_socket(self) -> None:
        if self._link.is_symlink():
            socket = self._link.readlink()
            socket.unlink(missing_ok=True)
            with suppress(OSError):
                socket.parent.rmdir()
            self._link.unlink()

    def _stop_orphan(self) -> None:
        """A Redis outlives a suite that was killed, and two must never write one folder."""
        if self._link.exists():
            with suppress(redis.ConnectionError), _client(self._link.readlink()) as client:
                client.shutdown()
        self.remove_socket()


def _client(socket: Path) -> redis.Redis:
    return redis.Redis(unix_socket_path=str(socket), retry=Retry(NoBackoff(), 0))
