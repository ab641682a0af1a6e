"""What the classifier measures about an attempt, as named numbers."""

import math
import re

from shared.readings import Reading
from shared.text.forms import Language, folded, language_of
from shared.text.overlap import answer_f1, share_found, terms
from shared.text.sentences import sentences

Features = dict[str, float]

_ASKS = {
    "number": re.compile(
        r"\b(how (many|much|long|old|far)|when|(what|which) (year|date|percent))|몇|얼마|언제|[년연]도"
    ),
    "person": re.compile(r"\bwho|누구|누가|인물|사람은"),
    "reason": re.compile(r"\bwhy\b|\bhow (did|does|do|is|was|will)\b|왜|이유|어떻게"),
}
_NEGATION = re.compile(r"\b(not|no|never|cannot|without|least)\b|n't|않|없|못|아닌")
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_NUMBER = re.compile(r"\d+")
_RANK = re.compile(r"\b(?:first|second|third|last|only|most|\w{3,}est)\b|가장|처음|최초|마지막")
# What a Korean question asks for, as in "높이는 얼마인가?", unless that is as general as "name" or "place".
_FOCUS = re.compile(
    r"(?<!\S)(?!이름|사람|인물|[년연]도|날짜|장소|나라|국가|이유|시기|명칭|제목)([가-힣]{2})[가-힣]*?[은는이가]"
    r" ?(?:\?|$|얼마|몇|언제|누구|무엇|어디|뭐)"
)
_NEARBY_CHARS = 60
_USUAL_WORDS = 90


def language_of_reading(reading: Reading) -> Language:
    return "ko" if reading.model.endswith("-ko") else "en"


def overlap_features(question: str, passage: str) -> Features:
    """The paper's hand-made features, each from 0 to 1."""
    asked, held = terms(question), terms(passage)
    shares = [share_found(asked, terms(sentence)) for sentence in sentences(passage)]
    return {
        "passage_share": share_found(asked, held),
        "best_sentence_share": max(shares, default=0),
        "passage_density": sum(term in asked for term in held) / max(len(held), 1),
    }


def reader_features(question: str, reading: Reading) -> Features:
    """The reader's own signals, and how its answer fits the question and the text."""
    return _doubt(reading) | _shape(question, reading.answer) | _support(question, reading)


def by_length(features: Features, excerpt: str) -> Features:
    """Each feature again, scaled by the excerpt's length: in a short one, the only candidate wins easily."""
    length = math.log((len(excerpt.split()) + 1) / _USUAL_WORDS)
    return {"length": length} | {f"{name} by length": value * length for name, value in features.items()}


def comparison_features(reading: Reading, other: Reading) -> Features:
    """What the other reader made of the same question."""
    given, rival = terms(reading.answer), terms(other.answer)
    return {f"other_{name}": value if other.answer else 0 for name, value in _doubt(other).items()} | {
        "other_declined": not other.answer,
        "agreement": answer_f1(reading.answer, [other.answer], language_of(reading.answer)),
        "containment": max(share_found(given, rival), share_found(rival, given)),
        "same_sentence": reading.sentence == other.sentence,
    }


def _doubt(reading: Reading) -> Features:
    features = {
        **reading.signals,
        "confidence": reading.confidence,
        "confidence_logit": _logit(reading.confidence),
    }
    if "near_probability" in features:
        features["near_logit"] = _logit(features["near_probability"])
    return features


def _shape(question: str, answer: str) -> Features:
    asks = {f"asks_{kind}": bool(pattern.search(folded(question))) for kind, pattern in _ASKS.items()}
    has_number, is_name = bool(_NUMBER.search(answer)), answer[:1].isupper()
    return {
        **asks,
        "number_missing": asks["asks_number"] and not has_number,
        "name_missing": asks["asks_person"] and not is_name,
        "answer_has_number": has_number,
        "answer_is_name": is_name,
        "answer_is_list": bool(re.search(r", | and | or ", answer)),
        "answer_length": math.log1p(len(answer.split())),
        "answer_in_question": share_found(terms(answer), terms(question)),
        "question_length": math.log1p(len(question.split())),
        "question_names": math.log1p(len(_NAME.findall(question))),
    }


def _support(question: str, reading: Reading) -> Features:
    asked, given = terms(question), terms(reading.answer)
    plain, answer, sentence, excerpt = map(
        folded, (question, reading.answer, reading.sentence, reading.excerpt)
    )
    place = max(sentence.find(answer), 0)
    nearby = sentence[max(place - _NEARBY_CHARS, 0) : place + len(answer) + _NEARBY_CHARS]
    return {
        "answer_in_excerpt": share_found(given, terms(excerpt)) if given else 1,
        "answer_mentions": math.log1p(excerpt.count(answer.rstrip("."))),
        "answer_position": max(excerpt.find(answer), 0) / (len(excerpt) + 1),
        "answer_opens_excerpt": excerpt.find(answer) in range(5),
        "sentence_share": share_found(asked, terms(sentence)),
        "nearby_share": share_found(asked, terms(nearby)),
        "negation_unmatched": bool(_NEGATION.search(plain)) and not _NEGATION.search(sentence),
        "numbers_unmatched": any(number not in excerpt for number in _NUMBER.findall(plain)),
        "focus_unmatched": any(focus not in excerpt for focus in _FOCUS.findall(plain)),
        "rank_unmatched": any(word not in excerpt for word in _RANK.findall(plain)),
        "names_unmatched": math.log1p(sum(folded(name) not in excerpt for name in _NAME.findall(question))),
    }


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))
