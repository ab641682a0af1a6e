"""`nextq demo`."""

import signal
import sys
import tempfile
from pathlib import Path

import click
from msgspec.structs import replace

from nextq import Client, Quiz
from nextq.v1.bank_pb2 import ImportOptions
from services.cli.banks import send_bank
from services.cli.output import status_console
from services.cli.quiz import converse
from services.cli.suite import QUIZ_SERVICES, Suite, on_free_ports
from shared.settings import Settings
from shared.text.forms import LANGUAGES

SAMPLES = Path(__file__).parent / "samples"


@click.command()
@click.option("--language", type=click.Choice(LANGUAGES), default="en", show_default=True)
def demo(language: str) -> None:
    """Take a sample quiz on a throwaway suite."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    status_console.print("Starting nextq. The first run downloads and prepares its models.", style="dim")
    with tempfile.TemporaryDirectory(prefix="nextq-demo-") as folder:
        settings = replace(on_free_ports(Settings.load()), data_dir=folder, redis_url="", log_level="warning")
        with Suite(settings, QUIZ_SERVICES) as suite, Client(suite.address, suite.key) as client:
            sample = SAMPLES / f"computing-{language}.csv"
            send_bank(client, "demo", sample.name, sample.read_bytes(), ImportOptions())
            converse(Quiz(client, "demo", "you"))
