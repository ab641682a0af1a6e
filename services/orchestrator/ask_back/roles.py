"""Whether two questions have the same words in other roles, which encoders and verifiers overlook."""

import re
from itertools import combinations, pairwise

from shared.text.forms import language_of
from shared.text.words import words

SYMMETRIC = re.compile(r"\b(?:and|or|vs|versus|differ\w*|compare\w*)\b")
_PASSIVE = re.compile(
    r"(?P<object>.*\b(?:is|are|was|were|be|been|get|got)\b.*) (?P<verb>\S+) by (?P<agent>.+)"
)
_ASKS_FOR_OBJECT = re.compile(r"(?:what|whom?) (?:do|does|did|can|will|should|must) (.+)")
_LINKS = {"to": "to", "into": "to", "from": "from", "than": "than", "of": "of", "what": "?", "who": "?"}
_ROLES = {
    "subject": "이 가 은 는",
    "object": "을 를",
    "to": "로 으로 에게 에",
    "from": "에서 부터",
    "than": "보다",
}
_ROLE_OF = {particle: role for role, particles in _ROLES.items() for particle in particles.split()}
_GAPS = ("무엇", "뭐", "누구")
_MAX_ORDERED_WORDS = 30


def swap_roles(first: str, second: str) -> bool:
    """The wolf chasing the fox against the fox chasing the wolf; A to B against B to A."""
    if language_of(first) == "ko":
        a, b = _roles(first), _roles(second)
        return any(a[x] == b[y] != a[y] == b[x] for x, y in combinations(a.keys() & b.keys(), 2))
    if SYMMETRIC.search(first) and SYMMETRIC.search(second):
        return False
    order_a, order_b = _active_order(first), _active_order(second)
    places = [order_b.index(form) for form in order_a if form in order_b][:_MAX_ORDERED_WORDS]
    return any(x > y > z for x, y, z in combinations(places, 3))


def _roles(question: str) -> dict[str, str]:
    pairs = pairwise(words(question))
    return {
        noun.form: _ROLE_OF[mark.form]
        for noun, mark in pairs
        if (noun.is_content or noun.form in _GAPS) and mark.form in _ROLE_OF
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
