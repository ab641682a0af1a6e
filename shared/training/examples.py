"""Texts to train on: the model-written examples, and the licensed rows of the public question banks."""

import zlib
from pathlib import Path

import msgspec
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from shared.datasets import read_rows
from shared.errors import Invalid
from shared.grades import Verdict
from shared.text.forms import Language

FOLDER = Path(__file__).parent / "written"

_MARKS = {"+": Verdict.RIGHT, "~": Verdict.PARTLY_RIGHT, "-": Verdict.WRONG, "0": Verdict.UNRELATED}
_HELD_OUT_ONE_IN = 12


class Item(msgspec.Struct):
    question: str
    reference: str = ""
    answers: list[tuple[str, Verdict]] = []

    def texts(self, *verdicts: Verdict) -> list[str]:
        return [text for text, verdict in self.answers if verdict in verdicts]


def is_held_out(name: str) -> bool:
    """Whether a question, or a cluster of them, is kept from training so that it can calibrate and measure."""
    return zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0


def written_clusters(language: Language, *, held_out: bool = False) -> list[list[Item]]:
    """Groups of neighbouring questions. The README beside the files gives their format."""
    clusters: list[list[Item]] = []
    for path in sorted((FOLDER / language).glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            mark, _, text = line.partition(" ")
            if mark == "##":
                clusters.append([])
            elif mark == "Q:":
                clusters[-1].append(Item(text))
            elif mark == "R:":
                clusters[-1][-1].reference = text
            elif mark in _MARKS:
                clusters[-1][-1].answers.append((text, _MARKS[mark]))
            elif line:
                raise Invalid(f"{path.name}, line {number}: unknown mark {mark!r}.")
    return [cluster for cluster in clusters if cluster and is_held_out(cluster[0].question) == held_out]


def bank_items(data: Path, language: Language) -> list[Item]:
    """The bank's rows that state a licence, less every row that a reported figure rests on."""
    reported = {gold for row in read_rows(data, f"similar-{language}", "dev") for gold in row["gold"]}
    reported |= {row["question_id"] for row in read_rows(data, f"skip-{language}", "dev")}
    rows = read_rows(data, f"similar-{language}", "bank")
    usable = [row for row in rows if row["licence"] != "none stated" and row["id"] not in reported]
    return [Item(row["question"], row["answer"]) for row in usable]


def neighbours(items: list[Item], count: int) -> list[list[int]]:
    """For each item, the others that share most wording with it, nearest first."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, max_df=0.2)
    matrix = vectorizer.fit_transform(f"{item.question} " * 3 + item.reference[:300] for item in items)
    cosines = (matrix @ matrix.T).toarray()
    np.fill_diagonal(cosines, -1)
    return np.argsort(-cosines, axis=1)[:, :count].tolist()  # type: ignore[no-any-return]
