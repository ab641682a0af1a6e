"""One question written in Markdown: its wording, perhaps options, and its answer."""

import re
from collections.abc import Sequence

import msgspec

from shared.banks.answer_keys import KeyStyle, chosen
from shared.banks.items import MEDIA, SEVERAL_TO_TICK
from shared.errors import Invalid
from shared.questions import Question

ANSWER = re.compile(
    r"[#>\-\s]*+[*_]*+(?:correct answer|answer|ans|정답|답변|답)[*_]*+ ?(?:[:：]|$)(?:[*_]{2}(?= |$))?\s*",
    re.I,
)
SHORT_ANSWER = re.compile(r"(?:- )?[*_]*+A\d*+[*_]*+[:：](?:[*_]{2}(?= |$))?\s*")
TICK_BOX = re.compile(r" {0,3}[-*+] \[([ xX])\] +(.*)")
_OPTION = re.compile(r"\s*+(?:[-*+] +)?(?:\(?([A-Za-z]|\d)[.):] |([①-⑩]))\s*(.*)")
_WRAPPER = re.compile(r"\s*+(?:</?(?:details|p|div)\b[^<>]*+>\s*+|<summary>.*</summary>\s*+|<br ?/?>\s*+)++")
_PICTURE = re.compile(r"(`[^`]*+`)|!\[[^\[\]]*+\]\([^()]*+\)|<img\s[^<>]*?src=[^<>]*+>")


class Line(msgspec.Struct, frozen=True):
    number: int
    text: str
    is_code: bool = False

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return None if self.is_code else pattern.match(self.text)


def unwrapped(text: str) -> str:
    """The text without bold marks around the whole of it."""
    text = text.strip()
    return text[2:-2] if len(text) > 4 and text[:2] == text[-2:] == "**" and text.count("**") == 2 else text


def question_of(first: str, lines: Sequence[Line], topic: str) -> Question:
    """`first` starts the wording. Without an answer mark or tick boxes, all the lines are the answer."""
    lines = [line for line in lines if line.is_code or not _WRAPPER.fullmatch(line.text)]
    start, answer = _answer(lines)
    if any(line.match(TICK_BOX) for line in lines[:start]):
        return _ticked(first, lines, topic)
    wording, options = _options(lines[: start or 0])
    if options:
        key = unwrapped(answer.partition("\n")[0]).strip("*")
        answer = chosen(key, options, KeyStyle(labels=True))
    elif _lacks_key(lines):
        raise Invalid("It has options, but no line such as “Answer: B”.")
    text = _text([Line(0, unwrapped(first)), *wording])
    return Question(topic=topic, text=text, references=(answer,), choices=tuple(options))


def _lacks_key(lines: Sequence[Line]) -> bool:
    """Lettered lines straight after the wording are options. Numbered ones are an answer's steps."""
    before, options = _options(lines)
    if not options or any(line.match(ANSWER) for line in lines):
        return False
    is_prose = any(line.text.strip() and not line.is_code for line in before)
    return not is_prose and _OPTION.findall(lines[len(before)].text)[0][0] != "1"


def _answer(lines: Sequence[Line]) -> tuple[int | None, str]:
    """Where the answer is marked, if it is, and its text."""
    # "A:" comes second, since it may be the first option.
    for mark in (ANSWER, SHORT_ANSWER):
        for n, line in enumerate(lines):
            if match := line.match(mark):
                rest = line.text[match.end() :]
                rest = rest.removesuffix("**") if match[0].count("**") == 1 else rest
                return n, _text([Line(0, rest), *lines[n + 1 :]])
    return None, _text(lines)


def _options(lines: Sequence[Line]) -> tuple[Sequence[Line], list[str]]:
    """The wording, and the options after it, whose labels must run A, B, C or 1, 2, 3."""
    starts: list[int] = []
    for n, line in enumerate(lines):
        if match := line.match(_OPTION):
            label = (match[1] or match[2]).lower()
            if label in "a1①":
                starts = [n]
            elif starts and ord(label) - len(starts) in map(ord, "a1①"):
                starts.append(n)
    if len(starts) < 2:
        return lines, []
    return lines[: starts[0]], _listed(lines, starts, _OPTION, len(lines))


def _ticked(first: str, lines: Sequence[Line], topic: str) -> Question:
    boxes = {n: match[1] != " " for n, line in enumerate(lines) if (match := line.match(TICK_BOX))}
    starts = list(boxes)
    # After the last option come only its own code and indented lines; the rest explains the answer.
    after = enumerate(lines[starts[-1] + 1 :], starts[-1] + 1)
    end = next((n for n, line in after if line.text[:1].strip() and not line.is_code), len(lines))
    options = _listed(lines, starts, TICK_BOX, end)
    right = [option for option, ticked in zip(options, boxes.values(), strict=True) if ticked]
    if len(right) != 1:
        raise Invalid(SEVERAL_TO_TICK if right else "No option is ticked.")
    text = _text([Line(0, unwrapped(first)), *lines[: starts[0]]])
    return Question(topic=topic, text=text, references=tuple(right), choices=tuple(options))


def _listed(lines: Sequence[Line], starts: list[int], mark: re.Pattern[str], end: int) -> list[str]:
    return [
        _text([Line(0, mark.findall(lines[start].text)[0][-1]), *lines[start + 1 : stop]])
        for start, stop in zip(starts, [*starts[1:], end], strict=True)
    ]


def _text(lines: Sequence[Line]) -> str:
    return "\n".join(
        line.text if line.is_code else _PICTURE.sub(lambda match: match[1] or MEDIA, line.text)
        for line in lines
    ).strip()
