"""Whether two entries are one question.

Both the questions and the answers must agree. Calling two questions duplicates hides one from every
learner, so each doubt counts against it.
"""

import re

from services.retriever.entries import Entry
from shared.questions import Question
from shared.text.forms import folded
from shared.text.literals import conflict, literals
from shared.text.words import content_words, subject_words, words

MIN_ENTRY_COSINE = 0.68
"""No pair further apart than this is worth a closer look."""

_SAME_TOPIC_ANSWERS = 0.55
_OTHER_TOPIC_ANSWERS = 0.80
_REWORDED_QUESTIONS = 0.90
_REWORDED_ANSWERS = 0.75
_SHORT_ANSWER_WORDS = 6

_ASKS_FOR = re.compile(
    r"\b(why|how|when|where|who|not|never|before|after)\b(?! do you (?:mean|define))|(왜|이유|어떻게|언제|어디|않)"
)
# Function words that are also what a question can be about: a for loop and a while loop, AND and OR.
_TERMS_TOO = frozenset(
    "for while do and or nor ani all if with this in between up down over under on off".split()
)
_NAME = re.compile(r"(?<![\w+#])[A-Z][A-Za-z]*(?:\+\+|#)?")


def are_duplicates(first: Entry, second: Entry) -> bool:
    a, b = first.question, second.question
    if not (a.is_open and b.is_open):
        return _closed_key(a) == _closed_key(b)
    question_cosine, answer_cosine = (first.vectors * second.vectors).sum(axis=1)
    if folded(a.text) != folded(b.text) and _differ_in_detail(a, b):
        return False
    if _subject(a, b) == _subject(b, a):
        needed = _SAME_TOPIC_ANSWERS
    elif question_cosine >= _REWORDED_QUESTIONS and not _swaps_a_term(a, b):
        needed = _REWORDED_ANSWERS
    else:
        return False
    if folded(a.topic) != folded(b.topic):
        if _tied_to_topic(a, b) or _tied_to_topic(b, a):
            return False
        needed = _OTHER_TOPIC_ANSWERS
    return bool(answer_cosine >= needed) and _answers_can_agree(a.references[0], b.references[0])


def _closed_key(question: Question) -> tuple[object, ...]:
    return folded(question.text), set(question.choices), set(question.references), question.tolerance


def _subject(question: Question, other: Question) -> set[str]:
    """What a question is about. "In Java" adds nothing where the other is filed under Java."""
    return subject_words(question.text) - set(content_words(other.topic))


def _differ_in_detail(a: Question, b: Question) -> bool:
    """Small differences that vectors miss: another number or operator, why for how, A to B for B to A."""
    if literals(a.text) != literals(b.text):
        return True
    if set(_ASKS_FOR.findall(folded(a.text))) != set(_ASKS_FOR.findall(folded(b.text))):
        return True
    forms_a, forms_b = ([word.form for word in words(q.text)] for q in (a, b))
    if (set(forms_a) - set(forms_b)) & _TERMS_TOO and (set(forms_b) - set(forms_a)) & _TERMS_TOO:
        return True
    symmetric = {"and", "vs", "versus", "or", "와", "과"} & set(forms_a)
    return forms_a != forms_b and sorted(forms_a) == sorted(forms_b) and not symmetric


def _swaps_a_term(a: Question, b: Question) -> bool:
    """Whether each has a word of its own where the other does not: stack and queue, C and C++.

    Rewording swaps words too, but then each author's word tends to turn up in the other's answer.
    """
    own_a = _subject(a, b) - _subject(b, a) - set(content_words(b.references[0]))
    own_b = _subject(b, a) - _subject(a, b) - set(content_words(a.references[0]))
    return bool(own_a or own_b)


def _tied_to_topic(question: Question, other: Question) -> bool:
    """Whether one answer names its own topic, as in "a Python file", and the other entry never does."""
    topic = set(content_words(question.topic))
    names = {word for name in _NAME.findall(question.references[0])[1:] for word in content_words(name)}
    names |= set(content_words(question.text))
    return bool(topic & names - set(content_words(f"{other.topic} {other.text} {other.references[0]}")))


def _answers_can_agree(first: str, second: str) -> bool:
    """Vectors put "True" next to "False", and 41 next to 42, so short answers must share their words."""
    if conflict(first, second) or conflict(second, first):
        return False
    shorter, longer = sorted((first, second), key=lambda text: len(words(text)))
    if len(words(shorter)) > _SHORT_ANSWER_WORDS:
        return True
    if len(words(longer)) <= _SHORT_ANSWER_WORDS and literals(first) != literals(second):
        return False
    forms = content_words(shorter) or [word.form for word in words(shorter)]
    return set(forms) <= {word.form for word in words(longer)}
