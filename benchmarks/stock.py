"""The turn that a developer would assemble in an afternoon, and the same turn in ONNX Runtime int8."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from shared.models.export import export, load_base
from shared.models.model import GRAPH_FILE
from shared.models.recipes import Recipe, base_folder, built
from shared.settings import Settings

Turn = Callable[[str, Sequence[str]], None]
"""Takes an answer, and the references of the asked question and the ten nearest."""

_ENCODER = Recipe("stock-encoder", "sentence-transformers/all-mpnet-base-v2", "shared.models.pooling:build")
_ENTAILMENT = Recipe(
    "stock-entailment", "cross-encoder/nli-deberta-v3-xsmall", "benchmarks.stock:build_entailment"
)


def stock_turn(bank_size: int, settings: Settings) -> Turn:
    encoder = SentenceTransformer(_ENCODER.base, device="cpu")
    entailment = CrossEncoder(_ENTAILMENT.base, device="cpu")
    bank = _vectors(bank_size)

    def turn(answer: str, references: Sequence[str]) -> None:
        np.argpartition(-(bank @ encoder.encode(answer, show_progress_bar=False)), 10)
        entailment.predict([(answer, reference) for reference in references], show_progress_bar=False)

    return turn


def tuned_turn(bank_size: int, settings: Settings) -> Turn:
    encode, entail, bank = _runner(_ENCODER, settings), _runner(_ENTAILMENT, settings), _vectors(bank_size)

    def turn(answer: str, references: Sequence[str]) -> None:
        np.argpartition(-(bank @ encode([answer], None)[0]), 10)
        entail([answer] * len(references), list(references))

    return turn


def _vectors(bank_size: int) -> np.ndarray:
    """Searching takes as long whatever the vectors hold, and embedding the bank with mpnet takes a quarter hour."""
    return np.random.default_rng(0).standard_normal((bank_size, 768), np.float32)


def _runner(recipe: Recipe, settings: Settings) -> Callable[[list[str], list[str] | None], np.ndarray]:
    tokenizer = AutoTokenizer.from_pretrained(base_folder(recipe.base, settings))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Two sessions that spin while idle would slow each other.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(built(recipe, settings) / GRAPH_FILE, options)

    def run(texts: list[str], pairs: list[str] | None) -> np.ndarray:
        inputs = tokenizer(
            texts, pairs, padding=True, truncation=True, return_token_type_ids=False, return_tensors="np"
        )
        return np.asarray(session.run(None, dict(inputs))[0])

    return run


class _Logits(torch.nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        self.model = load_base(AutoModelForSequenceClassification, base, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> object:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def build_entailment(base: Path, _weights: Path | None, output: Path) -> None:
    export(_Logits(base), base, output)
