"""How likely a well-formed question is to be one that a teacher would use, from 0 to 1."""

import math
import re

from services.question_generator.cues import Cue
from services.question_generator.picks import Kind
from services.question_generator.planning import is_incidental
from shared.models.seq2seq import Written
from shared.text.forms import language_of
from shared.text.overlap import share_found, terms

_TAUGHT, _DOUBT = 0.12, 0.1
_COVERAGE_WEIGHT, _USUAL_COVERAGE = 0.2, 0.6
_FEW_TERMS = 3

_EXPLAINS = re.compile(r"^(?:Why|How do(?:es)?) |\b(?:purpose|function|role)\b")
_DEFINES = re.compile(r"^What (?:is|are) ")
_OPEN_ENDED = re.compile(
    r"^What do(?:es)? .* (?:have|use|do|form|contain|include|result in)\?"
    r"|\b(?:would|might|could|an example)\b"
    r"|^What (?:is (?:used|it)|applies|plays|can)\b"
)
_CLUMSY = re.compile(r"^(?!Wh|How|\w+ wh|In [^,]+, (?:wh|how))|\buntil\b|\bdo(?:es)? not\b")
_UNNAMED = re.compile(
    r"\bthe (?:(?:two|three) \w+s|cycle|process|system|method)\b(?! of| by| that| in which)"
)
_VAGUE_ANSWER = re.compile(
    r"(?:\w+ly|more|less|many|some|several|various|different|certain|one of)\b", re.IGNORECASE
)


def promise(question: Written, cue: Cue, kind: Kind) -> float:
    """The writer's own confidence favours short, safe questions, and those often have many right answers."""
    text, confidence = question.text, math.exp(question.log_probability)
    if language_of(text) == "ko":
        return confidence
    covered = share_found(terms(cue.sentence), terms(f"{text} {cue.answer}"))
    teaches = kind != "fact" or bool(_EXPLAINS.search(text))
    doubts = (
        _OPEN_ENDED.search(text),
        _CLUMSY.search(text) and kind != "term",
        _UNNAMED.search(text),
        _VAGUE_ANSWER.match(cue.answer),
        len(terms(text)) <= _FEW_TERMS and not teaches and not _DEFINES.match(text),
        is_incidental(cue.sentence) and not teaches,
        kind == "fact" and (_leans_on_lead(text, cue) or _fits_badly(text, cue.answer)),
    )
    score = confidence + _TAUGHT * teaches + _COVERAGE_WEIGHT * (covered - _USUAL_COVERAGE)
    return max(min(score, 1.0) - _DOUBT * sum(map(bool, doubts)), 0.0)


def _leans_on_lead(question: str, cue: Cue) -> bool:
    """A short question about "the electron" means the one that the sentence before brought in."""
    definite = terms(" ".join(re.findall(r"\bthe ([a-z]+)", question)))
    return len(terms(question)) <= _FEW_TERMS + 1 and not set(definite).isdisjoint(terms(cue.lead))


def _fits_badly(question: str, answer: str) -> bool:
    """A clause where a thing was asked for, a second purpose after the first, or an answer half given."""
    if not question.startswith("What ") or _EXPLAINS.search(question) or "happen" in question:
        return False
    is_clause = re.match(r"(?:(?!that|which|wh)\w+ ){1,5}(?:is|are|was|were) ", answer)
    beyond_kind = terms(question.split(maxsplit=2)[-1])
    half_given = len(terms(answer)) == 2 and share_found(terms(answer), beyond_kind) > 0
    return bool(is_clause) or half_given or (" to " in question and " to " in answer)
