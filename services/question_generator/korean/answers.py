"""Finds what to ask in a Korean sentence, from its morphemes."""

import re

from services.question_generator.korean.clauses import ANY, COPULA, DEFINED, MEANS, NOUN, TOPIC, clause
from services.question_generator.korean.morphemes import analyse
from services.question_generator.picks import Kind, Pick

_ASIDE = rf"(?:\(/SSO {ANY}+?\)/SSC )"
_TERM = rf"(?:{NOUN}+{_ASIDE}?)"
_PHRASE = rf"{_TERM}(?:(?:의/JKG |\S+/JC |,/SP |[·/]/S[PW] |(?:및|또는)/MA[GJ] )?{_TERM}){{0,8}}+"
_START = r"^(?:\S+/(?:MAJ|SB) (?:,/SP )?)?+"
_SUBJECT = rf"{_START}(?:{_PHRASE}{TOPIC}(?:,/SP )?)"
_IN_CLAUSE = r"(?:(?!,/SP|은/JX|\S+/EF|(?:으?며|지만|으나|는데)/EC)\S+ )"
_END = r"\S+/EF (?:\S+/SF )?$"
_AFTER_BREAK = rf"(?:{_START}|(?<= 은/JX )|(?<=/EC ,/SP ))"

# In order of preference: a span is of the first kind that finds it.
_PATTERNS: tuple[tuple[Kind, str], ...] = (
    ("definition", rf"{_START}{_PHRASE}(?:{DEFINED}|{TOPIC})(?:,/SP )?({ANY}+\S+/ETM {ANY}+?)(?:{COPULA}|{MEANS}){_END}"),
    ("term", rf"{_START}({_TERM}+)(?:{DEFINED}|{TOPIC}){ANY}+\S+/ETM {ANY}+?(?:{COPULA}|{MEANS}){_END}"),
    ("term", rf"을/JKO (?:\S+/SSO )?({_TERM}+)(?:\S+/SSC )?(?:이/VCP )?이?라고?/\S+ (?:하|부르|일컫)/V"),
    ("reason", rf"{_AFTER_BREAK}({_IN_CLAUSE}{{3,}}?(?:기/ETN 때문/NNB |으?므로/EC |기/ETN 위하/VV 어서?/EC (?!\S+/JX)))"),
    ("method", rf"(?:려면/EC |(?:경우|때)/NNG (?:에/JKB )?(?:은/JX )?|[으다]?면/EC )(?:,/SP )?({_IN_CLAUSE}{{3,}}어야/EC 하/VX \S+/EF )"),
    ("method", rf"{_SUBJECT}({_IN_CLAUSE}{{2,}}?\S+/ETM (?:때|경우)/NNG )"),
    ("method", rf"(?:(?<= 은/JX )|(?<=면/EC ))({_IN_CLAUSE}{{3,}}는/ETM {NOUN}{{1,2}})이/JKS 있/V\S+ {_END}"),
    ("method", rf"(?<!/ETM )(?<!/JKG )(?<![^ ])({_PHRASE})을/JKO (?:통하/VV |(?:이용|사용)/NNG 하/XSV 어)"),
    ("fact", r"(?<![^ ])((?:\S+/SN (?:\S+/NR )*\S+/(?:NNB|SW|SL) )+)"),
    ("fact", rf"(?<![^ ])({_PHRASE})(?=\S+/(?:JK[SOBC]|JX|VCP) )"),
)  # fmt: skip
_EMPTY = re.compile(
    "^(?:때|경우|다음|이후|이전|당시|정도|결과|대부분|일부|모두|자신|관련|필요|뒤|후|전|중)$|적$"
)
_COMPILED = [(kind, re.compile(pattern)) for kind, pattern in _PATTERNS]


def pick_answers(sentence: str) -> list[Pick]:
    morphemes = analyse(sentence)
    keys = clause(morpheme.key for morpheme in morphemes)
    picks: dict[tuple[int, int], Pick] = {}
    for kind, pattern in _COMPILED:
        for match in pattern.finditer(keys):
            first, last = keys.count(" ", 0, match.start(1)), keys.count(" ", 0, match.end(1)) - 1
            span = morphemes[first].start, morphemes[last].end
            opens_word = span[0] == 0 or not sentence[span[0] - 1].isalnum()
            if opens_word and not _EMPTY.search(sentence[span[0] : span[1]]):
                picks.setdefault(span, Pick(*span, kind))
    return list(picks.values())
