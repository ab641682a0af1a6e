"""`nextq prepare`."""

import importlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from services.cli.output import status_console
from shared.models.recipes import Recipe, built
from shared.settings import Service, Settings


@click.command()
@click.argument(
    "services", nargs=-1, type=click.Choice([str(service) for service in Service]), metavar="[SERVICE]..."
)
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also copy the models to this folder, for use as NEXTQ_CACHE_DIR where there is no network.",
)
def prepare(services: tuple[str, ...], into: Path | None) -> None:
    """Download and build models now, rather than on first use."""
    settings = Settings.load()
    recipes = [recipe for service in services or Service for recipe in recipes_of(Service(service))]
    for number, recipe in enumerate(recipes, 1):
        status_console.print(f"[{number}/{len(recipes)}] {recipe.name}", style="dim")
        folder = built(recipe, settings)
        if into:
            folder = _copied(folder, into / folder.relative_to(settings.cache_dir))
        click.echo(folder)


def recipes_of(service: Service) -> list[Recipe]:
    """Every recipe in the modules that the service's server imports, so that no list can fall behind."""
    package = f"services.{service.name.lower()}."
    importlib.import_module(f"{package}server")
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(package)]
    constants = [value for module in modules for name, value in vars(module).items() if name.isupper()]
    return sorted(set(_recipes_in(constants)), key=lambda recipe: recipe.name)


def _recipes_in(value: object) -> Iterator[Recipe]:
    if isinstance(value, Recipe):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _recipes_in(part)


def _copied(folder: Path, target: Path) -> Path:
    """A model's folder counts as finished once it exists, so it appears whole or not at all."""
    if not target.exists():
        Path(shutil.copytree(folder, f"{target}.draft", dirs_exist_ok=True)).rename(target)
    return target
