"""Korean text as morphemes, and morphemes as text again.

A morpheme is written `form/TAG`, with Kiwi's tags. Particles and endings that change with the sound before
them have one spelling here, so that a rule or a model can move them and `spell` makes them agree.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from shared.text.words import kiwi

_ONE_SPELLING = {
    "는/JX": "은/JX",
    "ᆫ/JX": "은/JX",
    "란/JX": "이란/JX",
    "가/JKS": "이/JKS",
    "가/JKC": "이/JKC",
    "를/JKO": "을/JKO",
    "와/JC": "과/JC",
    "와/JKB": "과/JKB",
    "로/JKB": "으로/JKB",
    "은/ETM": "ᆫ/ETM",
    "을/ETM": "ᆯ/ETM",
    "은가/EF": "ᆫ가/EF",
}
_ATTACHED = ("J", "E", "XS", "VCP", "SF", "SP", "SSC", "SO")
_HANGUL = re.compile("[\u1100-\u11ff가-힣]+")
# Kiwi takes the 란 of "X란", or the 이 of "X이라고", for the end of a word that it does not know.
_SWALLOWED = re.compile("(?P<defines>란 )|이[라란]")
_ASIDE = re.compile(r"\([^()]*\)$|[\W_]+$")
# Letters and digits as Koreans read them aloud: those that end in ㄹ, and those in another consonant.
_ENDS_IN_L = re.compile(r"(?:[178LR]|l|[^aeiou]le)$")
_ENDS_IN_CONSONANT = re.compile(r"(?:[036MN]|[mn]|ng|ck|[aeiou][ptkb])$")


class Morpheme(NamedTuple):
    key: str
    tag: str
    start: int
    end: int


def analyse(text: str) -> list[Morpheme]:
    tokens = kiwi().tokenize(text)
    morphemes = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        word, tag, end = "_".join(token.form.split()), token.tag, token.end
        if tag == "EC" and (following is None or following.form == "?"):
            tag = "EF"
        if swallowed := token.oov and len(word) > 2 and _SWALLOWED.match(text, end - 1):
            word, end = word[:-1], end - 1
        # Kiwi may call one word common here and proper there, and then it could not be copied.
        key = f"{word}/{'NNG' if tag == 'NNP' else tag}"
        morphemes.append(Morpheme(_ONE_SPELLING.get(key, key), tag.partition("-")[0], token.start, end))
        if swallowed and swallowed["defines"]:
            morphemes.append(Morpheme("이란/JX", "JX", end, end + 1))
    return morphemes


def form(key: str) -> str:
    return key.rpartition("/")[0]


def tag(key: str) -> str:
    return key.rpartition("/")[2]


def spell(keys: Sequence[str], *sources: Sequence[Morpheme]) -> str:
    """The text of `keys`. Morphemes that were neighbours in a source are spaced as they were there."""
    spaced = {
        (a.key, b.key): a.end < b.start
        for source in sources
        for a, b in pairwise(source)
        if a.start <= b.start
    }
    words = [list(keys[:1])]
    for pair in pairwise(keys):
        if spaced.get(pair, _spaced(*pair)):
            words.append([])
        words[-1].append(pair[1])
    return " ".join(map(_word, words))


def _spaced(before: str, key: str) -> bool:
    counter = tag(before) == "SN" and tag(key) in ("NNB", "NR", "SW")
    return not (counter or tag(key).startswith(_ATTACHED) or tag(before) in ("SSO", "XPN", "SO"))


def _word(keys: Sequence[str]) -> str:
    text = ""
    # Kiwi would contract 누구인가 to 누군가, which means "someone".
    keys = " ".join(keys).replace("이/VCP ᆫ가/EF", "인가/JX").split()
    for is_hangul, run in groupby(keys, lambda key: bool(_HANGUL.fullmatch(form(key)))):
        parts = [(form(key), tag(key), False) for key in run]
        if not is_hangul:
            text += "".join(part[0] for part in parts)
        elif text:
            # Kiwi agrees only with Hangul, so a syllable that sounds alike stands in for what came before.
            text += kiwi().join([(_sound_alike(text), "NNG", False), *parts])[1:]
        else:
            text = kiwi().join(parts)
    return text


def _sound_alike(text: str) -> str:
    spoken = _ASIDE.sub("", text)
    if spoken and _HANGUL.fullmatch(spoken[-1]):
        return spoken[-1]
    return "물" if _ENDS_IN_L.search(spoken) else "밥" if _ENDS_IN_CONSONANT.search(spoken) else "차"
