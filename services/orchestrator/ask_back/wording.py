"""What the words alone say of whether two questions are one. These are the differences that models miss."""

import re
from enum import Enum, auto
from itertools import permutations

from services.orchestrator.ask_back.phrasing import asked_for, core, plain
from services.orchestrator.ask_back.roles import SYMMETRIC, swap_roles
from shared.text.forms import language_of
from shared.text.literals import literals
from shared.text.words import subject_words, words


class Likeness(Enum):
    SAME = auto()
    POSSIBLE = auto()
    DIFFERENT = auto()


# Two questions differ if only one has a match.
_MARKS = (
    r"\b(?:not|no|never|cannot|without|except)\b|n't|않|없|아[닌니닙]|(?:^| )[안못] |못[하한합해]",
    r"\b(?:say|says|said|tell|tells|told|ask|asks|asked)\b(?! (?:me|us)\b)",
    r"\b(?:else|other|another)\b",
)
# They differ if each has its own one of a group.
_RIVALS = (
    (
        r"\b(?:what|which) (?:day|date)\b|날짜|며칠",
        r"\bwhat time\b|몇 ?시",
        r"\b(?:what|which) year\b|몇 ?년",
    ),
    (
        r"\bbefore\b|전에",
        r"\bafter\b|[후뒤]에|다음에",
        r"(?<=\w )(?:when|while|during|if) |때|동안",
        r"\b(?:until|unless)\b",
    ),
    (r"\bdid\b", r"\b(?:should|must)\b"),
    (r"\b(?:can|may)\b", r"\bmust\b"),
    (r"\b(?:think|thinks|thought|feel|feels|felt)\b", r"\b(?:did|does|do) .+ do\b|\bdoing\b"),
)
_OPPOSITES = ({"before", "after"}, {"above", "below"}, {"more", "less"}, {"on", "off"}, {"전", "후"})
_STRANDED = re.compile(r" (of|from|for|with|into)$")
_LETTER_NAME = re.compile(r"(?<= )[A-HJ-Z](?:\+\+|#)?(?![\w'])")
_EMPTY = frozenset({"the", "a", "an", "is", "are", "do", "doe"})
_LIGHT = frozenset(
    {"보이", "사람", "알리", "궁금하", "질문", "가르치", "이유", "방법", "날짜", "장소", "곳", "가능"}
)
_MAX_OWN_WORDS = 3


def likeness(first: str, second: str) -> Likeness:
    (kind_a, rest_a), (kind_b, rest_b) = asked_for(first), asked_for(second)
    if _differ_in_detail(first, second) or _differ_in_grammar(core(first), core(second)):
        return Likeness.DIFFERENT
    words_a, words_b = subject_words(rest_a), subject_words(rest_b)
    if max(len(words_a - words_b), len(words_b - words_a)) > _MAX_OWN_WORDS:
        return Likeness.DIFFERENT
    if language_of(first) == "ko" and _narrows(rest_a, rest_b):
        return Likeness.DIFFERENT
    if kind_a == kind_b:
        return Likeness.SAME if _forms(rest_a) == _forms(rest_b) else Likeness.POSSIBLE
    # "What is the deadline?" may ask when, but only through a word of its own.
    general, special = (rest_b, rest_a) if kind_a else (rest_a, rest_b)
    stands_in = subject_words(general) - subject_words(special) or SYMMETRIC.search(general)
    return Likeness.POSSIBLE if stands_in and not (kind_a and kind_b) else Likeness.DIFFERENT


def swaps_a_word(first: str, second: str) -> bool:
    """Whether each has a word that the other lacks, be it a synonym or not."""
    a, b = (subject_words(asked_for(question)[1]) - _LIGHT for question in (first, second))
    return bool(a - b and b - a)


def _forms(text: str) -> list[str]:
    return [word.form for word in words(text) if word.form not in _EMPTY]


def _differ_in_detail(first: str, second: str) -> bool:
    if literals(first) != literals(second):
        return True
    forms_a, forms_b = ({*plain(text).split(), *_forms(text)} for text in (first, second))
    own_a, own_b = forms_a - forms_b, forms_b - forms_a
    if {name.lower() for name in _LETTER_NAME.findall(f"{first} {second}")} & (own_a | own_b):
        return True
    if any(pair & own_a and pair & own_b for pair in _OPPOSITES):
        return True
    return language_of(first) == "ko" and _swaps_a_syllable(subject_words(first), subject_words(second))


def _differ_in_grammar(first: str, second: str) -> bool:
    if any(bool(re.search(mark, first)) != bool(re.search(mark, second)) for mark in _MARKS):
        return True
    for group in _RIVALS:
        a, b = ({cue for cue in group if re.search(cue, text)} for text in (first, second))
        if a - b and b - a:
            return True
    return _strands_a_preposition(first, second) or swap_roles(first, second)


def _strands_a_preposition(first: str, second: str) -> bool:
    """What it makes against what it is made of: no word stands in for the one left at the end."""
    a, b = (set(_STRANDED.findall(one)) - set(other.split()) for one, other in permutations((first, second)))
    return bool(a or b) and len(subject_words(first)) == len(subject_words(second)) > 1


def _swaps_a_syllable(first: set[str], second: set[str]) -> bool:
    """Sino-Korean opposites share a syllable: 장점 and 단점, 입력 and 출력, 최대 and 최소."""
    return any(
        len(a) == len(b) and any(x == y for x, y in zip(a, b, strict=True))
        for a in first - second
        for b in second - first
    )


def _narrows(first: str, second: str) -> bool:
    """Whether one only adds a word, as 정자 세포 does to 세포. The Korean verifier lets that pass."""
    own_a, own_b = (
        {word for word in subject_words(a) - subject_words(b) - _LIGHT if word not in b.replace(" ", "")}
        for a, b in ((first, second), (second, first))
    )
    return bool(own_a) != bool(own_b)
