"""What the words alone say of whether two questions are one. These are the differences that models miss."""

import re
from enum import Enum, auto
from itertools import combinations, pairwise

from shared.text.forms import folded, language_of
from shared.text.literals import literals
from shared.text.words import subject_words, words


class Likeness(Enum):
    SAME = auto()
    POSSIBLE = auto()
    DIFFERENT = auto()


# The first that matches names what a question asks for. With none, it is a plain "what" or a yes or no.
_ASKS_FOR = {
    "why": r"\b(?:why|how come|for what reason|what is the reason (?:for|that|why))\b|왜|어째서|이유|까닭",
    "when": r"^when\b|(?<=by )when\b|\bwhen$|\b(?:[oi]n |at )?(?:what|which) (?:day|date|time|year)\b"
    r"|언제|날짜|몇 ?(?:년|시)[에도]",
    "where": r"\bwhere\b|어디|장소",
    "who": r"\bwhom?\b|누구|누가",
    "amount": r"\bhow (?:many|much|long|old|far|often)\b|몇|얼마",
    "how": r"\bhow\b|어떻게|방법",
}
_COURTESY = re.compile(
    r"^(?:(?:hi|hello|hey|sorry|so|and|um|please|teacher|선생님|혹시)\b[,!.]? )*"
    r"(?:(?:(?:can|could|would) you (?:please )?)?(?:tell me|explain|remind me) |do you know |i wonder )?"
    r"|,? (?:please|again|exactly)$"
)
_CONTRACTED = re.compile(r"\b(what|when|where|who|why|how)'?s\b")
_EMPTY = frozenset({"the", "a", "an", "is", "are", "do", "doe"})
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without|except)\b|n't|않|없|아[닌니닙]|(?:^| )[안못] |못[하한합해]"
)
_LETTER_NAME = re.compile(r"(?<= )[A-HJ-Z](?:\+\+|#)?(?![\w'])")
_OPPOSITES = ({"before", "after"}, {"above", "below"}, {"more", "less"}, {"on", "off"}, {"전", "후"})

_SYMMETRIC = re.compile(r"\b(?:and|or|vs|versus|differ\w*|compare\w*)\b")
_PASSIVE = re.compile(
    r"(?P<object>.*\b(?:is|are|was|were|be|been|get|got)\b.*) (?P<verb>\S+) by (?P<agent>.+)"
)
_ASKS_FOR_OBJECT = re.compile(r"(?:what|whom?) (?:do|does|did|can|will) (.+)")
_LINKS = {"to": "to", "into": "to", "from": "from", "than": "than", "of": "of", "what": "?", "who": "?"}
_ROLES = {
    "subject": "이 가 은 는",
    "object": "을 를",
    "to": "로 으로 에게 에",
    "from": "에서 부터",
    "than": "보다",
}
_ROLE_OF = {particle: role for role, particles in _ROLES.items() for particle in particles.split()}
_LIGHT = frozenset({"보이", "사람", "알리", "궁금", "질문", "가르치", "이유", "방법", "날짜", "장소", "곳"})
_MAX_ORDERED_WORDS = 30
_MAX_OWN_WORDS = 3


def plain(text: str) -> str:
    return folded(text).rstrip("?.! ")


def likeness(first: str, second: str) -> Likeness:
    (kind_a, rest_a), (kind_b, rest_b) = _asked(first), _asked(second)
    if _differ_in_detail(first, second) or _swap_roles(_core(first), _core(second)):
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
    stands_in = subject_words(general) - subject_words(special) or _SYMMETRIC.search(general)
    return Likeness.POSSIBLE if stands_in and not (kind_a and kind_b) else Likeness.DIFFERENT


def _core(question: str) -> str:
    return _COURTESY.sub("", _CONTRACTED.sub(r"\1 is", plain(question)))


def _asked(question: str) -> tuple[str, str]:
    """What kind of answer is wanted, and the question without the words that say so."""
    core = _core(question)
    for kind, cue in _ASKS_FOR.items():
        if match := re.search(cue, core):
            # "How many" and "how old" are one kind, but not one question.
            return kind, core if kind == "amount" else f"{core[: match.start()]} {core[match.end() :]}"
    return "", core


def _forms(text: str) -> list[str]:
    return [word.form for word in words(text) if word.form not in _EMPTY]


def _differ_in_detail(first: str, second: str) -> bool:
    if literals(first) != literals(second) or bool(_NEGATION.search(plain(first))) != bool(
        _NEGATION.search(plain(second))
    ):
        return True
    forms_a, forms_b = ({*plain(text).split(), *_forms(text)} for text in (first, second))
    own_a, own_b = forms_a - forms_b, forms_b - forms_a
    if {name.lower() for name in _LETTER_NAME.findall(f"{first} {second}")} & (own_a | own_b):
        return True
    if any(pair & own_a and pair & own_b for pair in _OPPOSITES):
        return True
    return language_of(first) == "ko" and _swaps_a_syllable(subject_words(first), subject_words(second))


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


def _swap_roles(first: str, second: str) -> bool:
    """The wolf chasing the fox against the fox chasing the wolf; A to B against B to A."""
    if language_of(first) == "ko":
        a, b = _roles(first), _roles(second)
        return any(a[x] == b[y] != a[y] == b[x] for x, y in combinations(a.keys() & b.keys(), 2))
    if _SYMMETRIC.search(first) and _SYMMETRIC.search(second):
        return False
    order_a, order_b = _active_order(first), _active_order(second)
    places = [order_b.index(form) for form in order_a if form in order_b][:_MAX_ORDERED_WORDS]
    return any(x > y > z for x, y, z in combinations(places, 3))


def _roles(question: str) -> dict[str, str]:
    pairs = pairwise(words(question))
    return {
        noun.form: _ROLE_OF[mark.form] for noun, mark in pairs if noun.is_content and mark.form in _ROLE_OF
    }


def _active_order(question: str) -> list[str]:
    """The words as they would stand in an active statement, with "?" where the answer goes."""
    if passive := _PASSIVE.fullmatch(question):
        question = f"{passive['agent']} {passive['verb']} {passive['object']}"
    elif asks := _ASKS_FOR_OBJECT.fullmatch(question):
        question = f"{asks[1]} what"
    # In "What is the X of Y?" the question word marks no role, and "Y's X" says the same.
    question = re.sub(r"^(?:what|who) (?:is|are|was|were) ", "", question)
    kept = (word.form if word.is_content else _LINKS.get(word.form) for word in words(question))
    return list(dict.fromkeys(filter(None, kept)))
