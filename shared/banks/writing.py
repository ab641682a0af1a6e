"""Writes a bank as a file that imports again unchanged."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from shared.banks.gift_writing import gift_bytes
from shared.errors import Invalid
from shared.questions import Question
from shared.spreadsheets import csv_bytes

_DETAILS = ("tolerance", "never_skip", "source", "generated", "difficulty")


def write_bank(questions: Sequence[Question], format: str) -> bytes:
    if format.lower() not in WRITERS:
        raise Invalid(f"A bank is exported as one of: {', '.join(WRITERS)}.")
    return WRITERS[format.lower()](questions)


def _csv(questions: Sequence[Question]) -> bytes:
    return csv_bytes(_rows(questions))


def _rows(questions: Sequence[Question]) -> Iterator[Sequence[object]]:
    answers = max((len(question.references) for question in questions), default=1)
    options = max((len(question.choices) for question in questions), default=0)
    yield [
        *("id", "topic", "question", "answer"),
        *(f"answer_{n}" for n in range(2, answers + 1)),
        *(f"option_{n}" for n in range(1, options + 1)),
        *_DETAILS,
    ]
    for question in questions:
        yield [
            *(question.id, question.topic, question.text),
            *question.references + ("",) * (answers - len(question.references)),
            *question.choices + ("",) * (options - len(question.choices)),
            *(getattr(question, name) for name in _DETAILS),
        ]


def _json_lines(questions: Sequence[Question]) -> bytes:
    return msgspec.json.Encoder().encode_lines(map(_object, questions))


def _object(question: Question) -> dict[str, object]:
    references = question.references
    return {
        "id": question.id,
        "topic": question.topic,
        "question": question.text,
        "answer": references[0] if len(references) == 1 else references,
        "options": question.choices,
        **{name: getattr(question, name) for name in _DETAILS},
    }


WRITERS: dict[str, Callable[[Sequence[Question]], bytes]] = {
    "csv": _csv,
    "gift": gift_bytes,
    "jsonl": _json_lines,
}
