"""Numbers as people write and say them."""

import re
from fractions import Fraction

from shared.text.forms import folded

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"백": 100, "천": 10**3, "만": 10**4, "억": 10**8}

_NUMBER = re.compile(
    r"(?P<sign>(?<![\w)])-|\bminus )?(?:"
    r"(?<![a-z\d.^])(?P<digits>(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:[.,]\d{1,30})?|(?<!\w)\.\d{1,30})"
    r"(?:e(?P<exponent>[-+]?\d{1,3})\b|/(?P<divisor>[1-9]\d{0,9})\b)?"
    rf"|\b(?:(?P<tens>{'|'.join(_TENS.split())})[- ](?=(?:{'|'.join(_SMALL.split()[1:10])})\b))?"
    rf"(?P<word>{'|'.join(_VALUES)})\b"
    r")(?: (?P<scale>hundred|thousand|million|billion)\b|(?P<korean_scale>[백천억]|만(?!큼)))?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r",(?=\d+$)")


def numbers_in(text: str) -> list[Fraction]:
    """Every number in the text, in order: 1,200 and 3.5 and 3,5 and 1/2 and 6e23 and twenty-one."""
    return [_value(match) for match in _NUMBER.finditer(folded(text))]


def read_number(text: str) -> Fraction | None:
    """The text's number, if it holds exactly one."""
    found = set(numbers_in(text))
    return found.pop() if len(found) == 1 else None


def _value(match: re.Match[str]) -> Fraction:
    if digits := match["digits"]:
        if not _GROUPED.fullmatch(digits):
            digits = _DECIMAL_COMMA.sub(".", digits)
        value = Fraction(digits.replace(",", ""))
        value *= Fraction(10) ** int(match["exponent"] or 0) / int(match["divisor"] or 1)
    else:
        value = Fraction(_VALUES[match["word"]] + _VALUES.get(match["tens"], 0))
    value *= _SCALES.get(match["scale"] or match["korean_scale"], 1)
    return -value if match["sign"] else value
