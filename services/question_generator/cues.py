"""What a writer is given: an answer, the sentence that holds it, and what leads up to that sentence."""

import msgspec

from shared.text.sentences import sentence_spans

_LEAD_CHARS = 320
_SIDE_CHARS = 400
_HEADING_CHARS = 80


class Cue(msgspec.Struct, frozen=True):
    heading: str
    lead: str
    """The sentences just before, which say what "it" and "they" stand for."""
    left: str
    answer: str
    right: str

    @property
    def sentence(self) -> str:
        return self.left + self.answer + self.right


def cue_at(text: str, start: int, end: int, heading: str = "") -> Cue:
    """The cue for the answer `text[start:end]`. An answer may run over several sentences."""
    spans = list(sentence_spans(text))
    first = max((begin for begin, _ in spans if begin <= start), default=start)
    last = min((stop for _, stop in spans if stop >= end), default=end)
    lead = min((begin for begin, _ in spans if first - _LEAD_CHARS <= begin <= first), default=first)
    return Cue(
        heading=heading[-_HEADING_CHARS:],
        lead=" ".join(text[lead:first].split()),
        left=text[max(first, start - _SIDE_CHARS) : start],
        answer=text[start:end],
        right=text[end : min(last, end + _SIDE_CHARS)],
    )
