"""Markdown: where its questions are. They are headings, "Q:" lines, one-line cards or rows of a table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from shared.banks.items import ImportOptions, Item, item
from shared.banks.markdown_cards import ANSWER, TICK_BOX, Line, question_of, unwrapped
from shared.banks.markdown_lists import RULE, items_in, starts_card
from shared.uploads import decoded

_FENCE = re.compile(r"\s*+(`{3,}+(?=[^`]*+$)|~{3,}+)")
_HEADING = re.compile(r"(#{1,6})\s++(.*)")
_NUMBER = re.compile(r"(?:(?:Q|Question|문제|질문) ?\d*+(?:[.:)]|$)|\d++[.)](?!\d))\s*", re.I)
_ASKS = re.compile(r"[?？][*_\s]*+(?:$|[(\w])|(?:시오|세요|하라)\.?$")


class _Section(msgspec.Struct):
    level: int
    heading: Line
    title: str
    lines: list[Line]
    has_cards: bool = False
    asks: bool = False


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    sections = _sections(_lines(decoded(data)))
    _mark_questions(sections)
    parents: list[_Section] = []
    for section in _with_subsections(sections):
        parents = [parent for parent in parents if parent.level < section.level]
        if section.asks:
            lines, rest = _until_rule(section.lines)
            place, topic = f"line {section.heading.number}", parents[-1].title if parents else ""
            yield item(place, question_of, section.title, lines, topic)
            yield from items_in(rest, topic, options)
        else:
            parents.append(section)
            yield from items_in(section.lines, section.title, options)


def _lines(text: str) -> Iterator[Line]:
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        mark = match[1] if (match := _FENCE.match(line)) else ""
        yield Line(number, line, is_code=bool(fence or mark))
        if not fence:
            fence = mark
        elif mark.startswith(fence) and line.strip() == mark:
            fence = ""


def _sections(lines: Iterator[Line]) -> list[_Section]:
    sections = [_Section(0, Line(1, ""), "", [])]
    for line in lines:
        if (heading := line.match(_HEADING)) and not line.match(ANSWER):
            title = unwrapped(heading[2].removesuffix(f" {heading[1]}"))
            title = title[number.end() :] if (number := _NUMBER.match(title)) else title
            sections.append(_Section(len(heading[1]), line, title, []))
        else:
            sections[-1].lines.append(line)
    return sections


def _mark_questions(sections: list[_Section]) -> None:
    """A heading is a question if it asks or has an answer marked, or if most of its level do."""
    for section in sections:
        answers = sum(bool(line.match(ANSWER)) for line in section.lines)
        ticks = any(line.match(TICK_BOX) for line in section.lines)
        asks = bool(_ASKS.search(section.title))
        section.has_cards = starts_card(section.lines, under_question=asks)
        section.asks = section.level > 0 and not section.has_cards and (asks or ticks or answers > 0)
    totals = Counter(section.level for section in sections)
    asking = Counter(section.level for section in sections if section.asks)
    is_glossary = not asking and not any(section.has_cards for section in sections)
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        below = following if following and following.level > section.level else None
        if below and (below.asks or below.has_cards) and not (section.asks and _has_text(section)):
            section.asks = False
        elif section.level and not section.has_cards:
            is_term = is_glossary and not below and _has_text(section)
            section.asks |= is_term or 2 * asking[section.level] >= totals[section.level]


def _has_text(section: _Section) -> bool:
    return any(line.text.strip() for line in section.lines)


def _with_subsections(sections: list[_Section]) -> list[_Section]:
    """Lesser headings under a question are part of its answer."""
    merged: list[_Section] = []
    for section in sections:
        if merged and merged[-1].asks and section.level > merged[-1].level and not section.asks:
            merged[-1].lines += [section.heading, *section.lines]
        else:
            merged.append(section)
    return merged


def _until_rule(lines: Sequence[Line]) -> tuple[Sequence[Line], Sequence[Line]]:
    """A rule ends a question, unless its answer is still to come."""
    marks = [n for n, line in enumerate(lines) if line.match(ANSWER)]
    texts = [n for n, line in enumerate(lines) if line.text.strip() and not line.match(RULE)]
    start = (marks or texts or [0])[0]
    end = next((n for n, line in enumerate(lines) if n > start and line.match(RULE)), len(lines))
    return [line for line in lines[:end] if not line.match(RULE)], lines[end:]
