"""`nextq serve`."""

import asyncio
import os
import pkgutil
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
import msgspec
import uvloop

from services.cli.output import status_console
from services.cli.suite import Suite
from shared.errors import Unavailable
from shared.keys import TEACHER_KEY_FILE
from shared.logs import log_as_json
from shared.settings import Service, Settings, variable


def _setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    for field in reversed(msgspec.structs.fields(Settings)):
        kind, meta = field.type.__origin__, field.type.__metadata__[0]
        default = f"; default: {field.default}" if field.default not in ("", False) else ""
        command = click.option(
            f"--{field.name.replace('_', '-')}",
            is_flag=kind is bool,
            default=None,
            metavar="NUMBER" if kind is int else None,
            help=f"{meta.description} [{variable(field.name)}{default}]",
        )(command)
    return command


@click.command()
@click.argument(
    "service", type=click.Choice([str(service) for service in Service]), required=False, metavar="[SERVICE]"
)
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
@_setting_flags
def serve(service: str | None, until_stdin_closes: bool, **flags: Any) -> None:
    """Run the whole suite, or one service of it."""
    settings = Settings.load(flags)
    log_as_json(service or "suite", settings.log_level)
    if service is None:
        _run_suite(settings)
        return
    if until_stdin_closes:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    # Models have threads of their own. A pool in the maths library would only fight them for the cores.
    os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    # gRPC's own notes are not JSON.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    run = pkgutil.resolve_name(f"services.{Service(service).name.lower()}.server:run")
    asyncio.Runner(loop_factory=uvloop.new_event_loop).run(run(settings))
    # Calls have finished. A thread that is still building a model must not hold up the stop.
    if os.getpgrp() == os.getpid() and until_stdin_closes:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(0, signal.SIGTERM)
    os._exit(0)


def _run_suite(settings: Settings) -> None:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    with Suite(settings) as suite:
        key = "the one given" if settings.teacher_key else f"in {settings.data_dir}/{TEACHER_KEY_FILE}"
        status_console.print(
            f"nextq is ready: pages at {suite.web_url}, gRPC at {suite.public_address}. The teacher key is {key}.",
            soft_wrap=True,
        )
        while not stop.wait(1):
            with suppress(Unavailable):
                suite.revive()


def _stop_with_parent() -> None:
    """The suite holds the other end of standard input, so it closes however the suite ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
