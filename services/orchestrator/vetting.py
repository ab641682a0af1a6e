"""A question is kept only if the reader gets its answer back, and the failure classifier trusts that."""

from typing import NamedTuple

from services.orchestrator.readers import Readers
from shared.generation import Cause, Offer, Target, Wording
from shared.readings import Attempt, Query, Reading
from shared.text.forms import folded, language_of
from shared.text.overlap import answer_f1

_SAME_ANSWER_F1 = 0.7
_PART_OF_ANSWER_F1 = 0.5


class Vetted(NamedTuple):
    wording: Wording
    failure_probability: float

    @property
    def quality(self) -> float:
        return self.wording.confidence * (1 - self.failure_probability)


async def vet(target: Target, offer: Offer, readers: Readers) -> Vetted | Cause:
    """The first of the offer's wordings that passes, or else the furthest check at which one failed."""
    cause = Cause(offer.fault or Cause.READER_DISAGREED)
    for wording in offer.wordings:
        reading = await readers.read(Query(wording.question, [target.passage.text]), "fast", background=True)
        if gives_back(reading, wording.answer):
            (assessment,) = await readers.assess([Attempt(wording.question, reading)])
            if assessment.trusted:
                return Vetted(wording, assessment.failure_probability)
            cause = Cause.NOT_TRUSTED
    return cause


def gives_back(reading: Reading, intended: str) -> bool:
    """A reader may stop short in a long answer. But if it needs more words, the intended ones are too few."""
    is_part = folded(reading.answer) in folded(intended)
    f1 = answer_f1(reading.answer, [intended], language_of(intended))
    return f1 >= (_PART_OF_ANSWER_F1 if is_part else _SAME_ANSWER_F1)
