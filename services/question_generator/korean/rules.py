"""Questions made by rule. The model first learns from them, and they compete with its own when it serves."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from services.question_generator.korean.clauses import (
    ANY,
    COPULA,
    DEFINED,
    GAP,
    MEANS,
    TOPIC,
    around_gap,
    asking,
    clause,
    has_true_subject,
    modifying,
)
from services.question_generator.korean.morphemes import Morpheme

_IS_WHAT = asking(f"{TOPIC}무엇/NP {COPULA}")
_IS_WHO = asking(f"{TOPIC}누구/NP {COPULA}")
_IS_WHERE = asking(f"{TOPIC}어디/NP {COPULA}")
_IS_WHEN = asking(f"{TOPIC}언제/NP {COPULA}")
_IS_CALLED = asking("을/JKO 무엇/NP 이/VCP 라고/EC 하/VV ")
_DOUBTFUL, _TELLING, _RAMBLING = 0.8, 16, 38
_AT_THAT_TIME = re.compile(r"^(?:에/JKB )?(?:들/VV 어서?/EC )?(?:은/JX )?(?:,/SP )?")
_SUBJECT = re.compile(rf"(?:{TOPIC}|이/JKS )(?:,/SP )?(.+)")


class _Frame(NamedTuple):
    left: str
    answer: str
    right: str
    is_name: bool
    kind: str
    """The last word of a longer answer says what kind of thing it is, and the question may say so too."""


def rule_questions(
    left: Sequence[Morpheme], answer: Sequence[Morpheme], right: Sequence[Morpheme]
) -> list[list[str]]:
    """Ways to ask for the answer, as morphemes. Rules cannot tell who from what, so they offer both."""
    own = around_gap(clause(m.key for m in left) + GAP + clause(m.key for m in right))
    if not own or not answer:
        return []
    before, _, after = own.partition(GAP)
    frame = _Frame(before, clause(m.key for m in answer), after, answer[-1].tag == "NNP", _kind(answer))
    for rule in (
        _reason,
        _duty,
        _condition,
        _definition,
        _term,
        _naming,
        _amount,
        _described,
        _subject,
        _other_noun,
    ):
        if questions := list(rule(frame)):
            return [question.split() for question in questions]
    return []


def rule_confidence(question: Sequence[str]) -> float:
    """Rules keep to the grammar, but cannot supply what a sentence leaves to be understood."""
    text = clause(question)
    unanchored = not re.search(f"{TOPIC}|이/JKS |이란/JX |이/VCP 라고/EC ", text)
    open_ended = re.search(r"무엇/NP 이/JKS 있/V|아니/VCN ᆫ/ETM 것/", text)
    # "…한 것은 무엇인가?" fits too many things unless it says a good deal about them.
    thin = text.endswith(f"것/NNB {_IS_WHAT}") and len(question) < _TELLING
    anecdotal = re.search("[었았]/EP 는가/EF", text) and not re.search("/S[LN] |누구/|언제/|왜/", text)
    return _DOUBTFUL if unanchored or open_ended or thin or anecdotal or len(question) > _RAMBLING else 1.0


def _reason(frame: _Frame) -> Iterator[str]:
    if re.search(r"위하/VV 어서?/E[CF] $", frame.answer):
        noun = "목적/NNG "
    elif re.search(r"(?:때문/NNB |(?:므로|어서)/E[CF] )$", frame.answer):
        noun = "이유/NNG "
    else:
        return
    if frame.right == COPULA:
        if stated := re.fullmatch(rf"(.+/ETM )(?:것/NNB |이유/NNG |까닭/NNG ){TOPIC}", frame.left):
            yield stated[1] + noun + _IS_WHAT
    elif result := re.sub(r"^(?:에/JKB )?(?:,/SP )?", "", frame.right):
        if has_true_subject(frame.left + result):
            yield modifying(frame.left + result) + noun + _IS_WHAT
        if frame.left:
            yield asking(f"{frame.left}왜/MAG {result}")


def _duty(frame: _Frame) -> Iterator[str]:
    if (
        frame.left.count("/NNG") + frame.left.count("/SL") > 2
        and not frame.right
        and re.search(r"어야/EC (?:하|되)/V[XV] \S+/EF $", frame.answer)
    ):
        yield asking(f"{frame.left}어떻/VA-I 게/EC 하/VV 어야/EC 하/VX ")


def _condition(frame: _Frame) -> Iterator[str]:
    result = _AT_THAT_TIME.sub("", frame.right)
    if result and re.search(r"/ETM (?:때|경우)/NNG $", frame.answer):
        yield asking(f"{frame.left}어떤/MM 경우/NNG 에/JKB {result}")
        yield asking(f"{frame.left}언제/MAG {result}")


def _definition(frame: _Frame) -> Iterator[str]:
    term = re.fullmatch(rf"(.+?)({DEFINED}|{TOPIC})(?:,/SP )?", frame.left)
    if not term or not re.fullmatch(f"{COPULA}|{MEANS}", frame.right):
        return
    if re.fullmatch(rf"(?:\S+/(?:SN|NR) {ANY}?)+", frame.answer):
        return
    is_bare_term = not re.search("/(?:JK|ETM)", term[1])
    if term[2] != TOPIC or (is_bare_term and (frame.right != COPULA or "/ETM" in frame.answer)):
        yield asking(f"{term[1]}이란/JX 무엇/NP {COPULA}")
    elif frame.right != COPULA:
        yield asking(f"{term[1]}{TOPIC}무엇/NP {frame.right}")
    else:
        yield term[1] + _IS_WHAT
        if frame.is_name:
            yield from (term[1] + _IS_WHO, term[1] + _IS_WHERE)


def _term(frame: _Frame) -> Iterator[str]:
    meaning = re.fullmatch(rf"({DEFINED}|{TOPIC})(?:,/SP )?({ANY}+?)({COPULA}|{MEANS})", frame.right)
    if meaning and not frame.left and not re.search(r"(?<!것)/NNB $|적/XSN $", meaning[2]):
        if meaning[1] != TOPIC or meaning[3] != COPULA:
            yield meaning[2] + _IS_CALLED
        yield meaning[2] + _IS_WHAT
        if frame.is_name:
            yield meaning[2] + _IS_WHO


def _naming(frame: _Frame) -> Iterator[str]:
    if re.match(r"(?:\S+/SSC )?(?:이/VCP )?이?라고?/\S+ (?:하|부르|일컫)/V", frame.right):
        named = re.fullmatch(r"(.+)을/JKO (?:\S+/SSO )?", frame.left)
        yield from [named[1] + _IS_CALLED] if named else []


def _amount(frame: _Frame) -> Iterator[str]:
    number = re.search(r"\S+/(?:SN|NR) (\S+/(?:NNB|NNG|SW|SL) )?$", frame.answer)
    if not number or not frame.right:
        return
    unit = number[1] or ""
    if re.match("(?:년|월|일|세기|년대)/", unit) and not re.match("동안|간/|만/", frame.right):
        rest = frame.left + _AT_THAT_TIME.sub("", frame.right)
        if not re.match(r"\S+/(?:J|VCP)", rest[len(frame.left) :]):
            yield modifying(rest) + ("해/NNG " if unit == "년/NNB " else "것/NNB ") + _IS_WHEN
            yield asking(f"{frame.left}언제/MAG {rest[len(frame.left) :]}")
            return
    left = re.sub(r"(?:약|총|대략)/MM $", "", frame.left)
    yield asking(left + (f"몇/MM {unit}" if unit else "얼마/NNG ") + frame.right)


def _described(frame: _Frame) -> Iterator[str]:
    """An answer with a long modifier before it is asked for by that modifier alone."""
    modifier = re.split(r"(?<=/EC ),/SP ", frame.left)[-1].split(TOPIC)[-1]
    if modifier.count(" ") >= 6 and re.search(r"[ᆫ는던]/ETM $", modifier):
        yield modifier + (frame.kind or "것/NNB ") + _IS_WHAT
        if frame.is_name:
            yield modifier + "사람/NNG " + _IS_WHO


def _subject(frame: _Frame) -> Iterator[str]:
    rest = _SUBJECT.fullmatch(frame.right.removeprefix("에/JKB "))
    # A subject inside a modifier is not the subject of the whole clause.
    if not rest or (frame.right.startswith("이/JKS") and re.search("/ETM|/EC", rest[1])):
        return
    if frame.left.endswith("/ETM ") or TOPIC in frame.left or rest[1].count(" ") < 3:
        return
    described = modifying(frame.left + rest[1])
    if kind := frame.kind:
        yield described + kind + _IS_WHAT
    yield described + "것/NNB " + _IS_WHAT
    if frame.is_name:
        yield described + "사람/NNG " + _IS_WHO


def _other_noun(frame: _Frame) -> Iterator[str]:
    left, right = frame.left, re.sub(r"^은/JX ", "이/JKS ", frame.right)
    if not re.match(r"\S+/(?:J|VCP)|등/NNB", right) or left.endswith(("/ETM ", "/MM ")):
        return
    if re.search(r"다?는/ETM (?:\S+/NNG ){1,2}$", frame.answer):
        yield asking(f"{left}어떤/MM {frame.answer.rpartition('/ETM ')[2]}{right}")
        return
    if kind := frame.kind:
        yield asking(f"{left}어떤/MM {kind}{right}")
    if place := re.match(r"에서?/JKB ", right):
        yield asking(f"{left}어디/NP {right}")
        if frame.is_name:
            yield modifying(left + right[place.end() :]) + "곳/NNG " + _IS_WHERE
            return
    if right.startswith("에게/") or (frame.is_name and not right.startswith(COPULA)):
        yield asking(f"{left}누구/NP {right}")
    yield asking(f"{left}무엇/NP {right}")
    if last := re.fullmatch(r"을/JKO ((?:(?!\S+/E[CT])\S+ )+)", right):
        yield modifying(left + last[1]) + "것/NNB " + _IS_WHAT


def _kind(answer: Sequence[Morpheme]) -> str:
    *others, last = answer
    is_word = bool(others) and others[-1].end < last.start and last.end - last.start > 1
    is_list = any(morpheme.tag in ("JC", "JKG") for morpheme in others)
    return f"{last.key} " if is_word and not is_list and last.tag == "NNG" else ""
