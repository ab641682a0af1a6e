"""What a question may mean, given the exchange before it."""

from services.orchestrator.conversation import english, korean
from services.orchestrator.conversation.exchanges import Exchange
from shared.readings import MAX_QUESTION_CHARS
from shared.text.forms import language_of


def meanings(question: str, previous: Exchange) -> list[str]:
    """Questions that stand alone, the likeliest first. None for a follow-up to nothing."""
    rules = korean if language_of(question) == "ko" else english
    question = " ".join(question.split())
    if not rules.refers_back(question):
        return [question]
    # "Why is it hot in summer?" looks like a follow-up, but says enough to be tried as it is too.
    as_asked = [question] if len(rules.subject_words(question)) > 1 else []
    if not previous.understood_as:
        return as_asked
    return list(dict.fromkeys([rules.rewritten(question, previous)[:MAX_QUESTION_CHARS], *as_asked]))
