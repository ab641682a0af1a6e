"""The paper's rules: what to why in the past (R1) and the present (R2), and what to who (R3).

The paper swaps the question word alone, which leaves "Why did Crong eat?" without its object, and asks who
of things. Here the known answer fills the gap, and a question that would make no sense is not made.
"""

from services.question_generator.rewrites import english, korean
from shared.questions import Question
from shared.reviews import Rewrite
from shared.text.forms import language_of

_MAX_CHARS = 200


def rewrites(question: Question) -> list[Rewrite]:
    text = " ".join(question.text.split())
    if len(text) > _MAX_CHARS or not question.references:
        return []
    rules = korean if language_of(text) == "ko" else english
    answer = " ".join(question.references[0][:_MAX_CHARS].split())
    return [Rewrite(made, rule, text) for rule, made in rules.rewritten(text, answer)]
