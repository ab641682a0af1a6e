"""The readers' models: which base each has, and how much it reads at once."""

from pathlib import Path
from typing import NamedTuple

from shared.models.recipes import Recipe

WEIGHTS = Path(__file__).parent / "weights"
_SPAN_BUILDER = "services.reader.builders:build_span_model"


class ReaderModel(NamedTuple):
    name: str
    recipe: Recipe
    budget: int
    """Bytes of text in one run of the model."""


def _model(name: str, base: str, builder: str, budget: int, *, tuned: bool = True) -> ReaderModel:
    weights = WEIGHTS / f"reader-{name}.safetensors" if tuned else None
    return ReaderModel(name, Recipe(f"reader-{name}", base, builder, weights), budget)


FAST_EN = _model("fast-en", "deepset/tinyroberta-squad2", _SPAN_BUILDER, 1000, tuned=False)
CAREFUL_EN = _model("careful-en", "google/flan-t5-base", "shared.models.seq2seq:build", 1900)
FAST_KO = _model("fast-ko", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", _SPAN_BUILDER, 500)
CAREFUL_KO = _model("careful-ko", "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", _SPAN_BUILDER, 1600)

MODELS = {model.name: model for model in (FAST_EN, CAREFUL_EN, FAST_KO, CAREFUL_KO)}
