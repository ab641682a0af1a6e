"""Joins a paragraph's lines into one text, mending the words that line ends broke."""

import re
from collections import Counter
from itertools import pairwise

from shared.documents.blocks import Block, Role
from shared.documents.pdf_lines import Line
from shared.text.forms import language_of
from shared.text.words import kiwi

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_CONTEXT = 30


class Joiner:
    """Decides by how the rest of the document spells a word."""

    def __init__(self, lines: list[Line]) -> None:
        self._words: Counter[str] = Counter()
        for before, line in zip([None, *lines], lines, strict=False):
            words = _WORD.findall(line.text.lower())
            start = 1 if before and (before.text.endswith("-") or language_of(line.text[0]) == "ko") else 0
            self._words.update(words[start : -1 if line.text[-1].isalpha() or line.text[-1] == "-" else None])
        # Word keeps the space at which it wrapped a line. Browsers and TeX drop it.
        self._keeps_spaces = 4 * sum(line.ends_in_space for line in lines) > len(lines)

    def block(self, lines: list[Line], role: Role = Role.PARAGRAPH, level: int = 0) -> Block:
        text, terms, pages = lines[0].text, list(lines[0].terms), [(0, lines[0].page)]
        for before, line in pairwise(lines):
            cut, joint = self._joint(before, line)
            text = text[: len(text) - cut] + joint
            if line.page != before.page:
                pages.append((len(text), line.page))
            text += line.text
            own = list(line.terms)
            if (
                own
                and before.terms
                and before.text.endswith(before.terms[-1])
                and line.text.startswith(own[0])
            ):
                terms[-1] = terms[-1][: len(terms[-1]) - cut] + joint + own.pop(0)
            terms += own
        return Block(role, text, level, tuple(terms), pages=tuple(pages))

    def _joint(self, before: Line, line: Line) -> tuple[int, str]:
        """How many characters to take off the end of the first line, and what to put between the two."""
        end, start = before.text[-_CONTEXT:], line.text[:_CONTEXT]
        if re.search(r"[^\W\d_]-$", end) and start[0].isalpha():
            return int(self._is_one_word(_WORD.findall(end)[-1].lower(), _WORD.findall(start)[0].lower())), ""
        if re.search(r"\S[-–—/·]$", end):
            return 0, ""
        if language_of(start[0]) == "ko" and end[-1] not in ".,?!:;":
            return 0, " " if self._has_space(before, end, start) else ""
        return 0, " "

    def _is_one_word(self, head: str, tail: str) -> bool:
        whole, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if whole or hyphenated:
            return whole > hyphenated
        return not (self._words[head] and len(head) > 2) and not (self._words[tail] and len(tail) > 4)

    def _has_space(self, before: Line, end: str, start: str) -> bool:
        """Korean wraps between any two syllables, so a line's end need not be a word's."""
        if self._keeps_spaces:
            return before.ends_in_space
        head, tail = end.split()[-1], _WORD.findall(start)[0]
        if self._words[head + tail] or head[-1].isdigit():
            return False
        spaced, joined = (kiwi().analyze(f"{end}{joint}{start}")[0][1] for joint in (" ", ""))
        return bool(spaced >= joined)
