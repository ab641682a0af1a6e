"""Starts a throwaway suite, runs one benchmark on it, and prints the figures."""

import json
import pkgutil
import signal
import sys
import tempfile
from pathlib import Path

import click
from msgspec.structs import replace

from benchmarks.faults.command import faults
from benchmarks.overload import overload
from services.cli.suite import Suite, on_free_ports
from shared.errors import NextqError
from shared.settings import Settings

# The modules whose `measure(suite, data, split, limit)` make up each benchmark.
BENCHMARKS = {
    "similar": ["similar"],
    "levels": ["levels"],
    "skip": ["skip"],
    "grade": ["grade"],
    "quiz": ["quiz"],
    "passages": ["passages"],
    "read": ["read"],
    "failure": ["failure"],
    "generate": ["generate"],
    "story-memory": ["story_memory"],
    "askback": ["askback"],
    "same-question": ["same_question"],
    "perplexity": ["perplexity"],
    "speed": ["turn_speed", "read_speed", "generate_speed"],
    "scale": ["scale"],
    "features": ["features"],
    "footprint": ["footprint"],
    "busy-turn": ["busy_turn"],
    "backup": ["backup"],
    "turn-speed": ["turn_speed"],
    "read-speed": ["read_speed"],
    "generate-speed": ["generate_speed"],
}


@click.group()
def main() -> None:
    """docs/data.md says where each one's method and figures are."""
    # Leaving by an exception stops the suite's Redis too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _command(name: str) -> click.Command:
    @click.command(name)
    @click.option(
        "--data",
        required=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="See docs/data.md.",
    )
    @click.option("--split", default="dev", show_default=True)
    @click.option(
        "--limit", type=click.IntRange(1), help="Measure on a sample of this many rows of each set."
    )
    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of a table.")
    def command(data: Path, split: str, limit: int | None, as_json: bool) -> None:
        figures = {key: round(float(value), 4) for key, value in _measured(name, data, split, limit).items()}
        table = "\n".join(f"{key:40} {value:g}" for key, value in figures.items())
        click.echo(json.dumps(figures) if as_json else table)

    return command


def _measured(name: str, data: Path, split: str, limit: int | None) -> dict[str, float]:
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="nextq-benchmark-") as folder:
        settings = replace(on_free_ports(Settings.load()), data_dir=folder, redis_url="", log_level="warning")
        with Suite(settings) as suite:
            for module in BENCHMARKS[name]:
                figures |= pkgutil.resolve_name(f"benchmarks.{module}:measure")(suite, data, split, limit)
    return figures


for command in (*map(_command, BENCHMARKS), faults, overload):
    main.add_command(command)
try:
    main()
except NextqError as error:
    sys.exit(f"Error: {error}")
