"""The public question sets as examples, with the passages that a search would put before a reader."""

import random
import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
from sklearn.feature_extraction.text import TfidfVectorizer

from shared.datasets import read_rows
from shared.text.overlap import terms
from shared.text.sentences import sentences

TALES = "fairytaleqa"
PASSAGES_FOUND = 4

HELD_OUT = {"new-wiki": 0.25, "squad2": 0.25, "reddit": 0.04, "amazon": 0.04, "triviaqa": 1.0}
HELD_OUT |= {"korquad": 0.14, "tydi-ko": 0.1, TALES: 0.1}
"""The share of each training set that no reader is tuned on, so that its mistakes there are real ones."""


class Example(msgspec.Struct, frozen=True):
    id: str
    source: str
    question: str
    passages: list[str]
    answers: list[str]
    """Empty for a question that the passages do not answer."""
    held_out: bool
    answer_start: int | None = None
    """Where the first answer stands in the only passage."""
    evidence: list[str] = []
    """The passages that the question was written from."""


def load(data: Path, source: str, split: str) -> list[Example]:
    if source == TALES:
        return _tales(data, split)
    return [
        Example(
            id=f"{source}/{number}",
            source=source,
            question=row["question"],
            passages=[row["context"]],
            answers=row["answers"],
            held_out=_is_held_out(source, row["context"]),
            answer_start=row.get("answer_start"),
            evidence=[row["context"]],
        )
        for number, row in enumerate(read_rows(data, source, split))
    ]


def in_course(examples: Sequence[Example]) -> list[Example]:
    """Each question with the nearest of all the examples' passages, as when a learner asks it of a course."""
    found = _search(examples, PASSAGES_FOUND)
    return [_variant(e, "course", passages, e.answers) for e, passages in zip(examples, found, strict=True)]


def near_misses(examples: Sequence[Example]) -> list[Example]:
    """Each question with the nearest passage that lacks its answer."""
    misses = []
    for example, found in zip(examples, _search(examples, 6), strict=True):
        others = [p for p in found if p not in example.evidence and not any(a in p for a in example.answers)]
        misses += [_variant(example, "near", [passage], []) for passage in others[:1]]
    return misses


def gaps(examples: Sequence[Example]) -> list[Example]:
    """Each question with its own passage, less the sentences that hold its answer."""
    rests = [" ".join(s for s in sentences(e.passages[0]) if e.answers[0] not in s) for e in examples]
    return [_variant(e, "gap", [rest], []) for e, rest in zip(examples, rests, strict=True) if rest]


def off_subject(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Each question with another question's passages."""
    pairs = zip(examples, rng.sample(examples, len(examples)), strict=True)
    return [_variant(e, "off", o.passages, []) for e, o in pairs if not set(e.evidence) & set(o.passages)]


def _tales(data: Path, split: str) -> list[Example]:
    examples = []
    for tale in read_rows(data, TALES, split):
        sections = [" ".join(section.split()) for section in tale["sections"]]
        found = _nearest([row["question"] for row in tale["questions"]], sections, PASSAGES_FOUND)
        examples += [
            Example(
                id=f"{TALES}/{tale['story']}/{number}",
                source=TALES,
                question=row["question"],
                passages=passages,
                answers=row["answers"],
                held_out=_is_held_out(TALES, tale["story"]),
                evidence=[sections[section - 1] for section in row["sections"] if section <= len(sections)],
            )
            for number, (row, passages) in enumerate(zip(tale["questions"], found, strict=True))
        ]
    return examples


def _variant(example: Example, kind: str, passages: list[str], answers: list[str]) -> Example:
    names = {"id": f"{example.id}/{kind}", "source": f"{example.source}/{kind}"}
    return msgspec.structs.replace(example, **names, passages=passages, answers=answers, answer_start=None)


def _search(examples: Sequence[Example], count: int) -> list[list[str]]:
    passages = list(dict.fromkeys(passage for example in examples for passage in example.passages))
    return _nearest([example.question for example in examples], passages, count)


def _nearest(questions: Sequence[str], passages: Sequence[str], count: int) -> list[list[str]]:
    vectorizer = TfidfVectorizer(analyzer=terms, sublinear_tf=True)
    vectors = vectorizer.fit_transform(passages)
    scores = (vectorizer.transform(questions) @ vectors.T).toarray()
    return [[passages[i] for i in (-row).argsort(kind="stable")[:count]] for row in scores]


def _is_held_out(source: str, group: str) -> bool:
    return zlib.crc32(group.encode()) % 1000 < 1000 * HELD_OUT.get(source, 0)
