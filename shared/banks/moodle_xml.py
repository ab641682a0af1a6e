"""Moodle XML."""

import html
import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from msgspec.structs import replace

from shared.banks import kinds
from shared.banks.html_text import html_text
from shared.banks.items import (
    BLANK,
    ESSAY,
    GAP_COUNT,
    MAX_GAPS,
    Aside,
    ImportOptions,
    Item,
    SkippedItem,
    item,
    unsupported,
)
from shared.banks.kinds import Answer
from shared.errors import Invalid
from shared.questions import Question
from shared.uploads import decoded

MAX_DEPTH = 100
MAX_QUESTION_ELEMENTS = 100_000

_GAP = re.compile(r"\{\d*+:([A-Z_]++):((?:\\.|[^\\{}])*+)\}", re.DOTALL)
_GAP_ANSWER = re.compile(
    r"(?:^|~)\s*(=|%-?\d{1,3}(?:\.\d+)?%)?((?:\\.|[^\\~#])*+)(?:\\.|[^\\~])*+", re.DOTALL
)


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    topic, count = "", 0
    for element in _elements(decoded(data).lstrip()):
        kind = element.get("type", "")
        if kind == "category":
            topic = kinds.category_topic(element.findtext("category/text", ""))
            continue
        count += kind != "description"
        name = " ".join(element.findtext("name/text", "").split())[:60]
        place = f"question {count} “{name}”" if name else f"question {count}"
        if kind == "description":
            yield Aside(f"“{name}”", "It is a description, not a question.")
        elif kind in ("cloze", "multianswer"):
            yield from _cloze(place, _text(element.find("questiontext")), topic)
        else:
            yield item(place, _question, element, topic)


def _elements(text: str) -> Iterator[Element]:
    """Each <question>, one at a time, so that a large file never becomes a large tree."""
    depth = size = 0
    try:
        events = ElementTree.iterparse(io.StringIO(text), ("start", "end"))
        _, root = next(events)
        if root.tag != "quiz":
            raise Invalid("This XML file is not Moodle XML: it does not start with <quiz>.")
        for event, element in events:
            depth += 1 if event == "start" else -1
            size += event == "start"
            if depth > MAX_DEPTH or size > MAX_QUESTION_ELEMENTS:
                raise Invalid("The XML is nested too deeply, or has too many elements in one question.")
            if depth == 0 and element.tag == "question":
                yield element
                root.clear()
                size = 0
    except DefusedXmlException as error:
        raise Invalid("The XML declares entities, which are refused. Moodle does not write them.") from error
    except ParseError as error:
        raise Invalid(f"The XML is damaged: {error}.") from error


def _question(element: Element, topic: str) -> Question:
    return replace(
        _by_kind(element.get("type", ""), _text(element.find("questiontext")), element), topic=topic
    )


def _by_kind(kind: str, text: str, element: Element) -> Question:
    if kind == "multichoice":
        single = element.findtext("single", "true").strip() not in ("false", "0")
        return kinds.multiple_choice(text, _answers(element, rich=True), single=single)
    if kind == "shortanswer":
        return kinds.short_answer(text, _answers(element))
    if kind == "numerical":
        return kinds.numeric(text, _answers(element))
    if kind == "truefalse":
        right = kinds.short_answer(text, _answers(element)).references[0].lower()
        if right not in ("true", "false"):
            raise Invalid("Its answer is neither “true” nor “false”.")
        return kinds.true_or_false(text, right == "true")
    if kind == "essay":
        raise Invalid(ESSAY)
    raise unsupported(kind)


def _answers(element: Element, *, rich: bool = False) -> list[Answer]:
    return [
        Answer(
            _text(answer) if rich else answer.findtext("text", "").strip(),
            kinds.number(answer.get("fraction") or "0"),
            kinds.number(answer.findtext("tolerance", "").strip() or "0"),
        )
        for answer in element.iterfind("answer")
    ]


def _text(element: Element | None) -> str:
    if element is None or (holder := element.find("text")) is None:
        return ""
    text = "".join(holder.itertext())
    return text.strip() if element.get("format") in ("plain_text", "markdown") else html_text(text)


def _cloze(place: str, text: str, topic: str) -> Iterator[Item]:
    """One question for each gap, with the other gaps filled in."""
    pieces = _GAP.split(text)
    if not 1 <= len(pieces) // 3 <= MAX_GAPS:
        yield SkippedItem(place, GAP_COUNT)
        return
    between, gaps = pieces[::3], list(zip(pieces[1::3], map(_gap_answers, pieces[2::3]), strict=True))
    filled = [_filling(kind, answers) for kind, answers in gaps]
    for n, (kind, answers) in enumerate(gaps):
        shown = [*filled[:n], BLANK, *filled[n + 1 :], ""]
        wording = "".join(before + gap for before, gap in zip(between, shown, strict=True))
        yield item(f"{place}, gap {n + 1}", _gap_question, wording, kind, answers, topic)


def _gap_answers(body: str) -> list[Answer]:
    return [
        Answer(
            html.unescape(re.sub(r"\\([}#~/\"\\])", r"\1", text)).strip(),
            100 if mark == "=" else float(mark.strip("%") or 0),
        )
        for mark, text in _GAP_ANSWER.findall(body.lstrip("~"))
    ]


def _filling(kind: str, answers: list[Answer]) -> str:
    text = max(answers, key=lambda answer: answer.percent).text
    return text.partition(":")[0] if kind.startswith("N") else text


def _gap_question(text: str, kind: str, answers: list[Answer], topic: str) -> Question:
    if kind.startswith(("SHORTANSWER", "SA", "MW")):
        question = kinds.short_answer(text, answers)
    elif kind.startswith(("MULTI", "MC", "MR")):
        question = kinds.multiple_choice(text, answers, single=kind.startswith(("MULTICHOICE", "MC")))
    elif kind in ("NUMERICAL", "NM"):
        question = kinds.numeric(text, [kinds.with_tolerance(answer) for answer in answers])
    else:
        raise unsupported(kind)
    return replace(question, topic=topic)
