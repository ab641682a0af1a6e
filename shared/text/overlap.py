"""How much two texts share: cheap terms for matching, and the F1 score of one answer against another."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from shared.text.forms import Language, folded
from shared.text.words import content_words

_HANGUL_RUN = re.compile("[\uac00-\ud7a3]+")
_NOT_ENGLISH = re.compile("[\u1100-\u11ff\uac00-\ud7a3]+")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_KOREAN_MARKS = str.maketrans("", "", "《》〈〉‘’")


def terms(text: str) -> list[str]:
    """English content stems and pairs of Hangul syllables. Pairs match across particles with no analyser."""
    text = folded(text)
    pairs = [run[i : i + 2] for run in _HANGUL_RUN.findall(text) for i in range(max(len(run) - 1, 1))]
    return content_words(_NOT_ENGLISH.sub(" ", text)) + pairs


def share_found(wanted: Sequence[str], among: Sequence[str]) -> float:
    """The share of the distinct `wanted` terms that are `among` the others; 0 if none is wanted."""
    return len(set(wanted) & set(among)) / max(len(set(wanted)), 1)


def answer_f1(answer: str, references: Sequence[str], language: Language) -> float:
    """The best F1 against a reference: by word as in SQuAD, or for Korean by character as in KorQuAD."""
    given = _units(answer, language)
    scores = [0.0]
    for reference in references:
        expected = _units(reference, language)
        if common := (given & expected).total():
            scores.append(2 * common / (given.total() + expected.total()))
    return max(scores)


def _units(text: str, language: Language) -> Counter[str]:
    text = text.lower().translate(_NO_PUNCTUATION)
    if language == "ko":
        return Counter("".join(text.translate(_KOREAN_MARKS).split()))
    return Counter(_ARTICLES.sub(" ", text).split())
