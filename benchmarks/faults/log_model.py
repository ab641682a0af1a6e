"""Which logs a quiz can write. It shares no code with the orchestrator, so the two cannot be wrong together."""

from collections.abc import Iterator, Sequence

from nextq.v1 import quiz_pb2
from nextq.v1.learner_pb2 import Asked, LogEntry


class _Quiz:
    """A quiz on a bank that nobody edits, with no teacher to overrule it."""

    def __init__(self) -> None:
        self.turn = 0
        self.open = ""
        self.met: set[str] = set()
        self.owed: set[str] = set()

    def take(self, entry: LogEntry) -> Iterator[str]:
        match kind := entry.WhichOneof("event"):
            case "asked":
                yield from self._ask(entry.asked)
            case "answered":
                yield from self._settle(entry.answered.turn, entry.answered.question_id)
                if entry.answered.will_return:
                    self.owed.add(entry.answered.question_id)
            case "passed":
                yield from self._settle(entry.passed.turn, entry.passed.question_id)
            case "skipped":
                yield from self._meet(entry.skipped.question_id, again=entry.skipped.review)
            case "withdrawn":
                yield from self._settle(entry.withdrawn.turn, entry.withdrawn.question_id)
            case "retaken":
                self.met, self.owed = set() if entry.retaken.afresh else self.met, set()
        if (kind == "enrolled") != (entry.sequence == 0):
            yield "a log has one enrolment, at its start"

    def _ask(self, asked: Asked) -> Iterator[str]:
        if self.open:
            yield f"turn {asked.turn} is asked while turn {self.turn} is open"
        if asked.turn != self.turn + 1:
            yield f"turn {asked.turn} follows turn {self.turn}"
        self.turn, self.open = asked.turn, asked.question.id
        second_try = asked.reason == quiz_pb2.REASON_SECOND_TRY and self.open in self.owed
        self.owed.discard(self.open)
        yield from self._meet(self.open, again=second_try or asked.reason == quiz_pb2.REASON_REVIEW)

    def _meet(self, question_id: str, *, again: bool) -> Iterator[str]:
        if question_id in self.met and not again:
            yield f"the question {question_id} comes up twice"
        self.met.add(question_id)

    def _settle(self, turn: int, question_id: str) -> Iterator[str]:
        if (turn, question_id) != (self.turn, self.open):
            yield f"turn {turn} is settled, but is not open"
        self.open = ""


def log_violations(log: Sequence[LogEntry]) -> Iterator[str]:
    quiz = _Quiz()
    for place, entry in enumerate(log):
        if entry.sequence != place:
            yield f"entry {place} has the number {entry.sequence}"
        yield from (f"entry {place}: {violation}" for violation in quiz.take(entry))
