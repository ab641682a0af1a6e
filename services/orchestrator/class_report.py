"""The picture of a whole class. protos/nextq/v1/report.proto describes the fields."""

import heapq
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass

import msgspec

from services.orchestrator.history import Entry, skip_entry
from services.orchestrator.learners import Learners
from services.orchestrator.mastery import LearnerReport, learner_report
from services.orchestrator.outlines import Outline
from services.orchestrator.results import Outcome
from shared.events import Asked, Skipped
from shared.store.banks import Banks
from shared.store.courses import Course


class MissedQuestion(msgspec.Struct, frozen=True, kw_only=True):
    question_id: str
    topic: str
    text: str
    reached: int
    wrong: int
    partly_right: int
    passed: int
    still_missed: int


class LearnerSkip(msgspec.Struct, frozen=True):
    learner_id: str
    entry: Entry
    replied_to: str


@dataclass
class ClassReport:
    learners: Learners
    banks: Banks
    course: Course
    outline: Outline

    async def rows(self, after: str = "") -> AsyncIterator[tuple[str, LearnerReport]]:
        async for learner_id, standing in self.learners.standings(self.course, after):
            yield learner_id, learner_report(learner_id, standing, self.course.settings, self.outline)

    async def most_missed(self, limit: int) -> list[MissedQuestion]:
        firsts: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
        still: Counter[str] = Counter()
        async for _, standing in self.learners.standings(self.course):
            for question_id, results in standing.history.items():
                firsts[question_id][results[0].outcome] += 1
                still[question_id] += results[-1].outcome.credit < 1
        missed = [key for key in firsts if key in self.outline.topic_of and _lost(firsts[key])]
        worst = heapq.nsmallest(limit, missed, key=lambda k: (-_lost(firsts[k]), firsts[k].total(), k))
        return [
            MissedQuestion(
                question_id=key,
                topic=placed.question.topic,
                text=placed.question.text,
                reached=firsts[key].total(),
                wrong=firsts[key][Outcome.WRONG],
                partly_right=firsts[key][Outcome.PARTLY_RIGHT],
                passed=firsts[key][Outcome.PASSED],
                still_missed=still[key],
            )
            for key, placed in (await self.banks.read(self.course.uid, worst)).items()
            if placed
        ]

    async def skips(self, after: str = "") -> AsyncIterator[tuple[str, LearnerSkip]]:
        """Each skip that stands, with a cursor that sorts as the skips do."""
        last_learner = after.partition("\0")[0]
        # A prefix of an id sorts before it, so the learner at the cursor is read again.
        async for learner_id, standing in self.learners.standings(self.course, last_learner[:-1]):
            outcomes = (result.outcome for results in standing.history.values() for result in results)
            if learner_id < last_learner or Outcome.SKIPPED not in outcomes:
                continue
            log = await self.learners.log(self.course, learner_id, range(standing.position.length))
            asked = {event.turn: event.question.text for event in log if isinstance(event, Asked)}
            for sequence, event in enumerate(log):
                place = f"{learner_id}\0{sequence:010}"
                if isinstance(event, Skipped) and place > after:
                    entry = skip_entry(event, standing)
                    if not entry.overruled:
                        yield place, LearnerSkip(learner_id, entry, asked.get(event.evidence_turn, ""))


def _lost(outcomes: Counter[Outcome]) -> float:
    return sum((1 - outcome.credit) * count for outcome, count in outcomes.items())
