"""The word, phrase and sentence scores of Choi and Lee (2019). Together they cost about a millisecond."""

import math
import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import expit

from services.similarity_scorer.lexicon import (
    VECTORS_FILE,
    WORDS_FILE,
    Lexicon,
    mean_vector,
    read_user_vectors,
)
from services.similarity_scorer.paraphrases import TABLE_FILE, Paraphrases, phrase_score, phrases
from shared.grades import Levels
from shared.models.model import GRAPH_FILE, load_session
from shared.models.recipes import Recipe, built
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.words import words

WEIGHTS = Path(__file__).parent / "weights"
ABCNN = Recipe("abcnn", "", "services.similarity_scorer.abcnn:build", WEIGHTS / "abcnn.safetensors")

WORD_DIMENSIONS, SENTENCE_WORDS, FEATURES = 64, 32, 5


class Prepared(msgspec.Struct, frozen=True):
    """What the three levels need of one text."""

    content: list[str]
    phrases: list[list[str]]
    mean: Floats
    matrix: Floats


def word_matrix(content: Sequence[str], lexicon: Lexicon) -> Floats:
    """The network's input. An unknown word gets a vector of its own, so that it still matches itself."""
    matrix = np.zeros((SENTENCE_WORDS, WORD_DIMENSIONS), np.float32)
    for row, form in enumerate(content[:SENTENCE_WORDS]):
        if form in lexicon.vectors:
            matrix[row] = lexicon.vectors[form]
        else:
            matrix[row] = np.random.default_rng(zlib.crc32(form.encode())).normal(
                0, WORD_DIMENSIONS**-0.5, WORD_DIMENSIONS
            )
    return matrix


def pair_features(a: Sequence[str], b: Sequence[str], lexicon: Lexicon) -> list[float]:
    """The two lengths, and the idf of the shared words: in all, and as a share of each text's."""
    shared, of_a, of_b = (sum(map(lexicon.idf, forms)) for forms in ({*a} & {*b}, {*a}, {*b}))
    return [
        math.log1p(len(a)),
        math.log1p(len(b)),
        math.log1p(shared),
        5 * shared / (of_a + 1),
        5 * shared / (of_b + 1),
    ]


class LevelScorer:
    def __init__(self, settings: Settings) -> None:
        self.lexicon = Lexicon.load(
            settings.weights(WEIGHTS / VECTORS_FILE), settings.weights(WEIGHTS / WORDS_FILE)
        )
        # The network was trained on our vectors, so a user's own serve the word level only.
        self._vectors = (
            read_user_vectors(Path(settings.word_vectors)) if settings.word_vectors else self.lexicon.vectors
        )
        self._paraphrases = Paraphrases.load(settings.weights(WEIGHTS / TABLE_FILE))
        self._network = load_session(built(ABCNN, settings) / GRAPH_FILE)

    def prepare(self, text: str) -> Prepared:
        content = [word.form for word in words(text) if word.is_content]
        grams = phrases([word.form for word in words(text)])
        return Prepared(
            content, grams, mean_vector(self._vectors, content), word_matrix(content, self.lexicon)
        )

    def compare(self, text: Prepared, references: Sequence[Prepared]) -> list[Levels]:
        inputs = {
            "a": np.broadcast_to(text.matrix, (len(references), *text.matrix.shape)),
            "b": np.stack([reference.matrix for reference in references]),
            "features": np.array(
                [pair_features(text.content, r.content, self.lexicon) for r in references], np.float32
            ),
        }
        sentence_scores = expit(self._network.run(None, inputs)[0]).tolist()
        credits, said = self._paraphrases.credits(text.phrases), set(text.content)
        return [
            Levels(
                word_overlap=len(said.intersection(reference.content))
                / max(len(said.union(reference.content)), 1),
                word_vectors=min(float(text.mean @ reference.mean), 1.0),
                phrase=phrase_score(credits, reference.phrases),
                sentence=sentence,
            )
            for reference, sentence in zip(references, sentence_scores, strict=True)
        ]


def similarity(levels: Levels) -> float:
    """The paper's equation 1, with every weight 1."""
    return levels.word_overlap + levels.word_vectors + levels.phrase + levels.sentence
