"""Faults that can be seen in a question's wording alone."""

import re

from services.question_generator.cues import Cue
from shared.generation import Cause
from shared.text.forms import Language, folded
from shared.text.overlap import share_found, terms

_POINTS_AT_TEXT = {
    "en": re.compile(
        r"\b(?:fig(?:ure)?\.? ?\d|table \d|link\]|the (?:figure|diagram|passage|text|author|chapter|section"
        r"|example|photo|picture|paragraph|article|following|former|latter|other|next|remaining)"
        r"|(?:shown|described|listed|discussed|table) (?:above|below|earlier)|mentioned|here"
        r"|this|these|those(?! (?:that|who|of))|such(?! as)|else|another|also|besides|now)\b"
    ),
    "ko": re.compile(
        r"(?:^| )(?:[이그저]|[이그](?:런|러한|때|렇게)|이[와를는에로]|위의|아래의?|앞의|앞에서|표[의에는]\S*"
        r"|본|또한?|역시"
        r"|그[는가의를]|(?:여기|[이그][것들게건]|그녀|그중|얘)\S*) |그림|표 ?\d|다음과|번째로"
    ),
}
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|he|him|his|she|her)\b(?! (?:called|take|mean|important))")
_ASKS = {
    "en": re.compile(r"\b(?:what|which|who|whom|whose|when|where|why|how)\b.*\?$"),
    "ko": re.compile(r"(?:무엇|무슨|누[구가]|언제|어디|어떤|어느|어떻|어떠|왜|몇|얼마).*\?$|[은는]\?$"),
}
_EMPTY_WORDS = frozenset(
    terms("name called term kind type thing happen use mean example one way 무엇인가 이유 어떤 하는가")
)
_ASKING_WORDS = _EMPTY_WORDS | frozenset(
    terms(
        "many much long often year date time place person people number part purpose reason role function "
        "effect cause result process take make need occur find found known describe main get give located"
    )
)
_ASKS_SEVERAL = re.compile(r"(?:\w+ )?(?:what|which) (?:are )?(?:the )?(?:two|three|four|five) ")
_DEFINES = re.compile(r"\b(?:is|are|means?|refers? to|as) (?:an? |the )?$")
_DEFINING = terms("term word refers means defined")
_UNGRAMMATICAL = re.compile(
    r"name (?:of|for) .* called\?|^wh.*\bwhat\b|^how (?!many|much).*\bwhat\b|\bwhat\?$"
    r"|(?<!ed)(?<!known)(?<!red to) (?:as|by|only|also)\?$"
    r"|\bdoes (?:all|many|most|both|some|(?!an? |each |one )(?:the )?(?:[\w-]+ )?[\w-]+[^siua' ]s) "
)
_ASKS_MEANING = re.compile(
    r"what (?:is|are|do(?:es)?(?=.* mean\?)) (?:an? |the )?"
    r"((?:(?!of |in |for )[\w-]+ ){0,3}?[\w-]+)(?<!ed)(?: mean)?\?"
)
_MOST_GIVEN = 0.6
_MAX_CHARS = {"en": 170, "ko": 110}


def fault(question: str, cue: Cue, language: Language) -> Cause | None:
    text = folded(question)
    if not _ASKS[language].search(text) or _is_garbled(text) or len(text) > _MAX_CHARS[language]:
        return Cause.ILL_FORMED
    if _POINTS_AT_TEXT[language].search(text) or _has_loose_pronoun(text) or _is_empty(text):
        return Cause.NEEDS_PASSAGE
    if _gives_away(text, cue.answer):
        return Cause.GIVES_ANSWER
    if language == "en" and any(
        is_so(text, cue) for is_so in (_is_invented, _is_false_definition, _is_miscounted)
    ):
        return Cause.ILL_FORMED
    return None


def is_usable_answer(answer: str, language: Language) -> bool:
    """Whether a learner could give it without having the passage to point at."""
    text = folded(answer)
    leans = _POINTS_AT_TEXT[language].match(f"{text} ") or re.search(r"\b(?:this|these|those)\b", text)
    return bool(terms(text)) and not leans and _is_balanced(text)


def _is_garbled(text: str) -> bool:
    stutters = re.search(r"\b(\w+(?: \w+){0,3}) \1\b", text)
    return bool(stutters or _UNGRAMMATICAL.search(text)) or text.count("?") > 1 or not _is_balanced(text)


def _is_balanced(text: str) -> bool:
    quotes = len(re.findall(r'(?<!\d)"', text))
    return (
        text.count("(") == text.count(")")
        and text.count("[") == text.count("]")
        and (quotes % 2 == 0 or text.count('"') % 2 == 0)
    )


def _has_loose_pronoun(text: str) -> bool:
    """A pronoun is fine once the question has named something for it to stand for."""
    pronoun = _PRONOUN.search(text)
    return bool(pronoun and _is_empty(text[: pronoun.start()]))


def _is_invented(question: str, cue: Cue) -> bool:
    """Whether it rests on words that the text does not have, or mostly on another sentence."""
    own = set(terms(question)) - _ASKING_WORDS - set(terms(cue.heading))
    foreign = own - set(terms(cue.sentence))
    return len(foreign - set(terms(cue.lead))) > (len(own) > 3) or len(foreign) > max(len(own) / 3, 1)


def _is_false_definition(question: str, cue: Cue) -> bool:
    """A bare "What is oxygen?" has many right answers, unless the sentence sets out to define oxygen."""
    asked = _ASKS_MEANING.fullmatch(question)
    if not asked or len(terms(cue.answer)) < 2:
        return False
    return not (_DEFINES.search(cue.left) and set(terms(cue.left)) <= {*terms(asked[1]), *_DEFINING})


def _is_miscounted(question: str, cue: Cue) -> bool:
    return bool(_ASKS_SEVERAL.match(question)) and not re.search(r",| and | or ", cue.answer)


def _gives_away(question: str, answer: str) -> bool:
    """The question may name the answer's kind ("Which enzyme...?"), but must leave something to say."""
    return share_found(terms(answer), terms(question)) > _MOST_GIVEN


def _is_empty(text: str) -> bool:
    return _EMPTY_WORDS.issuperset(terms(text))
