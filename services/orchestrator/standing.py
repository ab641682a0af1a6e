"""Where a learner stands: a pure replay of their log."""

import copy
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Self

import msgspec

from services.orchestrator.results import Outcome, Progress, Result, next_review, progress
from services.orchestrator.shown import Shown
from shared import events
from shared.events import Asked, Consulted, Event, Reason
from shared.grades import Verdict
from shared.store.courses import CourseSettings
from shared.store.logs import Position
from shared.text.forms import folded

TURNS_BEFORE_SECOND_TRY = 2


class Return(msgspec.Struct, frozen=True):
    """A question that is owed to the learner, once `after_turn` is over."""

    after_turn: int
    reason: Reason


class Standing:
    """Never changed once it is shared: `after` makes the next one."""

    def __init__(self) -> None:
        self.position = Position()
        self.current: Asked | None = None
        self.finished: events.Finished | None = None
        self.finished_with: frozenset[str] = frozenset()
        """The questions of this attempt when it last finished. New ones can reopen it."""
        self.attempt = 1
        self.turn_times: list[datetime] = []
        self.last_settled = ""
        """The question that the next one follows from."""
        self.done: set[str] = set()
        """Questions asked or skipped, which are not proposed again."""
        self.history: dict[str, tuple[Result, ...]] = {}
        self.marks: dict[str, Outcome] = {}
        """The outcome of each question of this attempt."""
        self.due: dict[str, datetime] = {}
        self.returning: dict[str, Return] = {}
        self.topic_visits: dict[str, int] = {}
        self.answered: dict[int, str] = {}
        """The question of each turn that got an answer."""
        self.evidence_from = 0
        self.discredited: set[int] = set()
        """Turns whose answer was wrong or assisted, and so covers nothing."""
        self.shown = Shown()
        self.consulted: tuple[Consulted, ...] = ()
        """The learner's own questions since the last question was settled."""
        self.last_consulted: Consulted | None = None

    @property
    def turn(self) -> int:
        return len(self.turn_times)

    def progress(self, settings: CourseSettings) -> Progress:
        return progress(self.marks.values(), self.attempt, settings.quiz_length)

    def may_retake(self, settings: CourseSettings) -> bool:
        return settings.retakes is None or self.attempt <= settings.retakes

    def after(self, new: Sequence[Event]) -> Self:
        if not new:
            return self
        standing = copy.copy(self)
        vars(standing).update(
            {k: v.copy() for k, v in vars(self).items() if isinstance(v, dict | set | list)}
        )
        for event in new:
            standing._apply(event)
        standing.shown = self.shown.plus(*filter(None, map(_shown_text, new)))
        standing.position = self.position.after(new)
        return standing

    def _apply(self, event: Event) -> None:
        match event:
            case Asked(question=question):
                self.current = event
                self.turn_times.append(event.time)
                self.done.add(question.id)
                self.returning.pop(question.id, None)
                self._visit(question.topic, +1)
                if event.reason is not Reason.REVIEW:
                    self.finished = None
            case events.Answered():
                self._settle(Outcome.WRONG if event.assisted else Outcome.of(event.grade.verdict), event.time)
                self.answered[event.turn] = event.question_id
                if event.assisted or event.grade.verdict is Verdict.WRONG:
                    self.discredited.add(event.turn)
                if event.will_return:
                    self.returning[event.question_id] = Return(
                        event.turn + TURNS_BEFORE_SECOND_TRY, Reason.SECOND_TRY
                    )
            case events.Passed():
                self._settle(Outcome.PASSED, event.time)
            case events.Skipped():
                self.done.add(event.question_id)
                attempt = None if event.review else self.attempt
                result = Result(Outcome.SKIPPED, event.time, event.topic, event.evidence_turn, attempt)
                self._revise(event.question_id, lambda past: [*past, result])
            case events.Withdrawn():
                self._withdraw()
            case events.Finished():
                self.finished, self.finished_with = event, frozenset(self.marks)
            case events.Retaken():
                self._retake(event.afresh)
            case events.VerdictOverruled():
                self._overrule(event.turn, event.verdict)
            case events.SkipOverruled():
                self._revise(
                    event.question_id, lambda past: [r for r in past if r.outcome is not Outcome.SKIPPED]
                )
                self.returning[event.question_id] = Return(0, Reason.REOPENED)
            case Consulted():
                self.consulted, self.last_consulted = (*self.consulted, event), event

    def _settle(self, outcome: Outcome, time: datetime) -> None:
        assert self.current is not None
        question = self.current.question
        attempt = None if self.current.reason is Reason.REVIEW else self.attempt
        self._revise(
            question.id, lambda past: [*past, Result(outcome, time, question.topic, self.turn, attempt)]
        )
        self.current, self.last_settled, self.consulted = None, question.id, ()

    def _withdraw(self) -> None:
        assert self.current is not None
        question, reason, self.current = self.current.question, self.current.reason, None
        self._visit(question.topic, -1)
        if reason in (Reason.SECOND_TRY, Reason.REOPENED):
            self.returning[question.id] = Return(0, reason)
        elif reason is not Reason.REVIEW:
            self.done.discard(question.id)

    def _retake(self, afresh: bool) -> None:
        self.attempt += 1
        self.finished, self.finished_with, self.marks, self.returning = None, frozenset(), {}, {}
        if afresh:
            self.done, self.topic_visits, self.last_settled = set(), {}, ""
            self.evidence_from = self.turn + 1

    def _overrule(self, turn: int, verdict: Verdict) -> None:
        def regraded(result: Result) -> Result:
            is_it = result.turn == turn and result.outcome is not Outcome.SKIPPED
            return msgspec.structs.replace(result, outcome=Outcome.of(verdict)) if is_it else result

        def rests_on_it(result: Result) -> bool:
            return result.turn == turn and result.outcome is Outcome.SKIPPED

        question_id = self.answered[turn]
        self._revise(question_id, lambda past: list(map(regraded, past)))
        if verdict is not Verdict.UNRELATED:
            self.returning.pop(question_id, None)
        self.discredited.discard(turn)
        if verdict is Verdict.WRONG:
            self.discredited.add(turn)
            for skipped in [key for key, past in self.history.items() if any(map(rests_on_it, past))]:
                self._revise(skipped, lambda past: [result for result in past if not rests_on_it(result)])
                self.returning[skipped] = Return(0, Reason.REOPENED)

    def _revise(self, question_id: str, change: Callable[[Sequence[Result]], list[Result]]) -> None:
        """Change a question's results, and derive its mark and its review date from them again."""
        results = tuple(change(self.history.pop(question_id, ())))
        self.marks.pop(question_id, None)
        self.due.pop(question_id, None)
        if results:
            self.history[question_id], self.due[question_id] = results, next_review(results)
        if counted := [result for result in results if result.attempt == self.attempt]:
            self.marks[question_id] = counted[-1].outcome

    def _visit(self, topic: str, count: int) -> None:
        self.topic_visits[folded(topic)] = self.topic_visits.get(folded(topic), 0) + count


def _shown_text(event: Event) -> str:
    match event:
        case Asked():
            return event.question.text
        case events.Answered():
            return event.reference
        case Consulted():
            return event.reply
    return ""
