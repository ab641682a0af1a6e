"""From a sentence to the questions that are worth a reader's time."""

import asyncio
import math
from collections.abc import Sequence
from typing import Protocol

from services.question_generator import checks, statements
from services.question_generator.cues import Cue, cue_at
from services.question_generator.picks import Pick
from services.question_generator.planning import glossary_entry
from shared.errors import Invalid
from shared.generation import AnswerPrompt, Cause, Offer, Target, Wording
from shared.lazy import Lazy
from shared.models.seq2seq import Written
from shared.text.forms import Language, clean

MAX_PROMPTS, MAX_TEXT_CHARS, MAX_ANSWER_CHARS = 64, 20_000, 1000

_WORDINGS_PER_ANSWER = 2


class Writer(Protocol):
    async def pick(self, sentence: str, terms: Sequence[str]) -> list[Pick]:
        """The spans most worth asking for, the best first. `terms` are those that the author marked."""

    async def write(self, cue: Cue, *, exam: bool) -> list[Written]:
        """Questions for the cue's answer, the best first."""

    def define(self, term: str, meaning: str) -> tuple[str, str]:
        """A question that asks for a glossary's term, and one that asks for its meaning."""


Writers = Lazy[Language, Writer]


async def offer(target: Target, writers: Writers) -> Offer:
    passage = target.passage
    language = statements.language(passage.text) or "en"
    writer = await writers.get(language)
    options = await (_from_entry if glossary_entry(target) and not target.answer else _from_sentence)(
        target, writer, language
    )
    wordings, faults = [], []
    for start, cue, questions in options:
        judged = [(one, checks.fault(one.text, cue, language)) for one in questions]
        faults += [cause for _, cause in judged if cause]
        sound = [one for one, cause in judged if not cause][:_WORDINGS_PER_ANSWER]
        wordings += [Wording(one.text, cue.answer, start, math.exp(one.log_probability)) for one in sound]
    return Offer(wordings, "" if wordings else next(iter(faults), Cause.NO_ANSWER).value)


async def _from_sentence(
    target: Target, writer: Writer, language: Language
) -> list[tuple[int, Cue, list[Written]]]:
    sentence, passage = target.sentence, target.passage
    if target.answer:
        at = sentence.index(target.answer)
        spans = [(at, at + len(target.answer))]
    else:
        picks = await writer.pick(sentence, passage.terms)
        spans = [(a, b) for a, b, _ in picks if checks.is_usable_answer(sentence[a:b], language)]
    # A text with no headings has its file's name for a topic, and that is no subject to ask about.
    heading = "" if passage.topic in passage.file else passage.topic
    cues = [cue_at(passage.text, target.start + a, target.start + b, heading) for a, b in spans]
    written = await asyncio.gather(*(writer.write(cue, exam=True) for cue in cues))
    return [(target.start + a, cue, some) for (a, _), cue, some in zip(spans, cues, written, strict=True)]


async def _from_entry(target: Target, writer: Writer, _: Language) -> list[tuple[int, Cue, list[Written]]]:
    entry = glossary_entry(target)
    assert entry
    spans = [[target.start + at for at in entry.span(part)] for part in ("term", "meaning")]
    questions = writer.define(entry["term"], entry["meaning"])
    return [
        (start, cue_at(target.passage.text, start, end), [Written(question, 0.0)])
        for (start, end), question in zip(spans, questions, strict=True)
    ]


async def phrase(prompts: Sequence[AnswerPrompt], writers: Writers) -> list[str]:
    """The likeliest question for each given answer."""
    if len(prompts) > MAX_PROMPTS:
        raise Invalid(f"One call takes at most {MAX_PROMPTS} prompts, and this has {len(prompts):,}.")
    checked = [_checked(number, prompt) for number, prompt in enumerate(prompts, 1)]

    async def best(cue: Cue, language: Language) -> str:
        questions = await (await writers.get(language)).write(cue, exam=False)
        return questions[0].text if questions else ""

    return await asyncio.gather(*(best(cue, language) for cue, language in checked))


def _checked(number: int, prompt: AnswerPrompt) -> tuple[Cue, Language]:
    text, answer = prompt.text, prompt.answer
    if len(text) > MAX_TEXT_CHARS or len(answer) > MAX_ANSWER_CHARS:
        raise Invalid(
            f"Prompt {number} is too long. A text may have {MAX_TEXT_CHARS:,} characters, "
            f"and an answer {MAX_ANSWER_CHARS:,}."
        )
    start = text.find(answer) if prompt.answer_start is None else prompt.answer_start
    if not clean(answer) or start < 0 or not text.startswith(answer, start):
        raise Invalid(
            f"Prompt {number}: the answer must be an exact span of the text, at answer_start if set."
        )
    # Cleaning moves offsets, so each part is cleaned apart. The dots keep the spaces at its ends.
    left, answer, right = (
        clean(f".{part}.")[1:-1] for part in (text[:start], answer, text[start + len(answer) :])
    )
    if (language := statements.language(left + answer + right)) is None:
        raise Invalid(f"Prompt {number}: its language is not supported. nextq writes in English and Korean.")
    return cue_at(left + answer + right, len(left), len(left + answer), clean(prompt.heading)), language
