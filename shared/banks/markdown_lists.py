"""The questions in a stretch of Markdown that has no headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from shared.banks.anki_notes import Note, is_cloze, items_of
from shared.banks.items import Aside, ImportOptions, Item, SkippedItem, item
from shared.banks.markdown_cards import ANSWER, TICK_BOX, Line, question_of
from shared.banks.records import questions_of
from shared.banks.tables import Row, header_in, records_of

RULE = re.compile(r" {0,3}(?:-{3,}+|\*{3,}+|_{3,}+)\s*+$")
_QUESTION = re.compile(
    r"(?:- )?(?:\*\*)?(?:Q|Question|질문|문제) ?\d*+(?:\*\*)?[:：.](?:\*\*(?= |$))?\s*(?P<text>.*)"
    r"|\s*+(?:<details>)?\s*+<summary>(?=[^?？]*+[?？])(?:<b>|<strong>)?(?P<summary>.*?)"
    r"(?:</b>|</strong>)?</summary>(?:<br>)?(?P<after>.*)"
)
_NUMBERED = re.compile(r"(?:\*\*)?\d++[.)] +(?P<text>.*)")
_CLOZE = re.compile(r"C: *(?P<text>.*)")
_GAP = re.compile(r"(?<![\w\]])\[([^\[\]]++)\](?!\()")
# With a word on each side and more words before it, as in "use std::vector", it is code.
_ONE_LINE = re.compile(r"(?:[-*] )?(\w++|(?:(?!::)[^`])*?(?:[^\w:`]|\w(?=::\s)|[^\x00-\x7f]))::(?!:)(.+)")
_TABLE_RULE = re.compile(r"[\s:|-]++$")
_CELL = re.compile(r"(?<!\\)\|")
_MAX_CARD_LINE = 2000


def starts_card(lines: Sequence[Line], *, under_question: bool) -> bool:
    """Whether the lines hold questions of their own, so that the heading above them is only a topic."""
    if under_question:
        return sum(bool(line.match(_QUESTION)) for line in lines) > 1
    is_answered = sum(bool(line.match(ANSWER)) for line in lines) == 1
    if any(line.match(_QUESTION) for line in lines) or len(_numbered(lines)) > 1:
        return True
    loose = _loose(lines, "", ImportOptions())
    return not is_answered and any(not isinstance(each, Aside) for each in loose)


def items_in(lines: Sequence[Line], topic: str, options: ImportOptions) -> Iterator[Item]:
    marked = any(line.match(_QUESTION) for line in lines)
    numbered = set() if marked else _numbered(lines)
    blocks: list[list[Line]] = [[]]
    for line in lines:
        if (
            line.match(_QUESTION)
            or line.match(RULE)
            or line.number in numbered
            or _is_cloze(line, blocks[-1])
        ):
            blocks.append([])
        if not line.match(RULE):
            blocks[-1].append(line)
    for first, *rest in filter(None, blocks):
        place = f"line {first.number}"
        if match := first.match(_NUMBERED if first.number in numbered else _QUESTION):
            if (text := match["text"]) is None:
                text = match["summary"]
                rest.insert(0, Line(first.number, match["after"].removesuffix("</details>")))
            text = text.replace("**", "", 1) if first.text.startswith("**") and text.count("**") % 2 else text
            yield item(place, question_of, text, rest, topic)
        else:
            yield from _loose([first, *rest], topic, options)


def _is_cloze(line: Line, before: list[Line]) -> bool:
    """After "B:", "C:" is an option."""
    return bool(line.match(_CLOZE)) and not any(each.text.startswith("B:") for each in before[-2:])


def _numbered(lines: Sequence[Line]) -> set[int]:
    """The numbered lines that have an answer of their own, unlike the steps or options of another."""
    found: set[int] = set()
    last, previous = 0, ""
    for line in lines:
        if line.match(_NUMBERED) and not (last and (_NUMBERED.match(previous) or line.text.startswith("1"))):
            last = line.number
        elif last and (line.match(ANSWER) or line.match(TICK_BOX)):
            found.add(last)
            last = 0
        previous = line.text
    return found


def _loose(lines: Sequence[Line], topic: str, options: ImportOptions) -> Iterator[Item]:
    """Tables and one-line cards. Any other text is reported once."""
    prose: list[Line] = []
    for is_table, group in groupby(lines, lambda line: not line.is_code and line.text.lstrip()[:1] == "|"):
        run = list(group)
        if is_table and header_in((rows := _rows(run))[:1], options):
            yield from questions_of(records_of(rows, options), topic)
            continue
        for line in run:
            if cards := list(_line_items(line, topic)):
                yield from cards
            elif line.text.strip() and not line.text.lstrip().startswith("<details"):
                prose.append(line)
    if prose:
        place = f"line {prose[0].number}"
        if any(line.match(ANSWER) or line.text.startswith("A:") for line in prose):
            yield SkippedItem(place, "It has an answer but no question. Start the question with “Q:”.")
        else:
            yield Aside(place, "It is text outside any question.")


def _line_items(line: Line, topic: str) -> Iterator[Item]:
    if line.is_code or len(line.text) > _MAX_CARD_LINE:
        return
    place, text = f"line {line.number}", line.text
    if cloze := line.match(_CLOZE):
        numbers = iter(range(1, _MAX_CARD_LINE))
        text = _GAP.sub(lambda gap: f"{{{{c{next(numbers)}::{gap[1]}}}}}", cloze["text"])
    if is_cloze(text):
        yield from items_of(place, Note(text, "", topic, is_html=False))
    elif cloze:
        yield SkippedItem(place, "A cloze card needs a word in [brackets].")
    elif card := line.match(_ONE_LINE):
        yield from items_of(place, Note(card[1], card[2], topic, is_html=False))


def _rows(lines: list[Line]) -> list[Row]:
    return [
        (
            f"line {line.number}",
            [_cell(cell) for cell in _CELL.split(line.text.strip().removesuffix("|"))[1:]],
        )
        for line in lines
        if not line.match(_TABLE_RULE)
    ]


def _cell(text: str) -> str:
    return re.sub(r"(`[^`]*+`)|<br ?/?>", lambda match: match[1] or "\n", text.replace("\\|", "|")).strip()
