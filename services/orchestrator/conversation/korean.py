"""Writes the last exchange into a Korean follow-up, which as often drops its subject as uses a pronoun."""

import re

from services.orchestrator.conversation.exchanges import Exchange

_ASKING = r"왜|언제|어디|어떻게|어째서|누가|누구|무엇|무슨|뭐|뭔|뭘|얼마|몇|어떤|어느"
_ASKING_WORD = re.compile(rf"(?<!\S)(?:{_ASKING})\S*")
_OPENING = re.compile(r"^(?:(?:그럼|그러면|그런데|근데|그래서|그리고),? )+")
_PRONOUN = re.compile(
    r"(?<!\S)(?:(?:그녀|그들|그것|이것|그거|이거|그 사람|그분|거기|그곳)"
    r"(?P<particle>[은는이가을를의에도]|에서|에게|서)?"
    r"|그(?P<after>[는가를의]|에게)|(?P<short>[그이][게건걸]))(?!\S)"
)
_WHOLE_EVENT = re.compile(
    r"(?:\S+ )?(?P<wh>왜|언제|어디서|어디에서|어떻게|어째서)"
    r"(?:요|죠|예요|인가요| (?:그[랬래런렇럴]\S*)(?: (?:했|하|한|된|되|됐|거|건)\S*)*)?"
    r"|(?:그 )?(?P<reason>이유)(?:는|가)(?:요| (?:뭐|뭔|무엇)\S*)?"
)
_MARKED = re.compile(r"(?P<phrase>.+?)(?:이란|란|은|는|이|가)(?= |$)")
_SUBJECT_ASKED = re.compile(r"(?<!\S)(?:누가|무엇이|뭐가)(?!\S)")
_SHORT_FORMS = {"게": "이", "건": "은", "걸": "을"}
_PAIRS = ("은는", "이가", "을를")


def refers_back(question: str) -> bool:
    core = _core(question)
    lacks_subject = bool(_ASKING_WORD.match(core)) and len(core.split()) <= 2
    return bool(_whole_event(core) or _PRONOUN.search(core)) or lacks_subject


def subject_words(question: str) -> list[str]:
    core = _core(question)
    return [] if _whole_event(core) else _ASKING_WORD.sub("", _PRONOUN.sub("", core)).split()


def rewritten(question: str, previous: Exchange) -> str:
    core = _core(question)
    if match := _whole_event(core):
        return _asked_again(match["wh"] or "왜", previous)
    topic = _topic(previous)
    if match := _PRONOUN.search(core):
        particle = match["particle"] or match["after"] or _SHORT_FORMS.get((match["short"] or " ")[-1], "")
        name = previous.answer if previous.answer and match[0].startswith(("거기", "그곳")) else topic
        return f"{core[: match.start()]}{_with_particle(name, particle)}{core[match.end() :]}?"
    return f"{_with_particle(topic, '은')} {core}?"


def _core(question: str) -> str:
    return _OPENING.sub("", question).rstrip("?.! ")


def _whole_event(core: str) -> re.Match[str] | None:
    """A question like "왜 그랬어요?" or "그녀는 왜 그렇게 했나요?", about all that was last said."""
    match = _WHOLE_EVENT.fullmatch(core)
    return match if match and (match.start("wh") <= 0 or _PRONOUN.match(core)) else None


def _asked_again(asking_word: str, previous: Exchange) -> str:
    """The last question with its answer filled in, asked with another question word."""
    asked = _core(previous.understood_as)
    match = _ASKING_WORD.search(asked)
    if not match:
        return f"{asked} {previous.answer} {asking_word}?"
    before, after = asked[: match.start()], asked[match.end() :]
    if _SUBJECT_ASKED.fullmatch(match[0]):
        return f"{before}{_with_particle(previous.answer, '은')} {asking_word}{after}?"
    answer = "" if match[0] in ("왜", "어떻게", "어째서") else f" {previous.answer}"
    return f"{before}{asking_word}{answer}{after}?"


def _topic(previous: Exchange) -> str:
    asked = _core(previous.understood_as)
    if previous.answer and (_SUBJECT_ASKED.search(asked) or re.search("누구|사람은", asked)):
        return previous.answer
    rest = " ".join(_ASKING_WORD.sub("", asked).split())
    marked = _MARKED.match(rest)
    return marked["phrase"] if marked else rest


def _with_particle(noun: str, particle: str) -> str:
    """The noun with the form of the particle that its last sound calls for."""
    closed = "가" <= noun[-1:] <= "힣" and (ord(noun[-1]) - ord("가")) % 28 > 0
    pair = next((pair for pair in _PAIRS if particle in tuple(pair)), None)
    return noun + (pair[not closed] if pair else particle)
