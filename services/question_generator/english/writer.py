"""The English writer."""

from collections.abc import Sequence

from services.question_generator.cues import Cue
from services.question_generator.english.answers import completed, located, marked_answers
from services.question_generator.english.prompts import picking_prompt, writing_prompt
from services.question_generator.picks import Pick, apart
from services.question_generator.recipes import ENGLISH
from services.question_generator.reranking import Scored, by_consensus
from shared.models.recipes import built
from shared.models.seq2seq import Seq2Seq, Written
from shared.settings import Settings

BEAMS = 4
_ANSWERS = 2


class EnglishWriter:
    def __init__(self, settings: Settings) -> None:
        self._model = Seq2Seq(built(ENGLISH, settings), settings.threads)

    async def pick(self, sentence: str, terms: Sequence[str]) -> list[Pick]:
        (quoted,) = await self._model.write([picking_prompt(sentence, exam=True)], beams=3, max_tokens=32)
        found = filter(None, (located(one.text, sentence, "fact") for one in quoted))
        whole = filter(None, (completed(pick, sentence) for pick in found))
        return apart([*marked_answers(sentence, terms), *whole])[:_ANSWERS]

    async def write(self, cue: Cue, *, exam: bool) -> list[Written]:
        (found,) = await self._model.write([writing_prompt(cue, exam=exam)], beams=BEAMS)
        ranked = by_consensus([Scored(text.split(), score) for text, score in found])
        return [Written(" ".join(words), score) for words, score in ranked]

    def define(self, term: str, meaning: str) -> tuple[str, str]:
        return f"What is the term for {meaning}?", f"What is meant by {term}?"
