"""Reads a file in a process of its own, so that no file can stall a service, fill its memory or crash it."""

import asyncio
import os
import resource
import sys
import traceback
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE

import msgspec

from shared.documents.formats import checked_name, format_of
from shared.documents.passages import Document
from shared.errors import Invalid

MAX_MEMORY_BYTES = 2 << 30
MAX_CPU_SECONDS = 300

_REPORT_PAGES = 10
_turns = asyncio.Semaphore(2)


class _Update(msgspec.Struct, omit_defaults=True):
    progress: tuple[int, int] | None = None
    document: Document | None = None
    refusal: str = ""
    fault: str = ""


async def read_apart(name: str, data: bytes, format: str = "") -> AsyncGenerator[tuple[int, int] | Document]:
    """Pages read and pages in all, from time to time, and last the document. Closing it stops the work."""
    format = format_of(checked_name(name), format, data)
    async with _turns, _process(format) as (requests, replies):
        requests.write(msgspec.msgpack.encode((name, data)))
        requests.close()
        while (line := await replies.readline()).endswith(b"\n"):
            yield (update := _understood(line))
            if isinstance(update, Document):
                return
    raise Invalid(
        f"The file could not be read within {MAX_MEMORY_BYTES >> 20:,} MiB of memory and {MAX_CPU_SECONDS} "
        "seconds. It may be damaged. Export it again, or split it."
    )


@asynccontextmanager
async def _process(format: str) -> AsyncIterator[tuple[asyncio.StreamWriter, asyncio.StreamReader]]:
    command = (sys.executable, "-P", "-m", __name__, format, str(MAX_MEMORY_BYTES), str(MAX_CPU_SECONDS))
    # The process needs none of the suite's keys, and each thread of a pool would count as memory.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NEXTQ_")}
    environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, limit=MAX_MEMORY_BYTES
    )
    assert process.stdin and process.stdout
    try:
        yield process.stdin, process.stdout
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _understood(line: bytes) -> tuple[int, int] | Document:
    update = msgspec.json.decode(line, type=_Update)
    if result := update.progress or update.document:
        return result
    raise Invalid(update.refusal) if update.refusal else RuntimeError(update.fault)


def _send(update: _Update) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(update) + b"\n")
    sys.stdout.buffer.flush()


def _report(done: int, total: int) -> None:
    if done % _REPORT_PAGES == 0 or done == total:
        _send(_Update(progress=(done, total)))


def _limit(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _main(format: str, memory_bytes: str, cpu_seconds: str) -> None:
    from shared.documents.reading import read_document

    os.nice(10)
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_CPU, int(cpu_seconds))
    if sys.platform == "linux":
        _limit(resource.RLIMIT_DATA, int(memory_bytes))
    try:
        name, data = msgspec.msgpack.decode(sys.stdin.buffer.read())
        _send(_Update(document=read_document(name, data, format, _report)))
    except Invalid as error:
        _send(_Update(refusal=str(error)))
    except (MemoryError, RecursionError):
        sys.exit(1)
    except Exception as error:
        # The message could quote the file, so only the type and the place are passed on to the log.
        _send(_Update(fault=f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"))


if __name__ == "__main__":
    _main(*sys.argv[1:])
