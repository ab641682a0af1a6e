"""`nextq train`."""

import logging
import pkgutil
from pathlib import Path

import click
from msgspec.structs import replace

from services.cli.output import status_console
from shared.errors import Unavailable
from shared.settings import Settings

# In an order in which each part finds those that it builds on.
PARTS = {
    "encoders": "retriever.training",
    "word-vectors": "similarity_scorer.training.word_vectors",
    "paraphrases": "similarity_scorer.training.paraphrase_table",
    "sentence-model": "similarity_scorer.training.sentence_model",
    "verifiers": "similarity_scorer.training.verifier",
    "calibration": "similarity_scorer.training.calibrating",
    "korean-readers": "reader.training.spans",
    "english-reader": "reader.training.writer",
    "story-memory": "reader.training.memory",
    "reader-trials": "reader.training.trials",
    "failure-classifier": "reader_failure_classifier.training.classifier",
    "generator-en": "question_generator.training.english",
    "generator-ko": "question_generator.training.korean",
}


@click.command(epilog=f"Parts: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, required=True, type=click.Choice([*PARTS, "all"]), metavar="PART...")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="See docs/data.md.",
)
@click.option(
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
def train(parts: tuple[str, ...], data: Path, output: Path) -> None:
    """Rebuild trained parts, or `all` of them. Serve the result with NEXTQ_WEIGHTS_DIR."""
    logging.basicConfig(format="  %(message)s")
    for package in ("services", "shared"):
        logging.getLogger(package).setLevel(logging.INFO)
    output.mkdir(parents=True, exist_ok=True)
    settings = replace(Settings.load(), weights_dir=str(output))
    for part in (name for name in PARTS if name in parts or "all" in parts):
        status_console.print(f"Training {part}")
        try:
            run = pkgutil.resolve_name(f"services.{PARTS[part]}:train")
        except ModuleNotFoundError as error:
            raise Unavailable(f"Training needs {error.name}. Install nextq with its `train` extra.") from None
        run(data, output, settings)
