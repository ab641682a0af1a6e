"""The Korean writer without its copy mechanism, to measure what that is worth."""

from pathlib import Path

from services.question_generator.training import korean
from shared.settings import Settings


def train(data: Path, output: Path, settings: Settings) -> None:
    """Writes to a folder of its own, so that it never replaces the writer that copies."""
    korean.train(data, output / "without-copying", settings, copies=False)
