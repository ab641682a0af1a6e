"""Trains the verifiers. For English, a larger model learns the labelled pairs and labels many more."""

import logging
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
from shared.training.loop import DEVICE, autocast, fit, length_batches, padded
from shared.training.lora import add_adapter, save_adapter

_ENGLISH_TEACHER = "cross-encoder/nli-deberta-v3-base"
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


def train(data: Path, output: Path, settings: Settings) -> None:
    torch.manual_seed(0)
    _train_english(Pairs(data, "en"), output, settings)
    # A multilingual model carries much of what English teaches over to Korean.
    korean = Pairs(data, "ko")
    verifier = Trainee(RECIPES["ko"].base, settings)
    examples = _epochs(korean.labelled, 4) + Pairs(data, "en", seed=1).labelled()
    verifier.learn(examples, None, 64, 9e-4, output / "verifier-ko.safetensors")
    verifier.report("ko", korean.held_out())


def _train_english(pairs: Pairs, output: Path, settings: Settings) -> None:
    teacher = Trainee(_ENGLISH_TEACHER, settings)
    teacher.learn(_epochs(pairs.labelled, 3), None, 64, 5e-4, output / "teacher-en.safetensors")
    teacher.report("teacher", pairs.held_out())
    examples = _epochs(pairs.labelled, 4) + _epochs(pairs.unlabelled, 2)
    student = Trainee(RECIPES["en"].base, settings)
    student.learn(examples, teacher.logits(examples), 128, 1.2e-3, output / "verifier-en.safetensors")
    student.report("en", pairs.held_out())


def _epochs(draw: Callable[[], list[Example]], count: int) -> list[Example]:
    return [example for _ in range(count) for example in draw()]
