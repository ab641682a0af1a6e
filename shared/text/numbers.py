"""Numbers as people write and say them."""

import re
from collections.abc import Sequence
from fractions import Fraction

from shared.text.forms import folded

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"백": 100, "천": 10**3, "만": 10**4, "억": 10**8}

_ONES = "|".join(_SMALL.split()[:10])
_WORD = rf"(?:(?:{'|'.join(_TENS.split())})[- ](?:{_ONES})|{'|'.join(_VALUES)})\b"
_DIGITS = r"(?:(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:[.,]\d{1,30})?|(?<!\w)\.\d{1,30})"
_SCALE = r"(?: (?:hundred|thousand|million|billion)\b|[백천억]|만(?!큼))"
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w)])[-–]|\b(?:minus|negative) |(?:마이너스|영하) ?)?(?:"
    rf"(?<![a-z\d.^])(?P<base>{_DIGITS})"
    r"(?:(?:e| ?[x×*] ?10\^)(?P<exponent>[-+]?\d{1,3})\b|\^(?P<power>\d{1,2})\b|[/⁄](?P<divisor>[1-9]\d{0,9})\b)"
    rf"|(?<![a-z\d.^])(?P<written>{_DIGITS}(?:{_SCALE}{{1,3}}(?:(?<=[백천만억]) ?{_DIGITS}(?=[백천만])"
    rf"{_SCALE}{{1,3}}){{0,4}}(?:(?<=[백천만억])\d{{1,4}})?)?)"
    rf"|\b(?P<century>(?:eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|twenty) )"
    rf"(?P<year>(?:oh (?:{_ONES})\b|(?!(?:{_ONES})\b){_WORD}))"
    rf"|\b(?P<spoken>{_WORD}(?:{_SCALE}{{1,3}}(?:(?: and)? {_WORD})?){{0,4}})"
    rf"(?: point(?P<decimals>(?: (?:{_ONES})\b){{1,12}}))?"
    r")"
)
_PART = re.compile(rf"{_DIGITS}|[a-z]+|[백천만억]")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r",(?=\d+$)")


def numbers_in(text: str) -> list[Fraction]:
    """Every number in the text, in order: 1,200 and 3,5 and 1/2 and 3×10^5 and "two hundred and six" and 3만 5천."""
    return [
        -_magnitude(match) if match["sign"] else _magnitude(match) for match in _NUMBER.finditer(folded(text))
    ]


def read_number(text: str) -> Fraction | None:
    """The text's number, if it holds exactly one."""
    found = set(numbers_in(text))
    return found.pop() if len(found) == 1 else None


def _magnitude(match: re.Match[str]) -> Fraction:
    if match["base"]:
        value = _digits(match["base"]) ** int(match["power"] or 1)
        return value * Fraction(10) ** int(match["exponent"] or 0) / int(match["divisor"] or 1)
    if match["century"]:
        return 100 * _sum(_PART.findall(match["century"])) + _sum(_PART.findall(match["year"]))
    decimals = "".join(str(_VALUES[word]) for word in (match["decimals"] or "").split())
    return _sum(_PART.findall(match["written"] or match["spoken"])) + Fraction(f"0.{decimals}0")


def _sum(parts: Sequence[str]) -> Fraction:
    """A scale multiplies all that comes before it and is smaller: 2 thousand 3 hundred, or 5천만."""
    terms: list[Fraction] = []
    for part in parts:
        if scale := _SCALES.get(part):
            smaller = Fraction(terms.pop())
            while terms and terms[-1] < scale:
                smaller += terms.pop()
            terms.append(smaller * scale)
        elif not part.isalpha():
            terms.append(_digits(part))
        elif part in _VALUES:
            terms.append(Fraction(_VALUES[part]))
    return sum(terms, Fraction(0))


def _digits(digits: str) -> Fraction:
    if not _GROUPED.fullmatch(digits):
        digits = _DECIMAL_COMMA.sub(".", digits)
    return Fraction(digits.replace(",", ""))
