"""What every format is first read into: headings, paragraphs, list items, table rows and code."""

import re
from enum import Enum, auto
from itertools import groupby

import msgspec

from shared.documents.passages import Kind
from shared.text.forms import clean

MINOR_LEVEL = 20
"""The level of a heading that only its looks mark as one. It is below every real heading."""

_RAISED = str.maketrans("0123456789-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻ⁿ")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


class Role(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    DEFINITION = auto()
    CAPTION = auto()
    ROW = auto()
    CODE = auto()


class Block(msgspec.Struct, frozen=True):
    role: Role
    text: str
    """A heading with no text only ends the sections at its level and below."""
    level: int = 0
    """How deep a heading or a list item is, from 1."""
    terms: tuple[str, ...] = ()
    kind: Kind | None = None
    """Set where the file itself says that this is an exercise or apparatus."""
    pages: tuple[tuple[int, int], ...] = ()
    """For each page that the block is on: where in the text it starts, and its number."""

    @property
    def is_bold(self) -> bool:
        return self.terms == (self.text,)


class Runs:
    """Gathers the pieces of one block, and which of them are marked as terms."""

    def __init__(self) -> None:
        self._runs: list[tuple[str, bool]] = []

    def add(self, text: str | None, marked: bool = False) -> None:
        if text:
            # A plain space between two bold words does not end the term.
            self._runs.append((text, self._runs[-1][1] if text.isspace() and self._runs else marked))

    @property
    def text(self) -> str:
        return tidy("".join(text for text, _ in self._runs))

    @property
    def terms(self) -> tuple[str, ...]:
        groups = groupby(self._runs, key=lambda run: run[1])
        terms = (tidy("".join(text for text, _ in runs)) for marked, runs in groups if marked)
        return tuple(filter(None, terms))


def tidy(text: str) -> str:
    """The text on one line."""
    return " ".join(clean(" ".join(text.split())).translate(_LIGATURES).split())


def raised(text: str) -> str:
    """A superscript as plain text, so that 10 squared does not become 102."""
    if re.fullmatch(r"[-−]?[\dn]+", text := text.strip()):
        return text.translate(_RAISED)
    if re.fullmatch(r"st|nd|rd|th|TM|\W*", text):
        return text
    return f"^{text}" if re.fullmatch(r"\w+[+−-]?", text) else f"^({text})"
