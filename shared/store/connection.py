"""The connection to Redis, and the version of what is stored there."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import redis.asyncio
from redis import exceptions
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.commands.core import AsyncScript

from shared.errors import Invalid, Overloaded, Unavailable, WrongState
from shared.settings import Settings

FORMAT = 1
FORMAT_KEY = "nq:format"

_TIMEOUT_SECONDS = 10


class Store:
    """Redis, with its failures put in plain words. Nothing is sent twice: callers retry, by request id."""

    def __init__(self, settings: Settings) -> None:
        if not settings.redis_url:
            raise Invalid("A service that runs alone needs NEXTQ_REDIS_URL.")
        options: dict[str, Any] = {
            "retry": Retry(NoBackoff(), 0),
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": 2,
            "max_connections": 8 * settings.max_calls,
            "protocol": 2,
        }
        client: Any = redis.asyncio.RedisCluster if settings.redis_cluster else redis.asyncio.Redis
        try:
            self._redis = client.from_url(settings.redis_url, **options)
        except (ValueError, exceptions.RedisClusterException):
            raise Invalid("NEXTQ_REDIS_URL must start with redis://, rediss:// or unix://.") from None
        self._scripts: dict[str, AsyncScript] = {}
        self._format_checked = False

    async def call(self, command: str, *arguments: Any, **options: Any) -> Any:
        """Run a redis-py command by name, such as `call("hget", key, field)`."""
        with _plain_failures():
            await self._check_format()
            return await getattr(self._redis, command)(*arguments, **options)

    async def run(self, script: str, keys: Sequence[str], arguments: Sequence[Any] = ()) -> Any:
        """Run a Lua script atomically. Its keys must share a hash tag."""
        if script not in self._scripts:
            self._scripts[script] = self._redis.register_script(script)
        with _plain_failures():
            await self._check_format()
            return await self._scripts[script](keys, arguments)

    async def close(self) -> None:
        await self._redis.aclose()

    async def _check_format(self) -> None:
        if self._format_checked:
            return
        stored = await self._redis.get(FORMAT_KEY) or await self._redis.set(
            FORMAT_KEY, FORMAT, nx=True, get=True
        )
        if stored is not None and int(stored) > FORMAT:
            raise WrongState(
                f"The stored data has format {int(stored)}, and this nextq reads up to {FORMAT}. "
                "Upgrade nextq. Nothing was changed."
            )
        self._format_checked = True


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except exceptions.OutOfMemoryError:
        raise Overloaded(
            "Redis is out of memory, so nothing was saved. Give it more, then try again."
        ) from None
    except exceptions.AuthenticationError:
        raise Unavailable("Redis refused the password in NEXTQ_REDIS_URL.") from None
    except (
        exceptions.ConnectionError,
        exceptions.TimeoutError,
        exceptions.ReadOnlyError,
        exceptions.ClusterError,
        exceptions.RedisClusterException,
    ):
        raise Unavailable("Redis is not reachable. Try again shortly.") from None
    except exceptions.ResponseError as error:
        if str(error).startswith(("MISCONF", "BUSY")):
            raise Unavailable("Redis is busy or cannot write to its disk. Try again shortly.") from None
        raise


def check_store(settings: Settings) -> None:
    """Fail now, in plain words, if Redis cannot be reached or holds a newer format."""

    async def check() -> None:
        store = Store(settings)
        try:
            await store.call("ping")
        except exceptions.ResponseError as error:
            raise Unavailable(
                f"nextq needs Redis 7.0 or later, or Valkey, with full access. This one said: {error}"
            ) from None
        finally:
            await store.close()

    # On a thread of its own, since the caller may already run an event loop.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, check()).result()
