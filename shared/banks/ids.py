"""Ids for the questions of one file, such that importing it again finds the same ones."""

import hashlib
import re
import unicodedata
from collections import Counter
from pathlib import PureWindowsPath

from msgspec.structs import replace

from shared.errors import Invalid
from shared.questions import Question, checked_question

# What browsers and file managers add to the name of a second copy.
_COPY = re.compile(r"(?: ?\(\d+\)|(?: -)? (?:copy|복사본)(?: \d+)?)+$")


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


class Register:
    """Admits each question of a file once."""

    def __init__(self, file_name: str, default_topic: str) -> None:
        # A Windows path splits at either kind of slash.
        stem = unicodedata.normalize("NFC", PureWindowsPath(file_name).stem[-255:]).casefold()
        self._scope = _COPY.sub("", stem) or default_topic
        self._default_topic = default_topic
        self._places: dict[str, str] = {}
        self._contents: dict[tuple[str, frozenset[str], float | None], str] = {}
        self._wordings: Counter[str] = Counter()

    def admitted(self, place: str, read: Question) -> Question:
        """The question as it is stored. Raises `Invalid` if it is faulty or repeats an earlier one."""
        question = checked_question(
            replace(read, id=read.id or "pending", topic=read.topic or self._default_topic)
        )
        if not read.id:
            scope = question.topic if read.topic else self._scope
            question = replace(question, id=self._derived_id(place, question, scope))
        if question.id in self._places:
            raise Invalid(f"The id “{question.id}” is already used by {self._places[question.id]}.")
        self._places[question.id] = place
        return question

    def _derived_id(self, place: str, question: Question, scope: str) -> str:
        # The answer is left out so that correcting it updates the question. The scope keeps
        # "What is a kernel?" in algebra from replacing the one in operating systems.
        wording = digest(scope.casefold(), " ".join(question.text.split()), *sorted(question.choices))
        content = (wording, frozenset(question.references), question.tolerance)
        if content in self._contents:
            raise Invalid(f"It repeats {self._contents[content]}.")
        self._contents[content] = place
        self._wordings[wording] += 1
        count = self._wordings[wording]
        return wording if count == 1 else f"{wording}-{count}"
