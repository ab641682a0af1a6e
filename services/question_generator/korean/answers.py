"""Finds what to ask in a Korean sentence, from its morphemes.

Only parts of the main clause are picked. A noun from inside a modifier makes a question nobody would ask.
"""

import re
from collections.abc import Iterator

from services.question_generator.korean.clauses import (
    ANY,
    COPULA,
    DEFINED,
    MEANS,
    NOUN,
    OPENING,
    TOPIC,
    clause,
)
from services.question_generator.korean.morphemes import analyse
from services.question_generator.picks import Kind, Pick

# Possessive, or a sentence with many brackets would take for ever to fail.
_ASIDE = r"(?:\(/SSO (?:(?!\)/SSC)\S+ )++\)/SSC )"
_TERM = rf"(?:{NOUN}++{_ASIDE}?+)"
_AND = r"(?:의/JKG |\S+/JC |,/SP |[·/]/S[PW] |(?:및|또는)/MA[GJ] )"
_PHRASE = rf"{_TERM}(?:{_AND}?{_TERM}){{0,8}}+"
_NAME = rf"(?={NOUN}*?\S+/SL |{NOUN}{{2}})(?:{_TERM}++)"
_WORD = r"(?:(?!은/JX|\S+/EF|(?:으?며|지만|으나|는데)/EC)\S+ )"
_PLAIN_WORD = rf"(?:(?!,/SP){_WORD})"
_COMMA = r"(?:,/SP )?"

_START = rf"^{OPENING}*+"
_SUBJECT = rf"{_START}{_WORD}{{0,16}}?(?:{NOUN}|\)/SSC )(?:{DEFINED}|{TOPIC}){_COMMA}"
_END = r"\S+/EF (?:\S+/SF )?$"
_IS = rf"(?:{COPULA}|{MEANS}){_END}"
_AFTER_PARTICLE = r"(?:(?<=/JX )|(?<=/JK[SOB] )|(?<=/EC )|(?<=/MAG ))"
_VERB = r"(?:\S+/MAG )?(?:\S+/NNG \S+/XS[VA] |(?!하/)\S+/V[VA]\S* )"
_LAST_VERB = rf"{_VERB}(?:\S+/EC \S+/VX |ᆯ/ETM 수/NNB 있/V\S+ |\S+/EP )*(?:{_END}|으?며/EC |고/EC ,/SP )"
_IF = r"(?:려면/EC |(?:경우|때)/NNG (?:에/JKB )?(?:은/JX )?|[으다]?면/EC )"
_BECAUSE = r"(?:기/ETN 때문/NNB |으?므로/EC |기/ETN 위하/VV 어서?/EC (?!\S+/JX))"
_AMOUNT = r"(?:\S+/SN (?:\S+/NR )*(?:\S+/NNB |[%℃]/SW |(?:[kcm]?[mgl]|[KMG]B)/SL ))+"

# The best first. Each has one group, the answer.
_PATTERNS: tuple[tuple[Kind, str], ...] = (
    ("term", rf"을/JKO (?:\S+/SSO )?({_TERM}+)(?:\S+/SSC )?(?:이/VCP )?이?라고?/\S+ (?:하|부르|일컫)/V"),
    (
        "definition",
        rf"{_SUBJECT}((?:(?!이/VCP 고/EC|며/EC)\S+ )+?(?:{NOUN}|(?<=는/ETM )것/NNB |\)/SSC )){_IS}",
    ),
    ("term", rf"{_START}({_TERM}+)(?:{DEFINED}|{TOPIC}){ANY}+\S+/ETM {_PHRASE}{_IS}"),
    ("reason", rf"(?:{_SUBJECT}|{_START}(?:{_WORD}+?라도/\S+ )?)({_PLAIN_WORD}{{3,}}?{_BECAUSE})"),
    ("reason", rf"{TOPIC}({_PHRASE}이/JKS [있없]/V\S+ 어서/EC )"),
    ("method", rf"{_SUBJECT}(?:{_WORD}+{_IF})?({_WORD}{{3,}}다?는/ETM {NOUN}{{1,2}})이/JKS 있/V\S+ {_END}"),
    ("method", rf"{_IF}{_COMMA}({_WORD}{{3,}}다?는/ETM {NOUN}{{1,2}})이/JKS 있/V\S+ {_END}"),
    ("method", rf"{_IF}{_COMMA}({_PLAIN_WORD}{{3,}}어야/EC 하/VX \S+/EF )"),
    ("method", rf"{_SUBJECT}({_PLAIN_WORD}{{2,}}?\S+/ETM (?:때|경우)/NNG )(?:\S+/J\S+ )*{_LAST_VERB}"),
    ("method", rf"{TOPIC}({_PHRASE})을/JKO 통하/VV "),
    ("fact", rf"(?<![^ ])({_AMOUNT})"),
    ("fact", rf"(?:{TOPIC}|이/JKS |{_IF}){ANY}*?{_AFTER_PARTICLE}({_PHRASE})\S+/JK[SOBC] {_LAST_VERB}"),
    ("fact", rf"{_START}({_NAME})(?:에/JKB )?{TOPIC}{_WORD}{{7,}}"),
    ("fact", rf"{_START}({_PHRASE})(?:{TOPIC}|이/JKS ){_WORD}{{4,}}{_END}"),
    ("fact", rf"{_START}{_PLAIN_WORD}{{5,}}[ᆫ는]/ETM ({_NAME})(?:도/JX |이/JKS )있/V\S+ {_END}"),
)
_ANY_PHRASE = rf"(?<![^ ])({_PHRASE})(?=\S+/(?:JK[SOBC]|JX|VCP) )"
_EMPTY = re.compile(
    "^(?:때|경우|다음|이후|이전|당시|정도|결과|대부분|일부|모두|자신|관련|필요|만약|도움|확인|사용|뒤|후|전|중)$|적$"
)


def pick_answers(sentence: str) -> list[Pick]:
    """The spans worth a question, the best first."""
    picks: dict[tuple[int, int], Pick] = {}
    for pick in _found(sentence, _PATTERNS):
        picks.setdefault((pick.start, pick.end), pick)
    return list(picks.values())


def noun_phrases(sentence: str) -> list[Pick]:
    """Every span that could be asked for at all, to practise on."""
    return list(_found(sentence, (("fact", _ANY_PHRASE), ("fact", rf"(?<![^ ])({_AMOUNT})"))))


def _found(sentence: str, patterns: tuple[tuple[Kind, str], ...]) -> Iterator[Pick]:
    morphemes = analyse(sentence)
    keys = clause(morpheme.key for morpheme in morphemes)
    for kind, pattern in patterns:
        for match in re.finditer(pattern, keys):
            first, last = keys.count(" ", 0, match.start(1)), keys.count(" ", 0, match.end(1)) - 1
            start, end = morphemes[first].start, morphemes[last].end
            if not sentence[start - 1 : start].isalnum() and not _EMPTY.search(sentence[start:end]):
                yield Pick(start, end, kind)
