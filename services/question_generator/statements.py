"""Which sentences state a fact in a language that there is a writer for."""

import re

from shared.generation import Cause
from shared.text.forms import Language

_MIN_CHARS, _MAX_CHARS = 10, 420

_ENGLISH = frozenset(
    """the of and is are was were to that it for with as by from on at be has have had this which or not its
    their they can into than when because an""".split()
)
# The commonest words of other languages in the Latin alphabet, less those that are English too.
_FOREIGN = frozenset(
    """le la les des du de est et une un dans sont qui que el los las es y en una por con del se il di che è
    della per um uma não são da das dos der die und ist ein eine nicht mit von den zu im het een van och är
    att på og er jest się w z na ve bir bu dan yang adalah dari và là của ja ovat""".split()
)
_WORD = re.compile(r"[^\W\d_]+")

GLOSSARY = re.compile(r"(?P<term>[^:.?!]{2,50}): (?P<meaning>[^:?!]{10,}?)\.?")

_NOT_PROSE = re.compile(
    r"https?://|www\.|\w@\w|[{}|\\]|[=!<>]=|=>|->| [<>] |\w\(\)|;$|\b(?:doi|ISBN|pp)\b|\(\d{4}[a-z]?\)[.,]|©"
)
_NO_FACT = {
    "en": re.compile(
        r"^(?:Hello|Hi|Dear|Welcome|Thanks?|Please|Click|See|Watch|Visit|Read|Try|Think|Imagine|Consider"
        r"|Suppose|Let|Look|Compare|Describe|Explain|Discuss|Identify|Summari[sz]e|Define|Write|Draw|Check"
        r"|(?:Figure|Table|Fig\.) \d+)\b"
        r"|\b(?:I (?:am|was|have|think|will)|[Mm]y|[Yy]ou will|[Ww]e will|[Tt]he following|as follows"
        r"|ha(?:s|ve) been (?:described|discussed)"
        r"|[Tt]his (?:chapter|section|book|lesson|module|course|page|video|photo|figure|diagram|example))\b"
    ),
    "ko": re.compile(
        r"안녕|감사합니다|여러분|(?:^| )(?:제가|저는|저희|내가|너도)"
        r"|(?:다음|아래|위)[과와] 같|겠습니다|바랍니다|[봅합]시다|보았습니다|될 것입니다|시면 "
        r"|(?:^| )(?:본|이|이번) (?:자료|교육|강의|장|절|단원|시간|챕터)(?:[은는이가을를에의]|$| )"
    ),
}
_ENDING = {
    "en": re.compile(r"""[^.!?][.]["'”’)\]]*$"""),
    "ko": re.compile(r"""다[.]?["'”’)]*$"""),
}


def language(text: str) -> Language | None:
    """None for any language but English and Korean."""
    words = _WORD.findall(text.lower())
    if sum(bool(re.search("[가-힣]", word)) for word in words) > len(words) / 5:
        return "ko"
    if sum(not word.isascii() for word in words) > len(words) / 3:
        return None
    english, foreign = (sum(word in known for word in words) for known in (_ENGLISH, _FOREIGN))
    return None if foreign > max(english, 1) or (len(words) > 25 and not english) else "en"


def fault(sentence: str, expected: Language, *, is_entry: bool = False) -> Cause | None:
    """Why the sentence is not worth a question, if it is not. A glossary's entry needs no full stop."""
    if language(sentence) != expected:
        return Cause.NO_FACT if language(sentence) else Cause.UNSUPPORTED_LANGUAGE
    if _NOT_PROSE.search(sentence) or sum(map(str.isalnum, sentence)) < len(sentence) / 2:
        return Cause.NOT_PROSE
    long_enough = len(sentence) >= _MIN_CHARS and len(sentence.split()) >= (3 if expected == "en" else 2)
    if not long_enough or len(sentence) > _MAX_CHARS or _NO_FACT[expected].search(sentence):
        return Cause.NO_FACT
    return None if is_entry or _ENDING[expected].search(sentence) else Cause.NO_FACT
