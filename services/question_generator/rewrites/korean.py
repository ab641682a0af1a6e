"""Rewrites "S는 무엇을 V?" with its answer in the gap: "S는 왜 O를 V?" and "누가 O를 V?"."""

import re
from collections.abc import Sequence

from services.question_generator.korean.morphemes import Morpheme, analyse, form, spell

_WHAT = re.compile(
    r"(?P<subject>[^,.?]+?(?:[은는이가]|께서)) "
    r"(?P<before>(?:\S+ ){0,3}?)(?:무엇을|뭘|뭐를) (?P<verb>[^,.?]+)\??"
)
_OF_STATE = re.compile(
    "의미|뜻하|뜻합|뜻해|말하|말합|가리키|가리킵|나타내|나타냅|포함|지칭|일컫|통[해하]|위[해하]"
)
_OF_PEOPLE = re.compile(
    "만들|창제|발명|발견|편찬|세[우웠]|건국|[쓰썼]|[짓지][었는나]|그[리렸]|주장|제안|먹|샀|읽|물리[치쳤]|개발|건설"
)
_PRONOUNS = ("그", "그녀", "그것", "이것", "나", "저", "당신", "우리", "여러분", "너")
_NOUN_TAGS = ("NN", "NR", "SL", "SN", "SH", "XSN", "XPN", "JKG", "JC", "MM")
_MAX_OBJECT_MORPHEMES = 8


def rewritten(question: str, answer: str) -> list[tuple[str, str]]:
    """Each new question after the name of its rule."""
    match = _WHAT.fullmatch(question)
    # In "X의 무엇을" the answer is only part of the object.
    if (
        not match
        or match["before"].endswith("의 ")
        or _OF_STATE.search(match["verb"])
        or match["subject"][:-1] in _PRONOUNS
    ):
        return []
    verb = [m for m in analyse(question) if m.start >= match.start("verb")]
    # A bare 하다 stands for any action, and an embedded clause may own the gap.
    is_simple = form(verb[0].key) != "하" and not any(m.tag.startswith(("J", "ETM")) for m in verb[:-1])
    if not (is_simple and (thing := _object(analyse(answer), verb[0]))):
        return []
    rest = f"{spell([*(m.key for m in thing), '을/JKO'], thing)} {match['verb'].strip()}?"
    is_past = any(m.tag == "EP" and form(m.key) in ("었", "았", "였") for m in verb)
    made = [("R1" if is_past else "R2", f"{match['subject']} {match['before']}왜 {rest}")]
    if is_past and _OF_PEOPLE.match(match["verb"]) and match["subject"].count(" ") <= 1:
        made.append(("R3", f"누가 {match['before']}{rest}"))
    return made


def _object(answer: Sequence[Morpheme], verb: Morpheme) -> Sequence[Morpheme]:
    """The noun phrase that is the whole answer, or that is the object of the question's own verb in it."""
    ends = [i for i, m in enumerate(answer[:-1]) if m.tag == "JKO" and answer[i + 1].key == verb.key]
    end = ends[0] if ends else next((i for i, m in enumerate(answer) if not _is_nominal(m)), len(answer))
    start = end
    while start and _is_nominal(answer[start - 1]):
        start -= 1
    if ends:  # A modifier that is left behind would change what is asked.
        is_whole = not start or answer[start - 1].tag != "ETM"
    else:
        is_whole = all(m.tag in ("VCP", "EF", "EP", "SF", "JKO") for m in answer[end:])
    return answer[start:end] if is_whole and end - start <= _MAX_OBJECT_MORPHEMES else ()


def _is_nominal(morpheme: Morpheme) -> bool:
    return morpheme.tag.startswith(_NOUN_TAGS)
