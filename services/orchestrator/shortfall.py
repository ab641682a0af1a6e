"""Says why there are fewer questions than were asked for."""

from collections.abc import Mapping, Sequence

from shared.generation import Cause

_WORDS = {
    Cause.NOT_PROSE: "code, lists, tables, exercises or references",
    Cause.UNSUPPORTED_LANGUAGE: "in an unsupported language (nextq writes in English and Korean)",
    Cause.NO_FACT: "with no fact to ask about",
    Cause.ALREADY_USED: "with a question already",
    Cause.NO_ANSWER: "with no span that would make an answer",
    Cause.ILL_FORMED: "whose question was badly formed",
    Cause.NEEDS_PASSAGE: "whose question made no sense without the text",
    Cause.GIVES_ANSWER: "whose question gave its answer away",
    Cause.READER_DISAGREED: "whose question the reader answered differently",
    Cause.NOT_TRUSTED: "whose question the reader could not answer reliably",
    Cause.DUPLICATE: "repeating another question's fact",
}
_NAMED_ANSWERS = 5


def shortfall(dropped: Mapping[str, int], missing_answers: Sequence[str] = ()) -> str:
    causes = [f"{dropped[cause]:,} {words}" for cause, words in _WORDS.items() if dropped.get(cause)]
    told = [f"The text has no more to give. Sentences left out: {'; '.join(causes)}."] if causes else []
    if missing_answers:
        named = ", ".join(repr(answer[:60]) for answer in missing_answers[:_NAMED_ANSWERS])
        more = " and others" if len(missing_answers) > _NAMED_ANSWERS else ""
        told.append(f"No usable sentence holds the exact words {named}{more}.")
    return " ".join(told) or "The text has no more sentences, and each gives one question at most."
