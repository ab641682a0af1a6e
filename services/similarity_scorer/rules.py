"""What can be told from the words alone, before and after the verifier."""

import re

from shared.questions import Question
from shared.text.forms import folded, language_of
from shared.text.words import content_words, words

_DONT_KNOW = re.compile(
    r"(?:(?:um+|uh+|hmm+|well|sorry|honestly|really|i|i'm|am|have|음|어|아|그건|저는?|잘|전혀|죄송합니다|죄송해요) ?)*"
    r"(?:(?:don'?t|do not|can'?t|cannot) (?:really )?(?:know|remember|recall)|no (?:idea|clue)|not sure"
    r"|idk|dunno|forg[oe]t"
    r"|모르겠\w*|모릅니다|몰라\w*|모름|모른다|기억이? ?(?:잘 )?(?:안 ?나|나지 않)\w*)"
    r"(?: (?:sorry|that|this|it|one|the answer|죄송합니다|죄송해요))*"
)
_DONT_KNOW_CHARS = 80
_MIN_KEYWORDS = 4
_MIN_FUNCTION_SHARE = 0.2


def is_a_reference(question: Question, text: str) -> bool:
    return _plain(text) in map(_plain, question.references)


def is_no_attempt(question: Question, text: str) -> bool:
    """Whether the text is "I don't know", only punctuation, or the question again."""
    spoken = _letters(text)
    if len(spoken) <= _DONT_KNOW_CHARS and _DONT_KNOW.fullmatch(spoken):
        return True
    if not spoken:
        return all(map(_letters, question.references))
    # Word for word only: "Is a tuple mutable?" is rightly or wrongly answered by "A tuple is mutable".
    return spoken.replace(" ", "") == _letters(question.text).replace(" ", "")


def is_keyword_list(reference: str, text: str) -> bool:
    """Whether the text strings terms together where the reference relates them to each other."""
    terms = content_words(text)
    if len(terms) < _MIN_KEYWORDS or len(terms) < len(words(text)) or _is_list(reference):
        return False
    # A terse claim, "stack reverses order", keeps its verb or its order; a list is cut up or shuffled.
    places = [content_words(reference).index(term) for term in terms if term in content_words(reference)]
    cut_up = len(re.findall(r"[,;/\n]", text)) >= _MIN_KEYWORDS - 1
    return cut_up or (language_of(text) == "en" and len(places) >= _MIN_KEYWORDS and places != sorted(places))


def _is_list(reference: str) -> bool:
    function_words = sum(not word.is_content for word in words(reference))
    enumerates = max(reference.count(mark) for mark in ",;\n:") >= 2 or reference.count(". ") >= 3
    return enumerates or function_words < _MIN_FUNCTION_SHARE * len(words(reference))


def _plain(text: str) -> str:
    return folded(text).rstrip(".")


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", folded(text)))
