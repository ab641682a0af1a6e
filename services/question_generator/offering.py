"""From a sentence to the questions that are worth a reader's time."""

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from services.question_generator import checks, statements
from services.question_generator.cues import Cue, cue_at
from services.question_generator.picks import Pick
from services.question_generator.planning import find_words, glossary_entry, introduced
from services.question_generator.promise import promise
from shared.errors import Invalid
from shared.generation import AnswerPrompt, Cause, Offer, Target, Wording
from shared.lazy import Lazy
from shared.models.seq2seq import Written
from shared.text.forms import Language, clean

MAX_PROMPTS, MAX_TEXT_CHARS, MAX_ANSWER_CHARS = 64, 20_000, 1000

_WORDINGS_PER_ANSWER = 2
_LEAST_CONFIDENCE = 0.7


class Writer(Protocol):
    async def pick(self, sentence: str, terms: Sequence[str]) -> list[Pick]:
        """The spans most worth asking for, the best first. `terms` are those that the author marked."""

    async def write(self, cue: Cue, *, exam: bool) -> list[Written]:
        """Questions for the cue's answer, the best first."""

    def define(self, term: str, meaning: str) -> tuple[str, str]:
        """A question that asks for a glossary's term, and one that asks for its meaning."""


Writers = Lazy[Language, Writer]


class _Option(NamedTuple):
    """An answer, placed in its passage, and the questions written for it."""

    pick: Pick
    cue: Cue
    questions: list[Written]


async def offer(target: Target, writers: Writers) -> Offer:
    language = statements.language(target.passage.text) or "en"
    writer = await writers.get(language)
    entry = None if target.answer else glossary_entry(target)
    options = _from_entry(target, entry, writer) if entry else await _from_sentence(target, writer, language)
    least = 0 if target.answer else _LEAST_CONFIDENCE
    wordings: list[Wording] = []
    faults = []
    for pick, cue, questions in options:
        judged = [(one, checks.fault(one.text, cue, language)) for one in questions]
        faults += [cause for _, cause in judged if cause]
        sound = [
            Wording(one.text, cue.answer, pick.start, promise(one, cue, pick.kind))
            for one, cause in judged
            if not cause
        ]
        wordings += [one for one in _best_first(sound)[:_WORDINGS_PER_ANSWER] if one.confidence >= least]
    fault = next(iter(faults), Cause.ILL_FORMED if options else Cause.NO_ANSWER)
    return Offer(_best_first(wordings), "" if wordings else fault.value)


def _best_first(wordings: list[Wording]) -> list[Wording]:
    return sorted(wordings, key=lambda wording: -wording.confidence)


async def _from_sentence(target: Target, writer: Writer, language: Language) -> list[_Option]:
    sentence, passage = target.sentence, target.passage
    if target.answer:
        given = find_words(target.answer, sentence)
        picks = [Pick(*given.span(), "fact")] if given else []
    else:
        picks = await writer.pick(sentence, introduced(target))
        picks = [pick for pick in picks if checks.is_usable_answer(sentence[pick.start : pick.end], language)]
    placed = [Pick(target.start + start, target.start + end, kind) for start, end, kind in picks]
    # A text with no headings has its file's name for a topic, and that is no subject to ask about.
    heading = "" if passage.topic in passage.file else passage.topic
    cues = [cue_at(passage.text, start, end, heading) for start, end, _ in placed]
    return list(
        map(_Option, placed, cues, await asyncio.gather(*(writer.write(cue, exam=True) for cue in cues)))
    )


def _from_entry(target: Target, entry: re.Match[str], writer: Writer) -> list[_Option]:
    picks = [
        Pick(target.start + entry.start(part), target.start + entry.end(part), "term") for part in (1, 2)
    ]
    return [
        _Option(pick, cue_at(target.passage.text, pick.start, pick.end), [Written(question, 0.0)])
        for pick, question in zip(picks, writer.define(entry["term"], entry["meaning"]), strict=True)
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
