"""Trains a verifier: a larger model learns the labelled pairs, then labels many more for the served one."""

import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoTokenizer

from services.similarity_scorer.cross_encoder import CrossEncoder
from services.similarity_scorer.training.pairs import Example, Pairs
from services.similarity_scorer.verifier import RECIPES
from services.similarity_scorer.verifier_inputs import VerifierInputs
from shared.grades import Verdict
from shared.models.recipes import base_folder
from shared.settings import Settings
from shared.text.forms import Language
from shared.training.loop import DEVICE, autocast, fit, length_batches, padded
from shared.training.lora import add_adapter, save_adapter

TEACHERS = {"en": "cross-encoder/nli-deberta-v3-base", "ko": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"}

_TEACHER_EPOCHS = {"en": 3, "ko": 4}
_TEACHER_RATES = {"en": 5e-4, "ko": 9e-4}
# The few longer pairs would set the peak of memory.
_MAX_TOKENS = 224
_TEMPERATURE = 2.0
_RANK = 40

log = logging.getLogger(__name__)


class Trainee:
    def __init__(self, base: str, settings: Settings) -> None:
        folder = base_folder(base, settings)
        self.network = CrossEncoder(folder)
        add_adapter(self.network.model, _RANK, whole=["classifier", "LayerNorm"])
        tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._inputs = VerifierInputs(tokenizer)

    def learn(
        self,
        examples: Sequence[Example],
        teacher_logits: torch.Tensor | None,
        batch_size: int,
        learning_rate: float,
        path: Path,
    ) -> None:
        """Raise the chance of each example's allowed verdicts, and match the teacher where there is one."""
        sequences = self._sequences(examples)
        allowed = torch.tensor(
            [[not e.verdicts or v in e.verdicts for v in Verdict] for e in examples], device=DEVICE
        )

        def loss(rows: list[int]) -> torch.Tensor:
            logits = self.network(*padded([sequences[row] for row in rows])).float()
            value: torch.Tensor = -logits.log_softmax(1).masked_fill(~allowed[rows], -1e4).logsumexp(1).mean()
            if teacher_logits is None:
                return value
            soft = (teacher_logits[rows] / _TEMPERATURE).softmax(1)
            return value + _TEMPERATURE**2 * torch.nn.functional.cross_entropy(logits / _TEMPERATURE, soft)

        batches = length_batches(
            [row for row, sequence in enumerate(sequences) if len(sequence) <= _MAX_TOKENS],
            batch_size,
            lambda row: len(sequences[row]),
        )
        fit(self.network, batches, loss, learning_rate=learning_rate, checkpoint=self._saver(path))

    @torch.no_grad()
    def logits(self, examples: Sequence[Example]) -> torch.Tensor:
        sequences = self._sequences(examples)
        result = torch.empty(len(examples), len(Verdict), device=DEVICE)
        self.network.to(DEVICE).eval()
        for rows in length_batches(range(len(examples)), 256, lambda row: len(sequences[row])):
            with autocast():
                result[rows] = self.network(*padded([sequences[row] for row in rows])).float()
        return result

    def report(self, name: str, examples: Sequence[Example]) -> None:
        verdicts = [list(Verdict)[best] for best in self.logits(examples).argmax(1).tolist()]
        hits = sum(verdict in example.verdicts for verdict, example in zip(verdicts, examples, strict=True))
        log.info("%s: accuracy %.3f on %d held-out examples", name, hits / len(examples), len(examples))

    def _sequences(self, examples: Sequence[Example]) -> list[list[int]]:
        return [
            self._inputs.sequence(example.question, example.reference, example.text) for example in examples
        ]

    def _saver(self, path: Path) -> Callable[[], None]:
        return lambda: save_adapter(self.network.model, path)


def train_language(
    language: Language, data: Path, output: Path, settings: Settings
) -> tuple[Trainee, Trainee]:
    torch.manual_seed(0)
    pairs, english = Pairs(data, language), Pairs(data, "en", seed=1)

    def labelled(epochs: int) -> list[Example]:
        # The multilingual models carry much of what English teaches over to Korean.
        return [e for _ in range(epochs) for e in pairs.labelled()] + (
            english.labelled() if language == "ko" else []
        )

    teacher = Trainee(TEACHERS[language], settings)
    teacher.learn(
        labelled(_TEACHER_EPOCHS[language]),
        None,
        64,
        _TEACHER_RATES[language],
        output / f"teacher-{language}.safetensors",
    )
    teacher.report("teacher", pairs.held_out())

    examples = labelled(_TEACHER_EPOCHS[language] + 1) + [e for _ in range(2) for e in pairs.unlabelled()]
    student = Trainee(RECIPES[language].base, settings)
    student.learn(
        examples, teacher.logits(examples), 128, 1.2e-3, output / f"verifier-{language}.safetensors"
    )
    if language == "ko":
        finish(student, pairs, output / "verifier-ko.safetensors")
    student.report("verifier", pairs.held_out())
    return teacher, student


def finish(student: Trainee, pairs: Pairs, path: Path) -> None:
    """The Korean base never learned entailment, and after distilling still lets a true opening hide a false claim."""
    student.learn(pairs.mixed_up() + random.Random(0).sample(pairs.labelled(), 700), None, 16, 4e-4, path)


def train(data: Path, output: Path, settings: Settings) -> None:
    for language in RECIPES:
        train_language(language, data, output, settings)
