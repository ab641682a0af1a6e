"""The grpcurl walk-through, run as the docs write it."""

import re

from tests.deploy.programs import ROOT, run

PAGE = ROOT / "docs/clients.md"


def test_the_walkthrough_prints_what_the_page_shows(suite):
    lines = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(), re.DOTALL)).splitlines()
    commands = [line[2:] for line in lines if line.startswith(("$ ", "> "))]
    shown = [line for line in lines if not line.startswith(("$ ", "> "))]
    assert len(commands) > 10

    variables = {"NEXTQ_URL": suite.address, "NEXTQ_KEY": suite.key}
    result = run("bash", "-eu", "-c", "\n".join(commands), variables=variables)

    assert (result.stdout.splitlines(), result.stderr) == (shown, "")
