"""What one question asks for, read from its words."""

import re

from shared.text.forms import folded

_PARTICLE, _COPULA = "[이가은는을를]?", "(?:예요|인가요|입니까)?"
# The first that matches names what a question asks for. With none, it is a plain "what".
_ASKS_FOR = {
    "why": r"\b(?:why|how come|for what reason|what is the reason (?:for|that|why))\b"
    rf"|왜|어째서|(?:이유|까닭|원인){_PARTICLE}",
    "when": r"^when\b|(?<=by )when\b|\bwhen$|\b(?:[oi]n |at )?(?:what|which) (?:day|date|time|year)\b"
    rf"|언제{_COPULA}|날짜{_PARTICLE}|몇 ?(?:년|시)[에도]",
    "where": rf"\bwhere\b|\b(?:in )?(?:what|which) (?:room|place)s?\b|어디|장소{_PARTICLE}",
    "who": rf"\bwhom?\b|누구{_COPULA}|누가",
    "amount": r"\bhow (?:many|much|long|old|far|often)\b|몇|얼마",
    "how": rf"\bhow\b|어떻게|어떤 (?:식|방식)으로|방법{_PARTICLE}",
}
_YES_OR_NO = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|may|must|should|will|would|has|have) (?!you )(?!.*\bwh(?:at|ich)\b)"
)
_COURTESY = re.compile(
    r"^(?:(?:hi|hello|hey|sorry|so|and|um|please|teacher|선생님|혹시)\b[,!.]? )*"
    r"(?:(?:(?:can|could|would) you (?:please )?)?(?:tell me|explain|remind me) |do you know |i wonder "
    r"|i (?:don't|do not) (?:know|understand|get) (?=wh|how))?"
    r"|,? (?:please|again|exactly|for me)$| (?:좀 )?알려 ?(?:주세요|줘)$"
)
_CONTRACTED = re.compile(r"\b(what|when|where|who|why|how)'?s\b")
_DEFINE = re.compile(r"^(?:define|what is meant by|what is the definition of) ")

_PASSING_EVENT = re.compile(
    r"^(?:what|how|where) (?:did .*\b(?:say|tell|ask|answer|reply|respond|feel|think|see|go|do|happen)\b"
    r"|.*\b(?:said|told|asked|answered|felt|happened|saying|feeling|going|doing|says? to)\b)"
    r"|뭐라고 (?:말|대답)?했|(?:무엇을|뭘|뭐|무슨 말을) (?:말?했|하고 있)|무슨 일이 (?:있었|일어났)"
)
_OCCASION = re.compile(
    r"\b(?:when|while|after|before|as|about|because|if|once|during|in|at|on|with|for|of|that|i|we|you)\b"
    r"|\d|때|동안|대해|[전후뒤]에|에서|[고면]서|보고|듣고"
)


def plain(text: str) -> str:
    return folded(text).rstrip("?.! ")


def core(question: str) -> str:
    """The question in plain form, without its courtesies, and with one way to ask for a definition."""
    return _DEFINE.sub("what is ", _COURTESY.sub("", _CONTRACTED.sub(r"\1 is", plain(question))))


def asked_for(question: str) -> tuple[str, str]:
    """What kind of answer is wanted, and the question without the words that say so."""
    text = core(question)
    for kind, cue in _ASKS_FOR.items():
        if match := re.search(cue, text):
            # "How many" and "how old" are one kind, but not one question.
            return kind, text if kind == "amount" else f"{text[: match.start()]} {text[match.end() :]}"
    return "whether" if _YES_OR_NO.match(text) else "", text


def may_want_the_same(first: str, second: str) -> bool:
    """False if one asks when, say, and the other where."""
    return len({asked_for(first)[0], asked_for(second)[0]} - {""}) < 2


def with_plain_question_word(question: str) -> str:
    """The verifier takes "in what year" for a narrower question than "when", and so with "which room"."""
    for kind in ("when", "where"):
        if (match := re.match(_ASKS_FOR[kind], question, re.IGNORECASE)) and match[0].isascii():
            return kind.capitalize() + question[match.end() :]
    return question


def depends_on_the_moment(question: str) -> bool:
    """Whether it asks what someone said, did or felt, and not on which occasion: a story has many answers."""
    text = core(question)
    return bool(_PASSING_EVENT.search(text)) and not _OCCASION.search(text)
