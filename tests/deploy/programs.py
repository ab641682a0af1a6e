"""Runs the programs that `make test` installs. A missing one fails its test, which is never skipped."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, variables=None, **options):
    path = f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, **(variables or {})}
    try:
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", **options)
    except FileNotFoundError:
        pytest.fail(f"{command[0]} is missing. Run `make test-tools examples`.")
