"""A recipe says how a servable model is made from a base model and our trained weights."""

import hashlib
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
from cachetools import TTLCache
from filelock import FileLock

from shared.errors import Unavailable
from shared.settings import Settings

_FORMAT = 2
"""Raise it when the code in this package builds differently, so that every cached build is made again."""

_failures: TTLCache[Path, str] = TTLCache(100, 10)
"""Why recent builds failed. Callers retry at once, and each try would start another builder."""

log = logging.getLogger(__name__)


class Recipe(msgspec.Struct, frozen=True):
    name: str
    base: str
    """The base model's name on Hugging Face. Empty for a model that is all ours."""
    builder: str
    """`module:function` that takes the base's folder, the weights file or None, and an output folder."""
    weights: Path | None = None
    version: int = 1
    """Raise it when the builder's output changes, so that cached builds are made again."""


def base_folder(base: str, settings: Settings) -> Path:
    """The base model's files, from the user's folder or else from Hugging Face."""
    if settings.model_dir and (local := Path(settings.model_dir, base)).is_dir():
        return local
    from huggingface_hub import snapshot_download

    files = ["*.json", "*.txt", "*.model", "model.safetensors"]
    return Path(snapshot_download(base, allow_patterns=files, ignore_patterns=["*/*"]))


def built(recipe: Recipe, settings: Settings) -> Path:
    """The folder of the servable model, built now if need be. Its name changes whenever the model does."""
    weights = settings.weights(recipe.weights) if recipe.weights else None
    digest = hashlib.sha256(f"{_FORMAT} {recipe.base} {recipe.builder} {recipe.version}".encode())
    digest.update(weights.read_bytes() if weights else b"")
    folder = Path(settings.cache_dir, "models", f"{recipe.name}-{digest.hexdigest()[:12]}")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _build(recipe, weights, folder, settings)
    return folder


def _build(recipe: Recipe, weights: Path | None, folder: Path, settings: Settings) -> None:
    if failure := _failures.get(folder):
        raise Unavailable(failure)
    log.info("building model", extra={"fields": {"model": recipe.name, "base": recipe.base}})
    draft = Path(f"{folder}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    # A child process, so that torch and its gigabyte never enter a server.
    command = [sys.executable, "-P", "-m", "shared.models.build", recipe.builder, recipe.base]
    command += [str(weights or ""), str(draft)]
    result = subprocess.run(command, env=settings.environment(), stdout=subprocess.PIPE, text=True)
    if result.returncode:
        shutil.rmtree(draft)
        reason = (
            result.stdout.strip().rpartition("\n")[2]
            or f"Its builder stopped with status {result.returncode}."
        )
        _failures[folder] = failure = f"The model {recipe.name} is not available. {reason}"
        raise Unavailable(failure)
    draft.rename(folder)
