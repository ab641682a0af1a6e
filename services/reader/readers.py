"""Gives each query to the reader for its kind and language. A model loads when it is first needed."""

import asyncio
from collections.abc import Sequence
from functools import partial

from services.reader.models import CAREFUL_EN, MODELS
from services.reader.spans import SpanReader
from services.reader.story_memory import load_memory
from services.reader.writer import WritingReader
from shared.errors import Invalid
from shared.lazy import Lazy
from shared.limits import checked_text
from shared.models.model import Model
from shared.models.recipes import built
from shared.models.results import RecentResults
from shared.models.seq2seq import Seq2Seq
from shared.readings import MAX_BATCH, MAX_QUESTION_CHARS, Query, Reader, ReaderKind, Reading
from shared.settings import Settings
from shared.text.forms import Language, language_of

MAX_TEXT_CHARS = 200_000
MAX_TAUGHT_ANSWERS = 2000


class Readers:
    def __init__(self, settings: Settings) -> None:
        self._loaded: Lazy[tuple[ReaderKind, Language], Reader] = Lazy(partial(_load, settings=settings))
        self._recent: RecentResults[Reading] = RecentResults()

    async def read(self, queries: Sequence[Query], kind: ReaderKind, *, background: bool) -> list[Reading]:
        if len(queries) > MAX_BATCH:
            raise Invalid(f"The request has {len(queries):,} queries; the limit is {MAX_BATCH}.")

        async def read(query: Query) -> Reading:
            reader = await self._loaded.get((kind, language_for(query)))
            return await self._recent.get((kind, query), partial(reader.read, query, background=background))

        return await asyncio.gather(*map(read, [_checked(query) for query in queries]))


def language_for(query: Query) -> Language:
    """The Korean readers read English too, but less well, so one Korean name in a text does not call them."""
    likeliest = query.passages[0].split() if query.passages else []
    korean = sum(language_of(word) == "ko" for word in likeliest)
    return "ko" if 10 * korean > len(likeliest) else language_of(query.question)


def _checked(query: Query) -> Query:
    if (size := sum(map(len, query.passages))) > MAX_TEXT_CHARS:
        raise Invalid(f"A query's passages have {size:,} characters; the limit is {MAX_TEXT_CHARS:,}.")
    if (count := len(query.taught_answers)) > MAX_TAUGHT_ANSWERS:
        raise Invalid(f"A query has {count:,} taught answers; the limit is {MAX_TAUGHT_ANSWERS:,}.")
    taught = [checked_text("A taught answer", answer) for answer in query.taught_answers]
    question = checked_text("question", query.question, MAX_QUESTION_CHARS)
    # The models learned from questions with a capital and a question mark, which learners leave out.
    question = question[0].upper() + question[1:] + "?" * question[-1].isalnum()
    return Query(question, query.passages, taught)


def _load(key: tuple[ReaderKind, Language], settings: Settings) -> Reader:
    kind, language = key
    if kind == "memory":
        return load_memory(language, settings)
    model = MODELS[f"{kind}-{language}"]
    folder = built(model.recipe, settings)
    if model == CAREFUL_EN:
        return WritingReader(model, Seq2Seq(folder, settings.threads))
    return SpanReader(model, Model(folder, settings.threads))
