"""Trains the failure classifier on the trials that the readers' training left in the output folder."""

import gzip
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from services.reader_failure_classifier.classifier import (
    OVERLAP_HEAD,
    Classifier,
    head_name,
    heads_file,
    networks_file,
)
from services.reader_failure_classifier.features import Features, language_of_reading, overlap_features
from services.reader_failure_classifier.heads import Head, fit_head
from services.reader_failure_classifier.training.networks import train_networks
from services.reader_failure_classifier.word_vectors import WordVectors
from shared.errors import NotFound
from shared.models.tensors import load_tensors, save_tensors
from shared.readings import FAILURE_F1, Attempt, Trial, trials_file
from shared.settings import Settings
from shared.text.forms import LANGUAGES
from shared.text.overlap import answer_f1, share_found, terms

# People word a tale's answers freely, so a right answer shares fewer words with theirs.
_FREE_FORM_F1 = 0.3
_SENTENCE_SHARE = 0.6
# Like a learner's, its questions were written without the passage in sight, and it is the only such set.
_COPIES = {"triviaqa": 3}

log = logging.getLogger(__name__)


def train(data: Path, output: Path, settings: Settings) -> None:
    """Train the failure classifier on the readers' recorded answers."""
    for language in LANGUAGES:
        fast, *second = (read_trials(output, f"{kind}-{language}") for kind in ("fast", "careful", "memory"))
        vectors = WordVectors(language, settings)
        path = output / networks_file(language).name
        questions = [vectors.of(trial.question) for trial in fast]
        passages = [vectors.of(trial.reading.excerpt) for trial in fast]
        save_tensors(train_networks(questions, passages, list(map(has_failed, fast))), path)
        heads = fit_heads(Classifier(vectors, load_tensors(path), {}), fast, second)
        (output / heads_file(language).name).write_bytes(
            msgspec.json.format(msgspec.json.encode(heads)) + b"\n"
        )


def read_trials(folder: Path, model: str, split: str = "train") -> list[Trial]:
    path = folder / trials_file(model, split)
    if not path.exists():
        raise NotFound(f"{path} does not exist. Run `nextq train reader-trials` with the same output first.")
    return msgspec.json.Decoder(Trial).decode_lines(gzip.decompress(path.read_bytes()))


def has_failed(trial: Trial) -> bool:
    reading = trial.reading
    if reading.model.startswith("memory"):
        # Its answer is a whole sentence, which need only hold the right one.
        held = terms(reading.answer)
        return not any(share_found(terms(answer), held) >= _SENTENCE_SHARE for answer in trial.answers)
    bar = _FREE_FORM_F1 if trial.source == "fairytaleqa" else FAILURE_F1
    return answer_f1(reading.answer, trial.answers, language_of_reading(reading)) < bar


def fit_heads(
    classifier: Classifier, fast: Sequence[Trial], second: Sequence[Sequence[Trial]]
) -> dict[str, Head]:
    examples: dict[str, list[tuple[Features, bool]]] = defaultdict(list)
    examples[OVERLAP_HEAD] = [(overlap_features(t.question, t.reading.excerpt), has_failed(t)) for t in fast]
    for attempt, trial in attempts(fast, second):
        if attempt.reading.answer:
            copies = _COPIES.get(trial.source, 1)
            examples[head_name(attempt)] += copies * [(classifier.features(attempt), has_failed(trial))]
    heads = {}
    for name, pairs in examples.items():
        log.info("%s: %d failures in %d", name, sum(failed for _, failed in pairs), len(pairs))
        heads[name] = fit_head([features for features, _ in pairs], [failed for _, failed in pairs])
    return heads


def attempts(fast: Sequence[Trial], second: Sequence[Sequence[Trial]]) -> Iterator[tuple[Attempt, Trial]]:
    """Every reading alone, and beside the other reader's reading of the same question."""
    first = {trial.example: trial for trial in fast}
    yield from ((Attempt(trial.question, trial.reading), trial) for trial in fast)
    for trial in (trial for trials in second for trial in trials):
        other = first[trial.example]
        yield Attempt(trial.question, trial.reading), trial
        yield Attempt(trial.question, trial.reading, other.reading), trial
        yield Attempt(trial.question, other.reading, trial.reading), other
