"""Moodle's GIFT format."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from shared.banks import kinds
from shared.banks.gift_notes import NOTE, restored
from shared.banks.html_text import html_text
from shared.banks.items import BLANK, ESSAY, Aside, ImportOptions, Item, item, unsupported
from shared.banks.kinds import Answer
from shared.errors import Invalid
from shared.questions import Question
from shared.uploads import decoded

ESCAPED = "\\:#={}~\n"
# While a question is taken apart, each escaped character is a NUL and a digit. No text holds a NUL.
_HIDDEN = {"\\" + char.replace("\n", "n"): f"\0{n}" for n, char in enumerate(ESCAPED)}
_ESCAPE = re.compile(r"\\[\\:#={}~n]")
_TITLE = re.compile(r"\s*::(.*?)::", re.DOTALL)
_MARKUP = re.compile(r"\s*\[(html|plain|markdown|moodle)\]")
_ANSWER = re.compile(r"([=~])\s*(?:%(-?\d{1,3}(?:\.\d+)?)%)?([^=~#]*)[^=~]*")
_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    topic = note = ""
    block: list[str] = []
    place = ""
    for n, line in enumerate([*decoded(data).split("\n"), ""], 1):
        bare = line.strip()
        if bare.startswith(NOTE):
            note = bare
        elif bare.startswith("$CATEGORY:") and not block:
            topic = kinds.category_topic(bare.removeprefix("$CATEGORY:"))
        elif bare and not bare.startswith("//"):
            place = place if block else f"line {n}"
            block.append(line)
        elif not bare and block:
            yield _item(place, "\n".join(block), topic, note)
            block, note = [], ""


def _item(place: str, block: str, topic: str, note: str) -> Item:
    if not re.search("[{}?]", _hidden(block)):
        return Aside(place, "It is a description: it has no answer in braces.")
    if note:
        return item(place, lambda: restored(question_of(block, topic, exported=True), note))
    return item(place, question_of, block, topic)


def question_of(block: str, topic: str, *, exported: bool = False) -> Question:
    block = _hidden(block)
    title = _TITLE.match(block)
    block = block[title.end() :] if title else block
    before, body, after = _parts(block)
    markup = match[1] if (match := _MARKUP.match(before)) else ""
    # Answers in the middle of a sentence leave a gap. A full stop after "…? {…}" does not make one.
    has_gap = after.strip(" \n.") or (after.strip() and not before.rstrip().endswith(("?", ".", ":")))
    text = _text(before + BLANK + after if has_gap else before, markup) or _text(title[1] if title else "")
    question = _by_kind(
        text, body.partition("####")[0].strip(), lambda option: _text(option, markup), exported
    )
    return replace(question, topic=topic)


def _parts(block: str) -> tuple[str, str, str]:
    before, opened, rest = block.partition("{")
    body, closed, after = rest.partition("}")
    if not opened or not closed:
        raise Invalid("Its answers are not inside { and }. A blank line ends a question.")
    if "{" in rest or "}" in before + after:
        raise Invalid(
            "It has more than one { }. Leave a blank line between questions, and write a brace as \\{."
        )
    return before, body, after


def _by_kind(text: str, body: str, option_text: Callable[[str], str], exported: bool) -> Question:
    if not body:
        raise Invalid(ESSAY)
    if body.startswith("#"):
        return kinds.numeric(text, [kinds.with_tolerance(answer) for answer in _answers(body[1:], _text)])
    if (word := body.partition("#")[0].strip().upper()) in _TRUTHS:
        return kinds.true_or_false(text, _TRUTHS[word])
    if "~" in body:
        return kinds.multiple_choice(text, _answers(body, option_text), single=exported or "=" in body)
    answers = _answers(body, _text)
    if len(answers) > 1 and all("->" in answer.text for answer in answers) and not exported:
        raise unsupported("matching")
    return kinds.short_answer(text, answers)


def _answers(body: str, text: Callable[[str], str]) -> list[Answer]:
    body = body.strip()
    return [
        Answer(text(wording), float(percent) if percent else 100 * (sign == "="))
        for sign, percent, wording in _ANSWER.findall(body if body.startswith(("=", "~")) else f"={body}")
    ]


def _hidden(block: str) -> str:
    return _ESCAPE.sub(lambda match: _HIDDEN[match[0]], block)


def _text(hidden: str, markup: str = "") -> str:
    if match := _MARKUP.match(hidden):
        hidden, markup = hidden[match.end() :], match[1]
    text = re.sub("\0(.)", lambda match: ESCAPED[int(match[1])], hidden)
    return html_text(text) if markup == "html" else text.strip()
