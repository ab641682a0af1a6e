"""The next-question decision. A wrong skip leaves a hole and a needless question costs little, so doubt means ask."""

import bisect
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from services.orchestrator.standing import Standing
from shared.events import Answered, Asked, Reason, Skipped
from shared.grades import Pair, Verdict
from shared.proposals import Candidate, Statement, Wanted
from shared.questions import Question, Strategy
from shared.store.courses import Course

CHECKS_BEFORE_NEW_GROUND = 4
"""After this many skips in a turn, the quiz looks for a question that nothing said comes near."""
MAX_CHECKS = 16
"""Where there is no such question, checks go on up to this many. Then the next question is asked."""

_STATEMENTS_CHECKED = 2
_PROPOSED_AT_ONCE = 2
_MAX_COUNTED = 200


class Steering(msgspec.Struct, frozen=True):
    strategy: Strategy | None = None
    topics: tuple[str, ...] = ()


@dataclass
class Chooser:
    """Chooses once, for one learner. The open question, if there is one, counts as settled."""

    retriever: Retriever
    scorer: Scorer
    course: Course
    learner_id: str
    standing: Standing
    steering: Steering
    now: datetime
    latest: Statement | None = None
    grading: Awaitable[Answered] | None = None
    """The verdict on `latest`, which is worked out meanwhile and awaited only if a skip rests on it."""
    skips: list[Skipped] = field(default_factory=list)

    async def choose(self) -> Asked | None:
        """The next question, or None at the end. What was skipped on the way is left in `skips`."""
        current = self.standing.current
        just_reviewed = current is not None and current.reason is Reason.REVIEW
        # Reviews alternate with new questions, so that a backlog of them cannot hold up a quiz.
        return (
            await self._owed(self.standing.turn)
            or (None if just_reviewed else await self._review())
            or await self._new()
            or await self._owed(None)
            or await self._review()
        )

    @property
    def at_length(self) -> bool:
        current, length = self.standing.current, self.course.settings.quiz_length
        met = {*self.standing.marks, *self.standing.returning} if length else set()
        met |= {skip.question_id for skip in self.skips if not skip.review}
        if current and current.reason is not Reason.REVIEW:
            met.add(current.question.id)
        return 0 < length <= len(met)

    async def has_unmet(self, count: int) -> bool:
        """Whether the learner has yet to meet at least that many distinct questions."""
        count = min(count, _MAX_COUNTED)
        return len(await self._propose(done_ids=list(self.standing.done), limit=count)) == count

    async def _owed(self, by_turn: int | None) -> Asked | None:
        owed = self.standing.returning
        ids = [key for key, back in owed.items() if by_turn is None or back.after_turn <= by_turn]
        for candidate in await self._propose(only_ids=ids) if ids else []:
            return self._ask(candidate.question, owed[candidate.question.id].reason)
        return None

    async def _review(self) -> Asked | None:
        if self.course.settings.exam:
            return None
        due = self.standing.due
        # In a fresh attempt a question is asked for its mark first, and only then reviewed.
        settled = self.standing.done - {*self.standing.returning, *self._settled_now()}
        ids = sorted(
            (key for key, time in due.items() if time <= self.now and key in settled), key=due.__getitem__
        )
        candidates = await self._propose(only_ids=ids, limit=CHECKS_BEFORE_NEW_GROUND) if ids else []
        for candidate in candidates:
            # Only what was said once it was due shows that the learner still knows it.
            first_turn = bisect.bisect_left(self.standing.turn_times, due[candidate.question.id]) + 1
            recent = [statement for statement in candidate.statements if statement.turn >= first_turn]
            if len(self.skips) >= CHECKS_BEFORE_NEW_GROUND or not await self._skip(
                candidate.question, recent, review=True
            ):
                return self._ask(candidate.question, Reason.REVIEW)
        return None

    async def _new(self) -> Asked | None:
        looked_further = False
        while not self.at_length and (candidates := await self._propose_new()):
            for candidate in candidates:
                if self.at_length:
                    return None
                if (
                    len(self.skips) >= CHECKS_BEFORE_NEW_GROUND
                    and candidate.statements
                    and not looked_further
                ):
                    looked_further = True
                    for untouched in await self._propose_new(untouched=True):
                        return self._ask(untouched.question, Reason.NEW_GROUND)
                if len(self.skips) >= MAX_CHECKS or not await self._skip(
                    candidate.question, candidate.statements
                ):
                    return self._ask(candidate.question, self._reason(candidate))
        return None

    async def _skip(self, question: Question, nearest: Sequence[Statement], *, review: bool = False) -> bool:
        """Log the question as skipped if a statement covers it and no later one says otherwise."""
        usable = [statement for statement in nearest if statement.turn not in self.standing.discredited]
        checked = usable[:_STATEMENTS_CHECKED]
        grades = dict(zip(checked, await self.scorer.judge(_pairs(question, checked)), strict=True))
        covering = [
            statement for statement in checked if grades[statement].covers and await self._holds(statement)
        ]
        if not covering:
            return False
        evidence = max(covering, key=lambda statement: statement.turn)
        later = [statement for statement in nearest if statement.turn > evidence.turn]
        unchecked = [statement for statement in later if statement not in grades]
        grades.update(zip(unchecked, await self.scorer.judge(_pairs(question, unchecked)), strict=True))
        if any(grades[statement].verdict is Verdict.WRONG for statement in later):
            return False
        grade = grades[evidence]
        facts = (
            question.id,
            question.topic,
            question.text,
            grade.evidence,
            evidence.turn,
            grade.cover_probability,
        )
        self.skips.append(Skipped(*facts, review, time=self.now))
        return True

    async def _holds(self, statement: Statement) -> bool:
        """A wrong answer proves nothing: describing a queue when asked for a stack does not cover queues."""
        if statement != self.latest or self.grading is None:
            return True
        answered = await self.grading
        return not answered.assisted and answered.grade.verdict is not Verdict.WRONG

    async def _propose_new(self, *, untouched: bool = False) -> list[Candidate]:
        return await self._propose(
            follow_id=self._followed(),
            done_ids=[*self.standing.done, *(skip.question_id for skip in self.skips)],
            topic_visits=self.standing.topic_visits if self._changes_topic() else {},
            untouched=untouched,
            limit=1 if untouched else _PROPOSED_AT_ONCE,
        )

    async def _propose(self, **wishes: Any) -> list[Candidate]:
        wanted = Wanted(
            bank=self.course.bank,
            learner_id=self.learner_id,
            enrolment=self.standing.position.enrolment,
            log_length=self.standing.position.length,
            latest=self.latest,
            since_turn=self.standing.evidence_from,
            topics=list(self.steering.topics or self.course.settings.topics),
            known_topics_only=bool(self.steering.topics),
            **wishes,
        )
        return await self.retriever.propose(wanted)

    def _settled_now(self) -> list[str]:
        current = [self.standing.current.question.id] if self.standing.current else []
        return [*current, *(skip.question_id for skip in self.skips)]

    def _followed(self) -> str:
        return self.standing.current.question.id if self.standing.current else self.standing.last_settled

    def _changes_topic(self) -> bool:
        return (self.steering.strategy or self.course.settings.strategy) is Strategy.CHANGE_TOPIC

    def _reason(self, candidate: Candidate) -> Reason:
        if not self._followed():
            return Reason.IN_ORDER
        if self._changes_topic():
            return Reason.NEW_TOPIC
        return Reason.NEW_GROUND if candidate.unrelated else Reason.DEEPER

    def _ask(self, question: Question, reason: Reason) -> Asked:
        if question.is_open:
            # Later references may be other learners' words, which must not outlive them in this log.
            question = msgspec.structs.replace(question, references=question.references[:1])
        return Asked(self.standing.turn + 1, question, reason, time=self.now)


def _pairs(question: Question, statements: Sequence[Statement]) -> list[Pair]:
    return [Pair(question, statement.text, statement.replied_to) for statement in statements]
