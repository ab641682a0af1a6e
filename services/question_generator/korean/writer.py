"""The Korean writer: beam search, rule-made rivals, and a reranking of both."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence

from services.question_generator.cues import Cue
from services.question_generator.korean.answers import pick_answers
from services.question_generator.korean.clauses import GAP
from services.question_generator.korean.graphs import Decoder, Graphs
from services.question_generator.korean.morphemes import analyse, spell, tag
from services.question_generator.korean.rules import rule_confidence, rule_questions
from services.question_generator.korean.search import MAX_STEPS, beam_search, likelihoods
from services.question_generator.korean.source import EXAM, PLAIN, Parts, Source, parts_of, source_of
from services.question_generator.picks import Pick, apart
from services.question_generator.recipes import KOREAN
from services.question_generator.reranking import Scored, by_consensus
from shared.models.batching import Batcher
from shared.models.recipes import built
from shared.models.seq2seq import Written
from shared.settings import Settings

BEAMS = 8
_ANSWERS = 2


class KoreanWriter:
    def __init__(self, settings: Settings) -> None:
        self._graphs = Graphs(built(KOREAN, settings))
        # The analyser loads on first use, which must be off the event loop and in one thread.
        analyse("준비")
        self._batcher: Batcher[tuple[Cue, bool], list[Written]] = Batcher(
            "generator-ko-decoder",
            lambda jobs: [self._write(*job) for job in jobs],
            tokens=lambda _: 1,
            max_tokens=1,
            threads=settings.threads,
        )

    async def pick(self, sentence: str, terms: Sequence[str]) -> list[Pick]:
        picks = await asyncio.to_thread(pick_answers, sentence)
        picks.sort(key=lambda pick: sentence[pick.start : pick.end] not in terms)
        return apart(picks)[:_ANSWERS]

    async def write(self, cue: Cue, *, exam: bool) -> list[Written]:
        return (await self._batcher.run([(cue, exam)]))[0]

    def define(self, term: str, meaning: str) -> tuple[str, str]:
        def ending(text: str, keys: str) -> str:
            morphemes = analyse(text)
            return spell([*(morpheme.key for morpheme in morphemes), *keys.split()], morphemes)

        return f"{ending(meaning, '을/JKO')} 무엇이라고 하는가?", f"{ending(term, '이란/JX')} 무엇인가?"

    def _write(self, cue: Cue, exam: bool) -> list[Written]:
        """For an exam a rule's wording wins if there is one: the model's is freer, and more often wrong."""
        parts = parts_of(cue)
        made = rule_questions(parts.left, parts.answer, parts.right)
        ruled = [keys for keys in made if len(keys) < MAX_STEPS]
        if exam and ruled:
            # Only the model can tell whether a name is a who, a where or a what.
            is_name = parts.answer[-1].tag == "NNP"
            ranked = self._ranked(cue, parts, EXAM, ruled, search=False) if is_name else []
            chosen = [
                Scored(keys, math.log(rule_confidence(keys)))
                for keys in [one.keys for one in ranked[:1]] or ruled
            ]
        else:
            chosen = self._ranked(cue, parts, PLAIN, ruled, search=True)
        neighbours = [parts.heading, parts.lead, [*parts.left, *parts.answer, *parts.right]]
        return [Written(spell(keys, *neighbours), score) for keys, score in chosen]

    def _ranked(
        self, cue: Cue, parts: Parts, manner: int, ruled: list[list[str]], *, search: bool
    ) -> list[Scored]:
        words, source = self._graphs.vocabulary, source_of(cue, parts, self._graphs.bert.tokenizer)
        step = Decoder(self._graphs, source).step
        scores = likelihoods(step, manner, [words.ids(keys, source.keys) for keys in ruled]) if ruled else []
        scored = list(map(Scored, ruled, scores))
        if not search:
            return sorted(scored, key=lambda one: -one.log_probability * len(one.keys))
        found = beam_search(step, manner, BEAMS, self._allowance(source))
        return by_consensus(
            [*(Scored([words.key(i, source.keys) for i in ids], p) for ids, p in found), *scored]
        )

    def _allowance(self, source: Source) -> dict[int, int]:
        """A noun may come as often as the sentence has it, which ends the paper's "패션왕에서 패션왕에서"."""
        words, counts = self._graphs.vocabulary, Counter(source.sentence_keys)
        nouns = [key for key in {*words.keys, *source.keys} if tag(key) in ("NNG", "NP", "SL", "SN")]
        allowed = {key: max(counts[key], 1) for key in nouns} | {GAP.strip(): 0, "./SF": 0}
        return dict(zip(words.ids(list(allowed), source.keys), allowed.values(), strict=True))
