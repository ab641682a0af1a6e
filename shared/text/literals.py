"""The parts of a text that must match exactly, and that models blur: numbers, formulas and negating prefixes."""

import re

from shared.text.forms import folded
from shared.text.numbers import numbers_in
from shared.text.words import Word, words

_ORDER = re.compile(r"(?<![a-z])[oθω] ?\(((?:[^()]|\([^()]{0,20}\)){1,40})\)")
_OPERATOR = re.compile(
    r"===?|!==?|<=|>=|\+\+|--|&&|\|\||<<|>>|\*\*|(?<=[\w)] )[-+*/%<>^&|](?= [\w(])|(?<=\d)[+*/%^](?=\d)|(?<=[a-z])#"
)
_LIST_MARK = re.compile(r"(?:^|(?<=[.:;] ))\(?\d[.)](?= )")
_UNIT = re.compile(
    r"\d ?°? ?(%|(?:[kmgt]?b|[kmc]?m|[km]?g|[fck])\b|bit|byte|sec|min|hour|day|week|month|mile|feet|inch"
    r"|비트|바이트|초|분|시간)|(kelvin|fahrenheit|celsius|percent)"
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|rather|instead)\b|n't|않|아니|없|못")
_NEGATING_PREFIXES = ("a", "un", "in", "im", "ir", "il", "non", "dis", "anti", "비", "불", "무")
_TERM = re.compile(r"[a-z]+|[가-힣]{2,}")
_ENDINGS = ("", "ly", "s", "ity")
_MIN_STEM_LETTERS = 6
# In a longer reference a number or a term may be only an example, so it is left to the verifier.
_SHORT_REFERENCE_WORDS = 15


def orders(text: str) -> set[str]:
    """Orders of growth such as O(n log n), spelled one way, with terms and factors in a fixed order."""
    return {"+".join(sorted(map(_product, order.split("+")))) for order in _ORDER.findall(folded(text))}


def _product(term: str) -> str:
    for written, meant in (("**", "^"), (" squared", "^2"), (" cubed", "^3"), ("lg", "log")):
        term = term.replace(written, meant)
    factors = re.findall(r"(?:log)?.(?:\^.|!)?", re.sub(r"[ *·×()|]|(?<=log)_?2", "", term))
    return "".join(sorted(factors)).replace("nn", "n^2")


def quantities(text: str) -> set[float]:
    """Numbers, apart from those in an order of growth and those that count a list."""
    return {
        float(number)
        for number in numbers_in(_LIST_MARK.sub(" ", _ORDER.sub(" ", folded(text))))
        if abs(number) < 10**300
    }


def literals(text: str) -> tuple[set[float], set[str], list[str]]:
    return quantities(text), orders(text), sorted(_OPERATOR.findall(_ORDER.sub(" ", folded(text))))


def conflict(reference: str, text: str, given: str = "") -> bool:
    """Whether the text puts something else in place of the reference's one order of growth, number or term.

    What stands in `given`, the question, is common ground and never a conflict.
    """
    expected, said = orders(reference) - orders(given), orders(text) - orders(given)
    if expected and said and not expected & said:
        return True
    if len(reference.split()) > _SHORT_REFERENCE_WORDS:
        return False
    return _flips_a_term(reference, text) or _changes_a_number(reference, text, given)


def _changes_a_number(reference: str, text: str, given: str) -> bool:
    common = quantities(given) | {1.0}  # "One" is as often a pronoun.
    expected, said = quantities(reference) - common, quantities(text) - common
    if len(expected) != 1 or len(said) != 1 or expected == said:
        return False
    # The same amount in another unit, or rounded, is for the verifier to judge.
    [number] = expected
    rounded = any(other != number and _rounds_to(number, other) for other in said)
    return not rounded and set(_UNIT.findall(folded(text))) <= set(
        _UNIT.findall(folded(f"{reference} {given}"))
    )


def _rounds_to(first: float, second: float) -> bool:
    """Whether two measurements could be one. Whole numbers the size of a year or less are exact."""
    exact = first.is_integer() and second.is_integer() and max(abs(first), abs(second)) < 3000
    return not exact and abs(first - second) <= 0.03 * abs(first)


def _flips_a_term(reference: str, text: str) -> bool:
    """`asynchronous` for `synchronous`, where neither side has the other's form or a "not" to undo it."""
    if _NEGATION.search(folded(f"{reference} {text}")):
        return False
    expected, said = (
        {*_TERM.findall(re.sub(r"\bnon[- ]", "non", folded(side)))} for side in (reference, text)
    )

    def has(terms: set[str], wanted: str) -> bool:
        """Korean words carry particles, and English ones a few endings."""
        return any(
            term.startswith(wanted) and (term[len(wanted) :] in _ENDINGS or not term.isascii())
            for term in terms
        )

    return any(
        has(other, prefix + stem) and not has(other, stem) and not has(one, prefix + stem)
        for one, other in ((expected, said), (said, expected))
        for stem in map(_stem, one)
        for prefix in _NEGATING_PREFIXES
        if stem and prefix.isascii() == stem.isascii()
    )


def _stem(term: str) -> str:
    """Empty for a term so short that a prefix would make another word by accident, as in "discover"."""
    if term.isascii():
        return stem if len(stem := re.sub(r"(?:ly|s|ity)$", "", term)) >= _MIN_STEM_LETTERS else ""
    first, *rest = words(term) or [Word("", False)]
    return (
        first.form
        if first.is_content and len(first.form) > 1 and not any(w.form == "하" for w in rest)
        else ""
    )
