"""The phrase level of Choi and Lee (2019), figure 3."""

import gzip
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

TABLE_FILE = "paraphrases.tsv.gz"
MAX_PHRASE_WORDS = 3


def phrases(forms: Sequence[str]) -> list[list[str]]:
    """The n-grams of each length up to the longest in the table."""
    lengths = range(1, min(MAX_PHRASE_WORDS, len(forms)) + 1)
    return [[" ".join(forms[start : start + n]) for start in range(len(forms) - n + 1)] for n in lengths]


class Paraphrases:
    """score(b; a): the chance of reaching phrase b from phrase a through the other language."""

    def __init__(self, scores: Mapping[tuple[str, str], float]) -> None:
        self._scores = scores
        self._sources: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for (phrase, paraphrase), score in scores.items():
            self._sources[paraphrase].append((phrase, score))

    @classmethod
    def load(cls, path: Path) -> "Paraphrases":
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return cls({(a, b): float(score) for a, b, score in (line.split("\t") for line in lines)})

    def save(self, folder: Path) -> None:
        table = "".join(f"{a}\t{b}\t{score:.2f}\n" for (a, b), score in sorted(self._scores.items()))
        (folder / TABLE_FILE).write_bytes(gzip.compress(table.encode(), mtime=0))

    def credits(self, text: Sequence[Sequence[str]]) -> dict[str, float]:
        """What each phrase of a reference would earn: 1 if the text has it, or its best paraphrase's score."""
        held = [phrase for of_one_length in text for phrase in of_one_length]
        earned: dict[str, float] = {}
        for paraphrase in held:
            for phrase, score in self._sources.get(paraphrase, ()):
                earned[phrase] = max(score, earned.get(phrase, 0.0))
        return earned | dict.fromkeys(held, 1.0)


def phrase_score(credits: Mapping[str, float], reference: Sequence[Sequence[str]]) -> float:
    """The mean, over n-gram lengths, of the mean credit of the reference's n-grams."""
    means = [sum(credits.get(phrase, 0.0) for phrase in grams) / len(grams) for grams in reference]
    return sum(means) / len(means) if means else 0.0
