"""Finds the questions that a text answers: the retriever's best, put in order by the scorer."""

from dataclasses import dataclass

from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from shared.grades import Grade, Pair
from shared.proposals import Match
from shared.store.banks import Banks
from shared.store.courses import Course

_GRADED = 10
_GRADE_WEIGHT = 0.3


@dataclass
class Search:
    banks: Banks
    retriever: Retriever
    scorer: Scorer

    async def matches(self, course: Course, text: str, limit: int) -> list[Match]:
        ranked = await self.retriever.rank(course.bank, text, max(limit, _GRADED))
        stored = await self.banks.read(course.uid, [match.question_id for match in ranked[:_GRADED]])
        best = [
            (match, placed.question) for match in ranked[:_GRADED] if (placed := stored[match.question_id])
        ]
        grades = await self.scorer.judge([Pair(question, text) for _, question in best], background=True)
        graded = [
            Match(match.question_id, match.score + _GRADE_WEIGHT * _aboutness(grade), grade)
            for (match, _), grade in zip(best, grades, strict=True)
        ]
        return [*sorted(graded, key=lambda match: -match.score), *ranked[_GRADED:]][:limit]


def _aboutness(grade: Grade) -> float:
    """A wrong or partial answer is still an answer to that question, if less surely so."""
    return (1 - grade.probabilities.unrelated + grade.probabilities.right) / 2
