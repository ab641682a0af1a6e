"""Writes the last exchange into an English follow-up. The result need not be good grammar, only complete."""

import re
from typing import NamedTuple

from services.orchestrator.conversation.exchanges import Exchange
from shared.text.words import content_words

_WH = r"(?:who|whom|whose|what|which|when|where|why|how)"
_AUX = r"(?:do|does|did|is|are|was|were|has|have|had|can|could|will|would|should|must)(?:n't)?"
_FLAGS = re.IGNORECASE

_OPENING = re.compile(r"^(?:(?:and|but|so|ok|okay|then|well)\b,? )+", _FLAGS)
_PARTS = re.compile(rf"(?P<wh>.*?\b{_WH}\b(?: \S+){{0,3}}?) (?P<aux>{_AUX}) (?P<rest>.+)", _FLAGS)
_ONLY_WH = re.compile(rf"(?P<wh>{_WH}(?: many| much| long| often)?)(?: so| come| exactly| not)?", _FLAGS)
_WHOLE_EVENT = re.compile(
    rf"(?P<wh>{_WH}) (?:{_AUX} )?(?:(?:he|she|it|they) )?"
    r"(?:(?:do|did|does) (?:that|this|so|it)|(?:that|this)(?: so| happen| the case)?|it happen)",
    _FLAGS,
)
_NEXT = re.compile(r"what(?: happen(?:s|ed)| comes| came)?(?: next| then| after that| afterwards)?", _FLAGS)
_INSTEAD = re.compile(r"(?:what|how) about (?P<other>.+)", _FLAGS)
_SUBJECT = re.compile(
    rf"\b{_AUX} (?P<word>he|she|it|they|his|her|its|their)\b|\b{_AUX} (?P<this>this|that)\b", _FLAGS
)
_OBJECT = re.compile(
    r"\b(?:him|her|it|them)\b(?=$| (?:to|in|on|at|with|for|from|into)\b)|\b(?:that|this)$"
    r"|(?<!\bis )(?<!\bare )(?<!\bwas )(?<!\bwere )\bthere$",
    _FLAGS,
)
_CLAUSE = re.compile(r",| (?:and|when|after|before|if|because|while|that) ", _FLAGS)
_PERSONAL = frozenset({"he", "she", "him", "her", "his"})
_POSSESSIVE = frozenset({"his", "her", "its", "their"})
_NAME = re.compile(r"(?<=\s)[A-Z][\w-]+(?: [A-Z][\w-]+)*")


class _Earlier(NamedTuple):
    """The last exchange as a statement: "Gretel" "did" "drop the stones"."""

    subject: str
    aux: str
    predicate: str
    answer: str


def refers_back(question: str) -> bool:
    core = _core(question)
    if any(pattern.fullmatch(core) for pattern in (_ONLY_WH, _WHOLE_EVENT, _NEXT, _INSTEAD)):
        return True
    return bool(_dangling(_SUBJECT, core) or _dangling(_OBJECT, core))


def subject_words(question: str) -> list[str]:
    core = _core(question)
    return [] if _NEXT.fullmatch(core) else content_words(core)


def rewritten(question: str, previous: Exchange) -> str:
    core, earlier = _core(question), _earlier(previous)
    event = f"{earlier.subject} {earlier.predicate}".strip()
    if _NEXT.fullmatch(core):
        return f"What happened after {event}?"
    if match := _ONLY_WH.fullmatch(core) or _WHOLE_EVENT.fullmatch(core):
        return f"{match['wh'].capitalize()} {earlier.aux} {event}?"
    if match := _INSTEAD.fullmatch(core):
        asked = previous.understood_as
        return asked.replace(earlier.subject, match["other"]) if earlier.subject in asked else question
    if match := _dangling(_SUBJECT, core):
        group = "word" if match["word"] else "this"
        word = match[group].lower()
        name = _person(earlier, previous) if word in _PERSONAL else earlier.subject
        core = core[: match.start(group)] + name + "'s" * (word in _POSSESSIVE) + core[match.end(group) :]
    if match := _dangling(_OBJECT, core):
        # "Where did she drop them?": whatever is not already in the question.
        name = earlier.answer if earlier.subject.casefold() in core.casefold() else earlier.subject
        name = earlier.answer if match[0] == "there" else name
        core = core[: match.start()] + (name or match[0]) + core[match.end() :]
    return f"{core}?"


def _core(question: str) -> str:
    return _OPENING.sub("", question.replace("’", "'")).rstrip("?.! ")


def _dangling(pronoun: re.Pattern[str], question: str) -> re.Match[str] | None:
    """A pronoun in the first clause. One in a later clause refers to something in the question itself."""
    match = pronoun.search(question)
    return match if match and not _CLAUSE.search(question[: match.start()]) else None


def _person(earlier: _Earlier, previous: Exchange) -> str:
    names = _NAME.findall(previous.understood_as)
    is_person = earlier.subject == earlier.answer or not names or names[0] in earlier.subject
    return earlier.subject if is_person else names[0]


def _earlier(previous: Exchange) -> _Earlier:
    asked, answer = _core(previous.understood_as), previous.answer.rstrip(".")
    parts = _PARTS.fullmatch(asked)
    if not parts:  # "Who pushed the witch?": the answer is the subject.
        return _Earlier(answer or "someone", "did", re.sub(r"(?i)^(?:which \S+|\S+) ", "", asked), answer)
    wh, aux, rest = parts["wh"].lower(), parts["aux"].lower(), parts["rest"]
    if (
        answer
        and wh.startswith("who")
        and aux.startswith(("is", "are", "was", "were"))
        and answer[0].isupper()
    ):
        return _Earlier(answer, aux, rest, answer)
    subject = _subject(
        rest.split(), previous.sentence, needs_verb=not aux.startswith(("is", "are", "was", "were"))
    )
    predicate = re.sub(r"\bdo$", "", rest[len(subject) :].strip())
    if wh not in ("why", "how"):
        predicate = f"{predicate} {answer}".strip()
    return _Earlier(subject, aux, predicate, answer)


def _subject(words: list[str], sentence: str, *, needs_verb: bool) -> str:
    """The words that open the clause, as far as they run on in the text's own sentence or make up a name."""
    count = 2 if words[0].lower() in ("the", "a", "an") else 1
    while count < len(words) - needs_verb:
        phrase = " ".join(words[count - 1 : count + 1]).casefold()
        in_text = re.search(rf"\b{re.escape(phrase)}\b", sentence.casefold())
        if not (in_text or words[count][0].isupper() or "of" in (words[count], words[count - 1])):
            break
        count += 1
    return " ".join(words[:count])
