"""What the commands that send a file share."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from rich.progress import Progress

from services.cli.output import status_console
from shared.errors import Invalid
from shared.limits import MAX_UPLOAD_BYTES


def file_name(name: str) -> str:
    """One from an old archive may not be UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def file_content(path: Path) -> bytes:
    with click.open_file(path, "rb") as file:
        data: bytes = file.read(MAX_UPLOAD_BYTES + 1)
    if len(data) > MAX_UPLOAD_BYTES:
        raise Invalid(
            f"The file is over {MAX_UPLOAD_BYTES >> 20} MiB. Split it, or save it without its pictures."
        )
    return data


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Yields what updates it, given `description`, `completed` and `total`."""
    with Progress(console=status_console, transient=True, disable=not status_console.is_terminal) as progress:
        yield partial(progress.update, progress.add_task(description, total=None))
