"""What the image runs: `nextq prepare` and the health check."""

import ast
import subprocess
import sys

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from services.cli import prepare
from services.similarity_scorer.levels import ABCNN
from shared.models.recipes import built
from shared.settings import Service, Settings
from tests.deploy.programs import ROOT


@pytest.mark.parametrize("service", Service)
def test_prepare_finds_recipes_in_each_module_that_makes_them(service):
    """A recipe that it missed would need a download, which a container cannot make."""
    found = set(prepare.recipes_of(service))

    for source in (ROOT / "services" / service.name.lower()).rglob("*.py"):
        if "training" not in source.parts and makes_recipes(source):
            module = sys.modules[".".join(source.relative_to(ROOT).with_suffix("").parts)]
            own = set(prepare._recipes_in(list(vars(module).values())))
            assert own and own <= found, source


def makes_recipes(source):
    calls = (node for node in ast.walk(ast.parse(source.read_text())) if isinstance(node, ast.Call))
    return any(ast.unparse(call.func) == "Recipe" for call in calls)


def test_a_prepared_folder_serves_as_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(prepare, "recipes_of", lambda _: [ABCNN])
    original = built(ABCNN, Settings.load())

    for _ in range(2):
        result = CliRunner().invoke(prepare.prepare, ["similarity-scorer", "--into", str(tmp_path)])
        assert result.exit_code == 0

    [copy] = (tmp_path / "models").iterdir()
    assert built(ABCNN, replace(Settings.load(), cache_dir=str(tmp_path))) == copy
    assert {f.name: f.read_bytes() for f in copy.iterdir()} == {
        f.name: f.read_bytes() for f in original.iterdir()
    }


def test_the_health_check_tells_a_live_service_from_a_missing_one(suite, fresh_settings):
    def check(service, settings):
        command = [sys.executable, ROOT / "deploy/health.py", service]
        return subprocess.run(command, env=settings.environment(), capture_output=True).returncode

    for service in (Service.ORCHESTRATOR, Service.WEB):
        assert (check(service, suite.settings), check(service, fresh_settings())) == (0, 1)
