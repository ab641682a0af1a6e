"""Moodle's kinds of question, which its XML and GIFT share, as nextq's."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

import msgspec

from shared.banks.items import SEVERAL_TO_TICK
from shared.errors import Invalid
from shared.questions import Question
from shared.text.forms import language_of

TRUTH_VALUES = {"en": ("True", "False"), "ko": ("참", "거짓")}
_CONTEXT = re.compile(r"\$\w+\$|top")
_DEFAULT_CATEGORY = re.compile(r"Default for .*")


class Answer(msgspec.Struct, frozen=True):
    text: str
    percent: float = 100
    tolerance: float = 0


def number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Invalid(f"“{text.strip()[:60]}” is not a number.")
    return value


def with_tolerance(answer: Answer) -> Answer:
    """Reads "value:tolerance" and "low..high"."""
    if answer.percent <= 0:
        return answer
    if ".." in answer.text:
        low, high = (Decimal(repr(number(end))) for end in answer.text.split("..", 1))
        return Answer(f"{((low + high) / 2).normalize():f}", answer.percent, float((high - low) / 2))
    value, _, tolerance = answer.text.partition(":")
    return Answer(value, answer.percent, number(tolerance or "0"))


def true_or_false(text: str, truth: bool) -> Question:
    choices = TRUTH_VALUES[language_of(text)]
    return Question(text=text, references=(choices[not truth],), choices=choices)


def multiple_choice(text: str, answers: Sequence[Answer], *, single: bool) -> Question:
    if not single and sum(answer.percent > 0 for answer in answers) > 1:
        raise Invalid(SEVERAL_TO_TICK)
    right = tuple(answer.text for answer in _right(answers))
    return Question(text=text, references=right, choices=tuple(answer.text for answer in answers))


def short_answer(text: str, answers: Sequence[Answer]) -> Question:
    return Question(text=text, references=tuple(answer.text for answer in _right(answers)))


def numeric(text: str, answers: Sequence[Answer]) -> Question:
    right = _right(answers)
    if len({answer.tolerance for answer in right}) > 1:
        raise Invalid("Its right answers have different tolerances, and a question has only one.")
    for answer in right:
        number(answer.text)
    references = tuple(answer.text.strip().replace(",", ".") for answer in right)
    return Question(text=text, references=references, tolerance=abs(right[0].tolerance))


def category_topic(path: str) -> str:
    """The path below Moodle's own levels, as in "Cells / Division". A name's own / is written twice."""
    names = [name.replace("\0", "/").strip() for name in path.replace("//", "\0").split("/")]
    names = [name for n, name in enumerate(names) if name and not (n < 2 and _CONTEXT.fullmatch(name))]
    if len(names) > 1 and _DEFAULT_CATEGORY.fullmatch(names[0]):
        del names[0]
    return " / ".join(names)


def _right(answers: Sequence[Answer]) -> list[Answer]:
    """An answer that earns part of the marks is not a right one."""
    if not (right := [answer for answer in answers if answer.percent >= 99.9]):
        raise Invalid("No answer is marked as fully right.")
    return right
