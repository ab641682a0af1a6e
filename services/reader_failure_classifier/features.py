"""What the classifier measures about an attempt, as named numbers."""

import math
import re

from shared.readings import Attempt, Reading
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
_NEARBY_CHARS = 60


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


def reader_features(attempt: Attempt) -> Features:
    """The reader's own signals, how its answer fits the question, and what the other reader made of it."""
    features = _doubt(attempt.reading) | _fit(attempt.question, attempt.reading)
    if other := attempt.other:
        language = language_of(attempt.reading.answer)
        given, rival = terms(attempt.reading.answer), terms(other.answer)
        features |= {f"other_{name}": value if other.answer else 0 for name, value in _doubt(other).items()}
        features |= {
            "other_declined": not other.answer,
            "agreement": answer_f1(attempt.reading.answer, [other.answer], language),
            "containment": max(share_found(given, rival), share_found(rival, given)),
            "same_sentence": attempt.reading.sentence == other.sentence,
        }
    return features


def _doubt(reading: Reading) -> Features:
    features = {
        **reading.signals,
        "confidence": reading.confidence,
        "confidence_logit": _logit(reading.confidence),
    }
    if "near_probability" in features:
        features["near_logit"] = _logit(features["near_probability"])
    return features


def _fit(question: str, reading: Reading) -> Features:
    asked, given = terms(question), terms(reading.answer)
    plain, sentence, excerpt = folded(question), folded(reading.sentence), folded(reading.excerpt)
    place = max(sentence.find(folded(reading.answer)), 0)
    nearby = sentence[max(place - _NEARBY_CHARS, 0) : place + len(reading.answer) + _NEARBY_CHARS]
    asks = {f"asks_{kind}": bool(pattern.search(plain)) for kind, pattern in _ASKS.items()}
    has_number, is_name = bool(_NUMBER.search(reading.answer)), reading.answer[:1].isupper()
    return {
        **asks,
        "number_missing": asks["asks_number"] and not has_number,
        "name_missing": asks["asks_person"] and not is_name,
        "answer_has_number": has_number,
        "answer_is_name": is_name,
        "answer_length": math.log1p(len(reading.answer.split())),
        "answer_in_question": share_found(given, asked),
        "answer_in_excerpt": share_found(given, terms(reading.excerpt)) if given else 1,
        "answer_is_quoted": folded(reading.answer).rstrip(".") in excerpt,
        "answer_is_list": bool(re.search(r", | and | or ", reading.answer)),
        "question_length": math.log1p(len(question.split())),
        "excerpt_length": math.log1p(len(reading.excerpt.split())),
        "sentence_share": share_found(asked, terms(reading.sentence)),
        "nearby_share": share_found(asked, terms(nearby)),
        "negation_unmatched": bool(_NEGATION.search(plain)) and not _NEGATION.search(sentence),
        "numbers_unmatched": any(number not in excerpt for number in _NUMBER.findall(plain)),
        "names_unmatched": math.log1p(sum(folded(name) not in excerpt for name in _NAME.findall(question))),
    }


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))
