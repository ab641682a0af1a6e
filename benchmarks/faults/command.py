"""`python -m benchmarks faults`."""

import logging
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import click
import msgspec
from google.protobuf.json_format import MessageToDict
from msgspec.structs import replace

from benchmarks.faults.checker import violations
from benchmarks.faults.deployment import Deployment
from benchmarks.faults.history import UNDECIDED
from benchmarks.faults.run import Plan, Record, run, turns
from nextq.v1.ask_pb2 import AskRequest
from services.cli.suite import QUIZ_SERVICES, on_free_ports
from shared.settings import Service, Settings


@click.command()
@click.option("--turns", type=click.IntRange(1), default=5000, show_default=True)
@click.option("--faults", type=click.IntRange(0), default=50, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--quiz-only", is_flag=True, help="Run only the three services that a quiz needs.")
def faults(quiz_only: bool, turns: int, faults: int, seed: int) -> None:
    """Take quizzes while faults fire, and check the history. Exits with 1 if a promise was broken."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folder = tempfile.mkdtemp(prefix="nextq-faults-")
    click.echo(
        f"The services' log and Redis's data are in {folder}, which is kept if the run fails.", err=True
    )
    settings = replace(on_free_ports(Settings.load()), data_dir=folder, redis_cluster=False)
    with Deployment(settings, QUIZ_SERVICES if quiz_only else tuple(Service)) as deployment:
        record = run(deployment, Plan(turns=turns, faults=faults, seed=seed))
    found = violations(record.calls, record.logs)
    click.echo("\n".join([*_by_fault(record), "", *_totals(record), f"{len(found)} violations", *found]))
    if found:
        Path(folder, "record.json").write_bytes(msgspec.json.encode(record, enc_hook=MessageToDict))
        raise SystemExit(1)
    shutil.rmtree(folder)


def _totals(record: Record) -> list[str]:
    statuses = Counter(call.status for call in record.calls)
    events = Counter(entry.WhichOneof("event") for log in record.logs.values() for entry in log)
    return [
        f"{turns(record.calls)} turns, {len(record.firings)} faults, {record.lost_replies} lost replies",
        "calls: " + ", ".join(f"{count} {status}" for status, count in statuses.most_common()),
        "logged: " + ", ".join(f"{count} {event}" for event, count in events.most_common()),
    ]


def _by_fault(record: Record) -> list[str]:
    """What quizzes felt. A learner's own questions are left out: on a small machine they are slow with no fault."""
    quiz_calls = [call for call in record.calls if not isinstance(call.request, AskRequest)]
    lines = [f"{'fault':32} {'times':>5} {'calls':>6} {'failed':>6} {'slowest, s':>10}"]
    for name in sorted({firing.name for firing in record.firings}):
        firings = [firing for firing in record.firings if firing.name == name]
        calls = [call for call in quiz_calls if any(map(call.overlaps, firings))]
        failed = sum(call.status in UNDECIDED for call in calls)
        slowest = max((call.ended - call.started for call in calls), default=0)
        lines.append(f"{name:32} {len(firings):5} {len(calls):6} {failed:6} {slowest:10.1f}")
    return lines
