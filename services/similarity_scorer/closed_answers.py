"""Grades answers to multiple-choice and numeric questions, where no model is needed."""

import re
import string
from fractions import Fraction

from shared.errors import Invalid
from shared.grades import Verdict
from shared.questions import Question
from shared.text.forms import folded
from shared.text.numbers import numbers_in, read_number

_LEAD = r"(?:(?:the )?answer(?: is|:)|option|choice|it's|i think(?: it's)?|정답은?|답은?)?[ :]*"
_TAIL = r"(?: ?(?:입니다|이요|요|이에요|예요|임))?[.!]?"
_LABEL = re.compile(
    rf"{_LEAD}\(?(?:(?P<letter>[a-z])|(?P<number>\d{{1,2}}))(?P<mark> ?번|[.)])?(?: (?P<rest>.+?))??{_TAIL}"
)
_FRAMED = re.compile(rf"{_LEAD}(?P<text>.+?){_TAIL}")
_TRUTHS = (
    {"true", "t", "yes", "o", "참", "예", "네", "맞다", "맞아요", "맞습니다"},
    {"false", "f", "no", "x", "거짓", "아니오", "아니요", "틀리다", "아닙니다"},
)


def closed_verdict(question: Question, answer: str) -> Verdict:
    """Raises `Invalid` if the answer names no one option or number, so that a slip costs nothing."""
    if question.choices:
        return Verdict.RIGHT if _chosen(question.choices, answer) in question.references else Verdict.WRONG
    # A number that the question gives may be repeated in the answer.
    said = set(numbers_in(answer))
    said = said if len(said) == 1 else said - set(numbers_in(question.text))
    if len(said) != 1:
        raise Invalid("Answer this question with one number.")
    [number], tolerance = said, Fraction(str(question.tolerance))
    expected = [value for value in map(read_number, question.references) if value is not None]
    return Verdict.RIGHT if any(abs(number - value) <= tolerance for value in expected) else Verdict.WRONG


def _chosen(choices: tuple[str, ...], answer: str) -> str:
    """An option's exact text wins over a label, so that among the options 2, 4 and 8, "2" means 2."""
    if answer in choices:
        return answer
    if labelled := dict(zip(string.ascii_uppercase, choices, strict=False)).get(answer):
        return labelled
    said = folded(answer).replace("`", "")
    by_text = {folded(choice).replace("`", "").rstrip("."): choice for choice in choices}
    for synonyms in _TRUTHS:
        if len(choices) == 2 and len(meant := synonyms & set(by_text)) == 1:
            by_text = dict.fromkeys(synonyms, by_text[meant.pop()]) | by_text
    framed = _FRAMED.fullmatch(said)
    for text in (said.rstrip("."), framed["text"] if framed else ""):
        if text in by_text:
            return by_text[text]
    if label := _LABEL.fullmatch(said):
        place = string.ascii_lowercase.index(label["letter"]) if label["letter"] else int(label["number"]) - 1
        if 0 <= place < len(choices) and (not label["rest"] or by_text.get(label["rest"]) == choices[place]):
            return choices[place]
    raise Invalid(
        f"Answer with a letter from A to {string.ascii_uppercase[len(choices) - 1]}, or with an option's text."
    )
