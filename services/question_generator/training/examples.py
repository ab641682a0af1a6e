"""Training examples: the public reading sets, and the model-written textbook examples beside this file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from services.question_generator.cues import Cue, cue_at
from shared.datasets import Row
from shared.text.forms import Language

_FOLDER = Path(__file__).parent / "examples"
_MARKED = re.compile(r"(.*)\[\[(.+)\]\](.*)")


class Example(NamedTuple):
    cue: Cue
    question: str


def from_rows(rows: Iterable[Row]) -> Iterator[Example]:
    """Rows without an answer, or whose answer is not where they say, are left out."""
    for row in rows:
        text, start = row["context"], row.get("answer_start") or 0
        answer = next((a for a in row["answers"] if text.startswith(a, start)), "")
        if answer.strip():
            cue = cue_at(text, start, start + len(answer.rstrip()), row["title"].replace("_", " "))
            yield Example(cue, " ".join(row["question"].split()))


def textbook(language: Language) -> Iterator[Example]:
    heading = ""
    for line in (_FOLDER / f"{language}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            heading = line.removeprefix("# ")
        elif line:
            marked, _, question = line.partition(" => ")
            left, answer, right = _MARKED.findall(marked)[0]
            yield Example(cue_at(left + answer + right, len(left), len(left + answer), heading), question)
