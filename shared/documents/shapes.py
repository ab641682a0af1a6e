"""What a piece of text looks like: a sentence, a title, a list item, code or a citation."""

import re

_HANGUL = re.compile("[가-힣]")
_KOREAN_WORD_END = re.compile("[가-힣](?: |$)")
_CLOSERS = r"[\"'”’)\]]*"
_ENDING = re.compile(rf"(?:[.!?。…]|니다|[어아에예세해지네까]요|[한된이있없었았였했는않같]다){_CLOSERS}$")
_NOTE_ENDING = re.compile(r"(?:(?<!포)함|됨|[있없했였었]음|아님|[하되이]며|[하되]고|지만)$")
_INNER_STOP = re.compile(rf"(?:[a-z]{{3}}|[다요])[.!?]{_CLOSERS}[ (]")

BULLET = re.compile(r"[•◦▪▫■□●○◆◇▶►‣⁃·※✓➢\uf000-\uf0ff]\s*|[-*+–]\s+")
NUMBERING = re.compile(r"(?:\(?(?:\d{1,3}|[a-hA-H]|[ivx]{2,4}|[가나다라마ㄱㄴㄷㄹ])[.)]\s+|[①-⑳]\s*)")
OPTION = re.compile(r"\(?[a-eA-E][.)]\s|[①-⑤]")
CAPTION = re.compile(r"[\[<]?(?:Figure|Fig\.|Table|그림|표) ?\d+(?:[.-]\d+)*(?:[.:\]>]|\s+(?![a-z]))")
CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){4}[;:]?\s?[\divx]{1,4}$")

_CODE = re.compile(
    r"(?:[{}]|[)\]\w]\);|\(\);)$|^(?:>>>|\$|#include|#!|//|/\*|<\?)[ /<\w]|^</?[a-z][^<>]*>"
    r"|^(?:def|class) \w+.*:$|^(?:import [\w.]+;?$|from [\w.]+ import )|^[\w-]+=\""
    r"|^(?:return|int|var|let|const)\b.*;$|^[a-z_][\w.]*\(.*\);?$"
)
_CITATION = re.compile(
    r"\((?:1[5-9]|20)\d\d[a-z]?[),]|[,.] (?:1[5-9]|20)\d\d[a-z]?[.;)]|https?://|\bdoi\b|\bISBN\b|\bpp?\. ?\d"
    r"|\bet al\b|^\[[\w+]+\] "
)
_AUTHOR = re.compile(
    r"(?:\[\d+\] |\d+\. )?(?:[A-Z][\w'’-]+, [A-Z]\.|[가-힣]{2,4}[.,]? ?\(\d{4}\)\.)|\[\d+\] "
)


def size(text: str) -> int:
    """The text's length, with a Korean syllable as two letters: it takes a model about that much room."""
    return len(text) if text.isascii() else len(text) + len(_HANGUL.findall(text))


def ends_sentence(text: str) -> bool:
    return bool(_ENDING.search(text[-12:]))


def is_prose(text: str) -> bool:
    """Whether it is made of sentences. A long stretch with no stops, such as a transcript, counts."""
    if size(text) > 200 or _INNER_STOP.search(text):
        return True
    if _HANGUL.search(text):
        words = len(_KOREAN_WORD_END.findall(text))
        noted = words >= 5 and bool(_NOTE_ENDING.search(text.rstrip(".,")))
        return words >= 10 or noted or (" " in text and ends_sentence(text))
    return " " in text and ends_sentence(text)


def is_title(text: str) -> bool:
    """Whether it could name a section. Slides often set whole sentences as headings."""
    if size(text) > 120 or text.endswith((",", ";")) or not any(map(str.isalpha, text)):
        return False
    if text.endswith(("?", "!")) or (text.isascii() and len(text.split()) <= 3):
        return size(text) <= 80
    return not is_prose(text)


def is_code(lines: list[str]) -> bool:
    """Whether lines that nothing marks as code are code all the same."""
    return 2 * sum(bool(_CODE.search(line.strip()[:300])) for line in lines) >= max(len(lines), 1)


def has_citation(text: str) -> bool:
    return size(text) < 600 and bool(_CITATION.search(text))


def is_reference(text: str) -> bool:
    """Whether it is an entry of a reference list, even with no heading to say so."""
    return bool(_AUTHOR.match(text)) and has_citation(text[1:])
