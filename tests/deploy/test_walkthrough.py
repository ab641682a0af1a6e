"""The grpcurl walk-through, run as the docs write it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/clients.md"


@pytest.mark.skipif(not (shutil.which("grpcurl") and shutil.which("jq")), reason="needs grpcurl and jq")
def test_the_walkthrough_prints_what_the_page_shows(suite):
    lines = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(), re.DOTALL)).splitlines()
    commands = [line[2:] for line in lines if line.startswith(("$ ", "> "))]
    shown = [line for line in lines if not line.startswith(("$ ", "> "))]
    assert len(commands) > 10

    result = subprocess.run(
        ["bash", "-eu", "-c", "\n".join(commands)],
        env={**os.environ, "NEXTQ_URL": suite.address, "NEXTQ_KEY": suite.key},
        capture_output=True,
        text=True,
    )

    assert (result.stdout.splitlines(), result.stderr) == (shown, "")
