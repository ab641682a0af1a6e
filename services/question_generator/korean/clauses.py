"""Cuts a Korean sentence down to the clause around its answer, and inflects that clause.

A clause is a string of morphemes, each followed by a space, so that patterns can be regular expressions.
"""

import re
from collections.abc import Iterable

GAP = "[ANS]/ANS "
"""Stands where the answer was."""

ANY = r"(?:\S+ )"
NOUN = r"(?:\S+/(?:NNG|SL|SH|SN|NR|XSN|XPN|SO|W_SERIAL) )"
TOPIC = "은/JX "
DEFINED = r"(?:이란/JX |(?:이/VCP )?란/ETM |이/VCP 라는/ETM 것/NNB 은/JX )"
MEANS = r"(?:을/JKO (?:(?:말|의미|뜻|지칭)/NNG 하/XSV |(?:말하|뜻하|가리키|일컫|이르)/VV\S* ))"
COPULA = "이/VCP "
OPENING = (
    r"(?:\S+/(?:MAJ|SB|SP|SW|SO) |(?:또한?|즉|특히|한편|그래서|다만|먼저|결국|사실|이때|따라서)/\S+ "
    r"|대표/NNG 적/XSN 이/VCP ᆫ/ETM 예/NNG 으로/JKB "
    rf"|예/NNG 을/JKO 들/VV 어/EC |그/MM 밖/NNG 에/JKB |반면/NNG (?:에/JKB )?|(?:{NOUN}|\./SF ){{1,5}}:/\S+ )"
)
"""A word that ties a sentence to the one before, a list's number, or a label with a colon."""

_ASIDE = re.compile(r"\(/SSO (?:(?!\[ANS\])\S+ )*?\)/SSC ")
_OPENING = re.compile(f"^{OPENING}+")
_ENDING = re.compile(r"(?:\S*다/E[FC] |\S+/EC (?=,/SP $))(?:\S+/S[FPE] )*$")
# A bare 고 often joins two verbs inside a modifier, so it ends a clause only after a tense or before a comma.
_JOINT = re.compile(
    r"(?:으?며|으나|지만|[는ᆫ은]데요?)/E[CF] (?:요/JX )?(?:,/SP )?"
    r"|(?:고|나)/EC ,/SP |(?<=/EP )고/EC |(?<=이/VCP )고/EC "
)
_FIRST_TOPIC = re.compile(rf"^(?:{NOUN}|의/JKG |과/JC )+{TOPIC}")
_DESCRIBES = re.compile(r"(?<!있)(?<!없)/(?:VA\S*|XSA\S*|VCP|VCN) (?:지/EC 않/VX )?$")


def clause(keys: Iterable[str]) -> str:
    return "".join(f"{key} " for key in keys)


def around_gap(sentence: str) -> str | None:
    """The clause that holds the gap, with the sentence's topic and with no ending. None for a fragment."""
    sentence = _OPENING.sub("", _ASIDE.sub("", sentence))
    if not _ENDING.search(sentence) and not re.search(rf"{re.escape(GAP)}(?:\S+/SF )?$", sentence):
        return None
    sentence = re.sub(r"\S+/SF $", "", _ENDING.sub("", sentence))
    # A definition is one thought, however many clauses its modifier has.
    is_definition = sentence.startswith(GAP) and re.search(f"(?:{COPULA}|{MEANS})$", sentence)
    parts = [sentence] if is_definition and "이/VCP 고/EC" not in sentence else _JOINT.split(sentence)
    own = _OPENING.sub("", next(part for part in parts if GAP in part))
    if "/EF " in own:
        return None
    topic = _FIRST_TOPIC.match(parts[0])
    if topic and GAP not in parts[0] and TOPIC not in own and not own.startswith(f"{GAP}이/JKS"):
        own = topic[0] + own
    return own


def has_true_subject(stem: str) -> bool:
    """Whether the clause's topic can be marked as its subject. In 폰트는 쓸 수 없다 it is the object."""
    _, topic, rest = stem.partition(TOPIC)
    impersonal = re.search(r"ᆯ/ETM 수/NNB |어야/EC |면/EC 안/MAG ", rest) and "을/JKO " not in rest
    return not topic or not (impersonal or re.search(f"이/JKS |{TOPIC}", rest))


def asking(stem: str) -> str:
    """The clause as a question: 크 becomes 큰가?"""
    return stem + ("ᆫ가/EF " if _DESCRIBES.search(stem) else "는가/EF ") + "?/SF "


def modifying(stem: str) -> str:
    """The clause as it stands before a noun: 물은 끓었 becomes 물이 끓은."""
    stem = re.sub(r"(/JKB )은/JX ", r"\1", stem)
    stem = stem.replace(TOPIC, "이/JKS ", 1)
    if past := re.fullmatch(r"(.*?)(?:[었았였]/EP )+", stem):
        lasting = _DESCRIBES.search(past[1]) or re.search(r"[있없]/V\S+ $", past[1])
        return past[1] + ("었/EP 던/ETM " if lasting else "ᆫ/ETM ")
    return stem + ("ᆫ/ETM " if _DESCRIBES.search(stem) else "는/ETM ")
