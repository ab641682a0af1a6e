"""Rewrites "What did S V ...?" with its answer in the gap."""

import re
from itertools import pairwise
from typing import NamedTuple

from services.question_generator.rewrites.verbs import PEOPLE_VERBS, VERBS, base_of, past, present

_WHAT = re.compile(r"what (?P<aux>did|does|do) (?P<clause>[^,;:?.]+?) ?[?.]?", re.IGNORECASE)
_DETERMINERS = frozenset({"a", "an", "the", "his", "her", "its", "their", "each", "every"})
_PRONOUNS = frozenset({"i", "you", "we", "he", "she", "it", "they", "this", "that", "these", "those"})
_PREPOSITIONS = frozenset(
    {"to", "for", "from", "with", "in", "into", "on", "at", "of", "about", "during", "by"}
)
_OPENERS = _PREPOSITIONS | {"when", "after", "before", "while", "if"}
_FINITE = frozenset({"is", "are", "was", "were", "has", "have", "had", "can", "will", "do", "does", "did"})
_SPEECH = frozenset({"say", "ask", "tell", "shout", "suggest", "promise", "decide", "prove"})
_GOVERNING = frozenset(
    {"need", "want", "plan", "decide", "choose", "get", "learn", "offer", "promise", "ask"}
)
_MAX_SUBJECT_WORDS, _MAX_PHRASE_WORDS, _MAX_PREDICATE_WORDS = 4, 6, 12


class _Clause(NamedTuple):
    subject: list[str]
    verb: str
    rest: list[str]


def rewritten(question: str, answer: str) -> list[tuple[str, str]]:
    """Each new question after the name of its rule."""
    match = _WHAT.fullmatch(question)
    asked = _clause(match["clause"].split()) if match else None
    if not (match and asked and (told := _filled(asked, re.split(r"[.;:!](?: |$)", answer)[0].split()))):
        return []
    aux, subject, rest = match["aux"].lower(), " ".join(told.subject), " ".join(told.rest)
    made = [("R1" if aux == "did" else "R2", f"Why {aux} {subject} {told.verb} {rest}?")]
    # In the present tense even these verbs take things: "A compiler builds a tree".
    if told.verb in PEOPLE_VERBS and (aux == "did" or re.match(r"(?i)s?he ", answer)):
        made.append(("R3", f"Who {(past if aux == 'did' else present)(told.verb)} {rest}?"))
    return made


def _clause(words: list[str]) -> _Clause | None:
    """The verb is the first known one that is not the head of the subject, as "return" is in "the return"."""
    for place, word in enumerate(words[1 : _MAX_SUBJECT_WORDS + 1], 1):
        subject, rest = words[:place], words[place + 1 :]
        is_noun = subject[-1].lower() in _DETERMINERS | _PREPOSITIONS or (rest and rest[0] in {*VERBS, "do"})
        if word in {*VERBS, "do"} and not is_noun:
            return None if subject[0].lower() in _PRONOUNS else _Clause(subject, word, rest)
    return None


def _filled(asked: _Clause, answer: list[str]) -> _Clause | None:
    """The clause as a whole statement, if the answer plainly says what goes in the gap."""
    verb, predicate = _predicate(asked, answer)
    if verb and verb == asked.verb and asked.rest and asked.rest[0] not in _OPENERS:
        return _Clause(asked.subject, verb, predicate) if predicate[0] == asked.rest[0] else None
    if not _is_gap_plain(asked):
        return None
    if verb and asked.verb in (verb, "do"):
        said = {word.lower() for word in predicate}
        repeated = not asked.rest or asked.rest[-1].lower() in said or asked.rest[-1] in _PREPOSITIONS
        return _Clause(asked.subject, verb, predicate if repeated else predicate + asked.rest)
    if not verb and asked.verb in ("say", "shout") and _is_phrase(asked, answer):
        return asked._replace(rest=['"{}"'.format(" ".join(answer).strip('"')), *asked.rest])
    if verb or asked.verb in {"do", *_SPEECH} or not _is_phrase(asked, answer):
        return None
    phrase = [answer[0].lower() if answer[0].lower() in _DETERMINERS else answer[0], *answer[1:]]
    stranded = bool(asked.rest) and asked.rest[-1] in _PREPOSITIONS
    return asked._replace(rest=asked.rest + phrase if stranded else phrase + asked.rest)


def _is_gap_plain(asked: _Clause) -> bool:
    """Whether the answer belongs right after the verb or at the end. In "need to own" it does not."""
    rest = asked.rest
    governs = asked.verb in _GOVERNING and rest[:1] == ["to"]
    stranded = any(a in _PREPOSITIONS and b in _OPENERS for a, b in pairwise(rest))
    return not rest or (rest[0] in _OPENERS and rest[-1] != "do" and not (governs or stranded))


def _predicate(asked: _Clause, answer: list[str]) -> tuple[str | None, list[str]]:
    """The verb and what follows it, in an answer that is a sentence about the same subject."""
    allowed = {word.lower() for word in asked.subject} | _DETERMINERS | {"he", "she", "it", "they"}
    opening = next((place for place, word in enumerate(answer) if word.lower() not in allowed), 0)
    if not (answer and (opening or asked.verb == "do") and (verb := base_of(answer[opening]))):
        return None, []
    predicate = " ".join(answer[opening + 1 :]).partition(", ")[0].split()
    # A second verb would keep its tense: "Why did she open the door and ran?"
    joined = any(word in ("and", "but", "or") and base_of(after) for word, after in pairwise(predicate))
    balanced = " ".join(predicate).count('"') % 2 == 0
    return (
        (verb, predicate)
        if 0 < len(predicate) <= _MAX_PREDICATE_WORDS and balanced and not joined
        else (None, [])
    )


def _is_phrase(asked: _Clause, answer: list[str]) -> bool:
    words = {word.lower() for word in answer}
    clausal = (
        _FINITE | _PRONOUNS | {"nothing", "none", "no", "not", past(asked.verb), asked.subject[-1].lower()}
    )
    return 0 < len(answer) <= _MAX_PHRASE_WORDS and not words & clausal
