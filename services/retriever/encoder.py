"""Turns texts into unit vectors."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shared.models.model import Model
from shared.models.recipes import Recipe, built
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.forms import Language

WEIGHTS = Path(__file__).parent / "weights"
_BUILDER = "shared.models.pooling:build"

RECIPES: dict[Language, Recipe] = {
    "en": Recipe(
        "encoder-en", "sentence-transformers/all-MiniLM-L6-v2", _BUILDER, WEIGHTS / "encoder-en.safetensors"
    ),
    "ko": Recipe(
        "encoder-ko",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        _BUILDER,
        WEIGHTS / "encoder-ko.safetensors",
    ),
}

DIMENSIONS = 384
MAX_TOKENS = 128
"""A vector stands for a text's opening. Longer statements are cut into windows before they get here."""


class Encoder:
    def __init__(self, language: Language, settings: Settings) -> None:
        self._model = Model(built(RECIPES[language], settings), settings.threads)
        self._model.tokenizer.enable_truncation(MAX_TOKENS)
        self.id, self.language = self._model.id, language

    async def embed(self, texts: Sequence[str], *, background: bool = False) -> Floats:
        if not texts:
            return np.empty((0, DIMENSIONS), np.float32)
        encode = self._model.tokenizer.encode_batch_fast
        encodings = await asyncio.to_thread(encode, list(texts)) if background else encode(list(texts))
        return unit(np.stack(await self._model.run([e.ids for e in encodings], background=background)))


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(1e-9), np.float32)
