"""The cheap signals about a text and one reference: the paper's levels, and two of our own."""

from collections.abc import Collection, Iterable, Sequence

import msgspec
import numpy as np

from services.similarity_scorer.levels import LevelScorer, similarity
from services.similarity_scorer.lexicon import Lexicon
from shared.grades import Levels, Pair
from shared.text.words import content_words, subject_words


class Signals(msgspec.Struct, frozen=True):
    reference: str
    levels: Levels
    support: float
    """How much of the text is in the question or the reference. A false claim tends to bring in other words."""
    subject: float
    """How much of the question's subject the text names."""
    subject_in_context: float
    """The same, with the question that the text replied to.

    "It takes O(log n)", said of a balanced tree, reads to the verifier like a right answer about heaps.
    """


def signals(scorer: LevelScorer, pair: Pair, references: Sequence[str], text: str) -> list[Signals]:
    """For `text`, which may be a part of the pair's, against each reference. The most similar comes first."""
    said, prepared = scorer.prepare(text), [scorer.prepare(reference) for reference in references]
    asked = subject_words(pair.question.text)
    subject = _share(asked, set(said.content), scorer.lexicon)
    in_context = _share(asked, {*said.content, *content_words(pair.replied_to)}, scorer.lexicon)
    found = [
        Signals(
            reference,
            levels,
            _share(said.content, {*its.content, *asked}, scorer.lexicon),
            subject,
            in_context,
        )
        for reference, its, levels in zip(references, prepared, scorer.compare(said, prepared), strict=True)
    ]
    return sorted(found, key=lambda item: -similarity(item.levels))


def _share(words: Iterable[str], among: Collection[str], lexicon: Lexicon) -> float:
    """Weighted by rarity. A word that is not there counts for its cosine with the nearest one that is."""
    vectors = lexicon.vectors
    known = np.array([vectors[word] for word in among if word in vectors])

    def presence(word: str) -> float:
        if word in among:
            return 1.0
        return float((known @ vectors[word]).max()) if len(known) and word in vectors else 0.0

    weights = [(lexicon.idf(word), presence(word)) for word in words]
    return sum(idf * there for idf, there in weights) / max(sum(idf for idf, _ in weights), 1e-9)
