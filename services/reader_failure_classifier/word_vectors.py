"""Word vectors in place of the paper's GloVe: the mean of a word's pieces in an encoder's input table."""

import json
import re
from pathlib import Path

import numpy as np
from safetensors import safe_open

from shared.models.model import TOKENIZER_FILE, load_tokenizer
from shared.models.recipes import Recipe, built
from shared.models.tensors import Floats
from shared.models.vocabulary import is_multilingual, prune
from shared.settings import Settings
from shared.text.forms import Language, folded

_BUILDER = f"{__name__}:build"
RECIPES: dict[Language, Recipe] = {
    "en": Recipe("word-table-en", "sentence-transformers/all-MiniLM-L6-v2", _BUILDER),
    "ko": Recipe("word-table-ko", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _BUILDER),
}
MAX_WORDS = 400

_TABLE_FILE = "table.npy"
_WORD = re.compile(r"\w{1,40}")
_HANGUL_PIECE = re.compile("▁?[\uac00-\ud7a3]*")
_COMMON_PIECES = 30_000


class WordVectors:
    def __init__(self, language: Language, settings: Settings) -> None:
        folder = built(RECIPES[language], settings)
        self._tokenizer = load_tokenizer(folder / TOKENIZER_FILE)
        self._table = np.load(folder / _TABLE_FILE, mmap_mode="r")

    def of(self, text: str) -> Floats:
        """A unit vector for each of the text's first words, and at least one."""
        words = _WORD.findall(folded(text))[:MAX_WORDS]
        encoding = self._tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        if not encoding.ids:
            return np.zeros((1, self._table.shape[1]), np.float32)
        firsts = np.flatnonzero(np.diff(np.array(encoding.word_ids), prepend=-1))
        sums: Floats = np.add.reduceat(self._table[encoding.ids].astype(np.float32), firsts)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        return sums


def build(base: Path, _adapter: Path | None, output: Path) -> None:
    with safe_open(base / "model.safetensors", "np") as tensors:
        table = tensors.get_tensor("embeddings.word_embeddings.weight")
    tokenizer = json.loads((base / TOKENIZER_FILE).read_text(encoding="utf-8"))
    if is_multilingual(tokenizer):
        table = table[prune(tokenizer, _is_common)]
    np.save(output / _TABLE_FILE, (table - table.mean(axis=0)).astype(np.float16))
    (output / TOKENIZER_FILE).write_text(json.dumps(tokenizer), encoding="utf-8")


def _is_common(row: int, piece: str) -> bool:
    return bool(_HANGUL_PIECE.fullmatch(piece)) or (row < _COMMON_PIECES and piece.lstrip("▁").isascii())
