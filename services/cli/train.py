"""`nextq train`."""

import logging
import pkgutil
from pathlib import Path

import click
from msgspec.structs import replace

from services.cli.output import status_console
from services.cli.retraining import train_course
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
    "generator-ko-without-copying": "question_generator.training.without_copying",
}


@click.command(epilog=f"Parts: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "all"]), metavar="[PART]...")
@click.option(
    "--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="See docs/data.md."
)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option("--course", "-c", "course_id", help="Retrain on what this course's teacher has taught.")
@click.option("--versions", is_flag=True, help="With --course: list its trained versions instead.")
@click.option("--roll-back", is_flag=True, help="With --course: go back to the version before instead.")
@click.option(
    "--use", type=click.IntRange(0), help="With --course: make this version live. 0 is the shipped one."
)
def train(
    parts: tuple[str, ...],
    data: Path | None,
    output: Path | None,
    course_id: str | None,
    versions: bool,
    roll_back: bool,
    use: int | None,
) -> None:
    """Rebuild shipped parts, or `all` of them, to serve with NEXTQ_WEIGHTS_DIR. Or retrain one course."""
    if course_id is not None and not (parts or data or output):
        train_course(course_id, versions=versions, roll_back=roll_back, use=use)
    elif parts and data and output and course_id is None and not (versions or roll_back) and use is None:
        _train_parts(parts, data, output)
    else:
        raise click.UsageError("Give either PART... with --data and --output, or --course.")


def _train_parts(parts: tuple[str, ...], data: Path, output: Path) -> None:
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
