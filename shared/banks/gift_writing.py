"""Writes GIFT that Moodle can take, and that nextq reads back exactly."""

from collections.abc import Iterator, Sequence

from shared.banks.gift import ESCAPED, question_of
from shared.banks.gift_notes import note
from shared.banks.kinds import TRUTH_VALUES, category_topic
from shared.questions import Question
from shared.text.numbers import read_number

_ESCAPES = str.maketrans({char: "\\" + char.replace("\n", "n") for char in ESCAPED})


def gift_bytes(questions: Sequence[Question]) -> bytes:
    return "".join(f"{block}\n\n" for block in _blocks(questions)).encode() or b"// No questions.\n"


def _blocks(questions: Sequence[Question]) -> Iterator[str]:
    top = current = "$course$/top"
    for question in questions:
        names = " ".join(question.topic.split()).split(" / ")
        path = "/".join([top, *(name.replace("/", "//") for name in names if name)])
        if path != current:
            yield f"$CATEGORY: {(current := path)}"
        block = f"::{_escaped(question.id)}::[plain]{_escaped(question.text)} {{{_answers(question)}}}"
        yield f"{note(question, question_of(block, category_topic(path), exported=True))}\n{block}"


def _answers(question: Question) -> str:
    right = question.references
    if question.tolerance is not None:
        return "#" + " ".join(f"={_number(text)}:{question.tolerance!r}" for text in right)
    if question.choices == TRUTH_VALUES[question.language] and len(right) == 1:
        return "TRUE" if right[0] == question.choices[0] else "FALSE"
    lines = [_answer(text, text in right) for text in question.choices or right]
    if len(lines) == 1 and "->" in right[0]:
        # With an = as well, Moodle would take it for a matching question.
        return lines[0].removeprefix("=")
    if question.choices and set(question.choices) == set(right):
        # Without a ~ it would be a short-answer question.
        lines[-1] = f"~%100%[plain]{_escaped(question.choices[-1])}"
    return "".join(f"\n\t{line}" for line in lines) + "\n"


def _answer(text: str, right: bool) -> str:
    weight = f"%{100 * right}%" if text.startswith("%") else ""
    markup = "[plain]" if text.startswith("[") else ""
    return f"{'=' if right else '~'}{weight}{markup}{_escaped(text)}"


def _number(text: str) -> str:
    value = read_number(text) or 0
    return str(value) if value.denominator == 1 else repr(float(value))


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
