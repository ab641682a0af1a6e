"""Word vectors and word rarities, for both languages in one table."""

import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from shared.errors import Invalid
from shared.models.tensors import Floats, load_tensors, save_tensors
from shared.text.words import words

VECTORS_FILE, WORDS_FILE = "word-vectors.safetensors", "words.tsv.gz"

_MAX_USER_WORDS = 200_000

WordVectors = dict[str, Floats]
"""Of unit length."""


class Lexicon:
    def __init__(self, vectors: WordVectors, idf: dict[str, float]) -> None:
        self.vectors, self._idf = vectors, idf
        self._rarest = max(idf.values())

    @classmethod
    def load(cls, vectors_file: Path, words_file: Path) -> "Lexicon":
        with gzip.open(words_file, "rt", encoding="utf-8") as lines:
            idf = {word: float(value) for word, value in (line.split("\t") for line in lines)}
        return cls(by_word(list(idf), load_tensors(vectors_file)["vectors"]), idf)

    def save(self, folder: Path) -> None:
        save_tensors({"vectors": np.stack(list(self.vectors.values()))}, folder / VECTORS_FILE)
        table = "".join(f"{word}\t{self._idf[word]:.2f}\n" for word in self.vectors)
        (folder / WORDS_FILE).write_bytes(gzip.compress(table.encode(), mtime=0))

    def idf(self, word: str) -> float:
        return self._idf.get(word, self._rarest)


def read_user_vectors(path: Path) -> WordVectors:
    """A word2vec file, binary if it is named `.bin`, or a GloVe file. Its words become stems, as ours are."""
    from gensim.models import KeyedVectors  # Here, since it is large and most suites never need it.

    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            has_header = len(file.readline().split()) == 2
        loaded = KeyedVectors.load_word2vec_format(
            path, binary=".bin" in path.suffixes, no_header=not has_header, limit=_MAX_USER_WORDS
        )
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise Invalid(f"{path} cannot be read as word2vec or GloVe vectors: {error}") from None
    rows: dict[str, int] = {}
    for row, key in enumerate(loaded.index_to_key):
        # These files list common words first, so a stem gets the vector of its most common form.
        if len(forms := [word.form for word in words(key) if word.is_content]) == 1:
            rows.setdefault(forms[0], row)
    if not rows:
        raise Invalid(f"{path} holds no English or Korean words.")
    return by_word(list(rows), loaded.vectors[list(rows.values())])


def mean_vector(vectors: WordVectors, forms: Iterable[str]) -> Floats:
    """Of unit length, or zero if no word is known."""
    known = [vectors[form] for form in forms if form in vectors]
    mean: Floats = np.mean(known, axis=0) if known else np.zeros_like(next(iter(vectors.values())))
    return mean / max(float(np.linalg.norm(mean)), 1e-9)


def by_word(keys: Sequence[str], matrix: Floats) -> WordVectors:
    return dict(zip(keys, matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9), strict=True))
