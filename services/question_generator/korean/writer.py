"""The Korean writer: beam search, rule-made rivals, and a reranking of both."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from services.question_generator.cues import Cue
from services.question_generator.korean.answers import pick_answers
from services.question_generator.korean.graphs import Decoder, Graphs
from services.question_generator.korean.morphemes import analyse, spell, tag
from services.question_generator.korean.reranking import Scored, by_consensus
from services.question_generator.korean.rules import rule_questions
from services.question_generator.korean.search import beam_search, likelihoods
from services.question_generator.korean.source import EXAM, PLAIN, Source, parts_of, source_of
from services.question_generator.picks import Pick, apart
from services.question_generator.recipes import KOREAN
from shared.models.batching import Batcher
from shared.models.recipes import built
from shared.models.seq2seq import Written
from shared.settings import Settings
from shared.text.words import kiwi

BEAMS = 8
_ANSWERS = 3


class KoreanWriter:
    def __init__(self, settings: Settings) -> None:
        self._graphs = Graphs(built(KOREAN, settings))
        kiwi()
        self._batcher: Batcher[tuple[Cue, bool], list[Written]] = Batcher(
            "generator-ko-decoder",
            lambda jobs: [self._write(*job) for job in jobs],
            tokens=lambda _: 1,
            max_tokens=1,
            threads=settings.threads,
        )

    async def pick(self, sentence: str, terms: Sequence[str]) -> list[Pick]:
        marked = [Pick(at, at + len(term), "term") for term in terms if (at := sentence.find(term)) >= 0]
        return apart([*marked, *await asyncio.to_thread(pick_answers, sentence)])[:_ANSWERS]

    async def write(self, cue: Cue, *, exam: bool) -> list[Written]:
        return (await self._batcher.run([(cue, exam)]))[0]

    def define(self, term: str, meaning: str) -> tuple[str, str]:
        def ending(text: str, keys: str) -> str:
            morphemes = analyse(text)
            return spell([*(morpheme.key for morpheme in morphemes), *keys.split()], morphemes)

        return f"{ending(meaning, '을/JKO')} 무엇이라고 하는가?", f"{ending(term, '이란/JX')} 무엇인가?"

    def _write(self, cue: Cue, exam: bool) -> list[Written]:
        parts, words = parts_of(cue), self._graphs.vocabulary
        source = source_of(cue, parts, self._graphs.bert.tokenizer)
        step, opening = Decoder(self._graphs, source).step, EXAM if exam else PLAIN
        found = beam_search(step, opening, BEAMS, self._allowance(source))
        scored = [Scored([words.key(i, source.keys) for i in ids], score) for ids, score in found]
        if ruled := rule_questions(parts.left, parts.answer, parts.right):
            scores = likelihoods(step, opening, [words.ids(keys, source.keys) for keys in ruled])
            scored += map(Scored, ruled, scores)
        neighbours = [parts.heading, parts.lead, [*parts.left, *parts.answer, *parts.right]]
        return [Written(spell(keys, *neighbours), score) for keys, score in by_consensus(scored)]

    def _allowance(self, source: Source) -> dict[int, int]:
        """A noun may come as often as the source has it, which ends the paper's "패션왕에서 패션왕에서"."""
        words = self._graphs.vocabulary
        nouns = [key for key in {*words.keys, *source.keys} if tag(key) in ("NNG", "NP", "SL", "SN")]
        counts = Counter(source.sentence_keys)
        return dict(zip(words.ids(nouns, source.keys), (max(counts[key], 1) for key in nouns), strict=True))
