"""Finds what to ask in an English sentence, where its form says so. The model picks in the others."""

import re
from collections.abc import Sequence

from services.question_generator.picks import Kind, Pick

_CALLED = r"\b(?:called|known as|termed|referred to as) (?:an? |the )?[\"“]?"
_PATTERNS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("term", re.compile(rf"{_CALLED}((?:[\w-]+ ){{0,2}}[\w-]+)(?=[\"”,.;]| \()")),
    ("reason", re.compile(r"(?<=\w),? (because (?!of)[^,;.()]{15,120})(?=\.$)")),
)
_GOES_ON = re.compile(r"(?: (?:of|and|or|that)\b|, (?=[\w -]{1,30},? (?:and|or) ))")
_REST = re.compile(r"[^,;:.()—]{1,70}(?=[,;:.(—]|$)")
_NEW_VERB = re.compile(r" (?:and|or) (?:then|\w+(?:s|ed) (?!of|and|in)\w)")
_HALF = re.compile(r"\b(?:and|or|of|the other) (?:the |an? )?$")
_NAMED_NEXT = re.compile(r",? (?:called|known as|termed)\b|:")
_CLAUSE = re.compile(r"(?:they|it|which|in which|where|who)\b", re.IGNORECASE)


def marked_answers(sentence: str, terms: Sequence[str]) -> list[Pick]:
    picks = [Pick(*match.span(1), kind) for kind, pattern in _PATTERNS if (match := pattern.search(sentence))]
    return [*picks, *filter(None, (located(term, sentence, "term") for term in terms))]


def located(words: str, sentence: str, kind: Kind) -> Pick | None:
    """Where the words stand whole in the sentence. The model may have changed their case or their spacing."""
    pattern = r"\s*".join(map(re.escape, words.strip(" .,;").replace(" ", "")))
    match = re.search(rf"(?<![\w-]){pattern}(?![\w-])", sentence, re.IGNORECASE) if pattern else None
    return Pick(*match.span(), kind) if match else None


def completed(pick: Pick, sentence: str) -> Pick | None:
    """The pick as a whole phrase. None if it is half of a pair, or only describes a term that follows."""
    start, end, _ = pick
    if _HALF.search(sentence, 0, start) or _NAMED_NEXT.match(sentence, end) or _CLAUSE.match(sentence, start):
        return None
    if not _GOES_ON.match(sentence, end):
        return pick
    rest = None if _NEW_VERB.match(sentence, end) else _REST.match(sentence, end)
    return pick._replace(end=end + len(rest[0].rstrip())) if rest and start else None
