"""Trains word2vec vectors for both languages together, and counts how rare each word is."""

import math
import random
from collections import Counter
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from services.similarity_scorer.levels import WORD_DIMENSIONS
from services.similarity_scorer.lexicon import Lexicon, by_word
from shared.datasets import read_rows
from shared.settings import Settings
from shared.text.forms import LANGUAGES
from shared.text.words import content_words
from shared.training.examples import bank_items, written_clusters

_VOCABULARY = 22_000


def train(data: Path, output: Path, settings: Settings) -> None:
    documents = _documents(data)
    model = Word2Vec(
        documents,
        vector_size=WORD_DIMENSIONS,
        sg=1,
        window=6,
        min_count=3,
        max_final_vocab=_VOCABULARY,
        sample=2e-4,
        epochs=8,
        workers=settings.threads,
    )
    # Without the common direction, any two mean vectors would have a cosine near 1.
    counts = np.array([model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key])
    vectors = model.wv.get_normed_vectors()
    centred = vectors - np.average(vectors, axis=0, weights=counts).astype(np.float32)
    frequency = Counter(word for document in documents for word in set(document))
    Lexicon(
        by_word(model.wv.index_to_key, centred),
        {word: math.log(len(documents) / count) for word, count in frequency.items()},
    ).save(output)


def _documents(data: Path) -> list[list[str]]:
    texts = {row["context"] for name in ("new-wiki", "tydi-ko") for row in read_rows(data, name, "train")}
    texts |= {row["text"] for name in ("scientsbank", "saf") for row in read_rows(data, name, "train")}
    for language in LANGUAGES:
        items = [item for cluster in written_clusters(language) for item in cluster] + bank_items(
            data, language
        )
        texts |= {f"{item.question} {item.reference}" for item in items}
        texts |= {text for item in items for text, _ in item.answers}
    documents = [content_words(text) for text in sorted(texts)]
    # Mixing a sentence with its translation puts "stack" beside "스택".
    rng = random.Random(0)
    for row in read_rows(data, "parallel", "train"):
        sides = [content_words(row["en"]), content_words(row["ko"])]
        placed = [(place / len(side), word) for side in sides for place, word in enumerate(side)]
        documents.append([word for _, word in sorted(placed)])
    rng.shuffle(documents)
    return documents
