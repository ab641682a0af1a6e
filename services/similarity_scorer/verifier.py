"""The verifier: a cross-encoder that reads a question, a reference and a text, and weighs the four verdicts."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from services.similarity_scorer.verifier_inputs import VerifierInputs
from shared.models.model import Model
from shared.models.recipes import Recipe, built
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.forms import Language

_WEIGHTS = Path(__file__).parent / "weights"
_BUILDER = "services.similarity_scorer.cross_encoder:build"

RECIPES: dict[Language, Recipe] = {
    "en": Recipe(
        "verifier-en", "cross-encoder/nli-deberta-v3-xsmall", _BUILDER, _WEIGHTS / "verifier-en.safetensors"
    ),
    # Four times the size: a small multilingual model could not tell a false Korean claim from a true one.
    "ko": Recipe(
        "verifier-ko",
        "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
        _BUILDER,
        _WEIGHTS / "verifier-ko.safetensors",
    ),
}


class Reading(msgspec.Struct, frozen=True):
    window: str
    logits: Floats
    """One row for each reference, and one column for each `Verdict`."""


class Verifier:
    def __init__(self, language: Language, settings: Settings) -> None:
        self._model = Model(built(RECIPES[language], settings), settings.threads)
        self._inputs = VerifierInputs(self._model.tokenizer)

    async def read(
        self, question: str, references: Sequence[str], text: str, *, background: bool = False
    ) -> list[Reading]:
        """One reading for each window of the text, in order."""
        pieces = self._inputs.windows(text)
        sequences = [
            self._inputs.sequence(question, reference, piece) for piece in pieces for reference in references
        ]
        logits = np.stack(await self._model.run(sequences, background=background))
        return list(map(Reading, pieces, logits.reshape(len(pieces), len(references), -1)))
