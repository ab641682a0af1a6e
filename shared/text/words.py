"""Words as they are matched: English stems and Korean morphemes."""

import re
import threading
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import Stemmer

from shared.text.forms import folded, language_of

if TYPE_CHECKING:
    from kiwipiepy import Kiwi

_LETTER = r"[^\W_\uac00-\ud7a3\u1100-\u11ff]"
# Keeps C, C++ and C# apart, and 3.14 and don't whole.
_WORD = re.compile(rf"\d+(?:[.,]\d+)+|{_LETTER}+(?:'[a-z]+|(?:\+\+|#)(?!{_LETTER}))?")

_FUNCTION_WORDS = frozenset(
    """a about above after again all also am an and any are aren't as at be because been before being below
    between both but by can can't cannot could did didn't do does doesn't doing don't during each for from had
    has have having he her here hers him his how i i'd i'm if in into is isn't it it's its itself just may me
    might more most must my no nor not of off on once only onto or other our out over own same shall she
    should so some such than that that's the their them then there there's these they they're this those
    through to too uh um under until up us very was wasn't we were what what's when where whereas which while
    who whom whose why will with within won't would you you're your""".split()
)
_KOREAN_CONTENT_TAGS = ("NNG", "NNP", "NR", "VV", "VA", "XR")
_KOREAN_LIGHT_WORDS = frozenset(
    {"하", "되", "있", "없", "같", "대하", "위하", "통하", "의하", "어떻", "그렇", "때"}
)

_FRAMING = frozenset(
    """explain describ defin definit mean meant understand term concept tell briefli brief pleas know discuss
    exact actual 설명 말 말씀 무엇 뭐 정의 개념 의미 뜻 알 간단 간략 주 보 각각 관하""".split()
)

_stemmer = Stemmer.Stemmer("english", 0)
# Neither library may be entered by two threads at once while it loads or fills its buffers.
_stemmer_lock, _kiwi_lock = threading.Lock(), threading.Lock()


class Word(NamedTuple):
    form: str
    is_content: bool


@lru_cache(maxsize=512)
def words(text: str) -> tuple[Word, ...]:
    """Every word in order, without punctuation. English terms inside Korean text are English words."""
    text = folded(text)
    placed = [(match.start(), _english_word(match[0])) for match in _WORD.finditer(text)]
    if language_of(text) == "ko":
        with _kiwi_lock:
            morphemes = kiwi().tokenize(text)
        placed += [(m.start, _korean_word(m.form, m.tag)) for m in morphemes if language_of(m.form) == "ko"]
        placed.sort(key=lambda item: item[0])
    return tuple(word for _, word in placed)


def content_words(text: str) -> list[str]:
    """The words that carry meaning, in order."""
    return [word.form for word in words(text) if word.is_content]


def subject_words(question: str) -> set[str]:
    """What a question is about: its content words, less those that only frame it, such as "explain"."""
    return set(content_words(question)) - _FRAMING


@cache
def kiwi() -> "Kiwi":
    """The Korean analyser. It is large, so English-only processes never load it."""
    from kiwipiepy import Kiwi

    return Kiwi(num_workers=1, load_multi_dict=False)


@lru_cache(maxsize=65536)
def _english_word(word: str) -> Word:
    with _stemmer_lock:
        return Word(_stemmer.stemWord(word), word not in _FUNCTION_WORDS)


def _korean_word(form: str, tag: str) -> Word:
    return Word(form, tag.startswith(_KOREAN_CONTENT_TAGS) and form not in _KOREAN_LIGHT_WORDS)
