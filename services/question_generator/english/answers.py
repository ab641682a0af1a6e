"""Finds what to ask in an English sentence, where its form says so. The model picks in the others."""

import re
from collections.abc import Sequence

from services.question_generator.picks import Kind, Pick

_CALLED = r"\b(?:called|known as|termed|referred to as) (?:an? |the )?[\"“]?"
_PATTERNS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("term", re.compile(rf"{_CALLED}((?:[\w-]+ ){{0,2}}[\w-]+)(?=[\"”,.;]| \()")),
    ("reason", re.compile(r"(?<=\w),? (because (?!of)[^,;.()]{15,120})(?=\.$)")),
)


def marked_answers(sentence: str, terms: Sequence[str]) -> list[Pick]:
    picks = [Pick(*match.span(1), kind) for kind, pattern in _PATTERNS if (match := pattern.search(sentence))]
    return [*picks, *filter(None, (located(term, sentence, "term") for term in terms))]


def located(words: str, sentence: str, kind: Kind) -> Pick | None:
    """Where the words stand whole in the sentence. The model may have changed their case or their spacing."""
    pattern = r"\s*".join(map(re.escape, words.strip(" .,;").replace(" ", "")))
    match = re.search(rf"(?<![\w-]){pattern}(?![\w-])", sentence, re.IGNORECASE) if pattern else None
    return Pick(*match.span(), kind) if match else None
