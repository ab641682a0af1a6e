"""The connection to Redis, and the version of what is stored there."""

import asyncio
import hashlib
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import redis.asyncio
from redis import exceptions
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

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
        client: Any = redis.asyncio.Redis
        if settings.redis_cluster:
            # While a node is down, the learners on the others carry on, if the cluster allows it.
            client, options["require_full_coverage"] = redis.asyncio.RedisCluster, False
        try:
            self._redis = client.from_url(settings.redis_url, **options)
        except (ValueError, exceptions.RedisClusterException):
            raise Invalid("NEXTQ_REDIS_URL must start with redis://, rediss:// or unix://.") from None
        self._format_checked = False

    async def call(self, command: str, *arguments: Any, **options: Any) -> Any:
        """Run a redis-py command by name, such as `call("hget", key, field)`."""
        with _plain_failures():
            await self._check_format()
            return await getattr(self._redis, command)(*arguments, **options)

    async def run(self, script: str, keys: Sequence[str], arguments: Sequence[Any] = ()) -> Any:
        """Run a Lua script atomically. Its keys must share a hash tag."""
        try:
            return await self.call("evalsha", _digest(script), len(keys), *keys, *arguments)
        except exceptions.NoScriptError:
            # Not redis-py's own Script, which loads it on every node of a cluster, and so fails if one is down.
            return await self.call("eval", script, len(keys), *keys, *arguments)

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


@cache
def _digest(script: str) -> str:
    return hashlib.sha1(script.encode(), usedforsecurity=False).hexdigest()


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except exceptions.OutOfMemoryError:
        raise Overloaded(
            "Redis is out of memory, so nothing was saved. Give it more, then try again."
        ) from None
    except (
        exceptions.ConnectionError,
        exceptions.TimeoutError,
        exceptions.ReadOnlyError,
        exceptions.ClusterError,
        exceptions.RedisClusterException,
    ) as error:
        raise Unavailable(_why_unreachable(error)) from None
    except exceptions.ResponseError as error:
        if str(error).startswith(("MISCONF", "BUSY")):
            raise Unavailable("Redis is busy or cannot write to its disk. Try again shortly.") from None
        raise


def _why_unreachable(error: BaseException | None) -> str:
    """redis-py wraps the cause once, and its cluster client twice."""
    while error:
        if isinstance(error, exceptions.AuthenticationError):
            return "Redis refused the password in NEXTQ_REDIS_URL."
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                "Redis's certificate is not trusted, or names another host. "
                "To trust your own authority, add ?ssl_ca_certs=FILE to NEXTQ_REDIS_URL."
            )
        error = error.__cause__ or error.__context__
    return "Redis is not reachable. Try again shortly."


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
