"""Checks what each learner was told against the log that they ended with.

A log is the order in which writes took effect, and every write can be told from the rest by its content.
So there is no order to search for: the history must agree with that one.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from benchmarks.faults.history import REFUSED, UNDECIDED, Call
from benchmarks.faults.log_model import log_violations
from nextq.v1 import quiz_pb2
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.learner_pb2 import LogEntry

Log = Sequence[LogEntry]


def violations(calls: Sequence[Call], logs: Mapping[str, Log]) -> list[str]:
    """Every broken promise, as a sentence. The logs are by learner."""
    found = []
    for learner_id, log in logs.items():
        own = [call for call in calls if call.learner_id == learner_id]
        rules = (log_violations(log), _statuses(own), _writes(own, log), _replies(own, log), _order(own))
        found += [f"{learner_id}: {violation}" for rule in rules for violation in rule]
    return found


def _statuses(calls: Sequence[Call]) -> Iterator[str]:
    for call in calls:
        if call.status not in {"OK", REFUSED, *UNDECIDED}:
            yield f"{_named(call.request)} failed with {call.status}"


def _writes(calls: Sequence[Call], log: Log) -> Iterator[str]:
    """An acknowledged write is logged once, a refused one never, and any other at most once."""
    statuses: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for call in calls:
        if write := _requested(call.request):
            statuses[write][call.request.request_id].add(call.status)
    logged = list(filter(None, map(_logged, log)))
    # Two passes of one turn, or two retakes, look alike in a log. So requests that are alike are counted.
    for write in dict.fromkeys([*statuses, *logged]):
        tries = statuses[write].values()
        acknowledged = sum("OK" in its for its in tries)
        undecided = sum(its.isdisjoint({"OK", REFUSED}) for its in tries)
        if not acknowledged <= (count := logged.count(write)) <= acknowledged + undecided:
            refused = len(tries) - acknowledged - undecided
            yield (
                f"{write} is logged {count} times, "
                f"with {acknowledged} acknowledged, {undecided} undecided and {refused} refused"
            )


def _replies(calls: Sequence[Call], log: Log) -> Iterator[str]:
    """A reply tells what the log holds, and a request that is sent again gets the same one."""
    asked = {entry.asked.turn: entry.asked.question.id for entry in log if entry.HasField("asked")}
    answered = {entry.answered.turn: entry.answered for entry in log if entry.HasField("answered")}
    first_replies: dict[Hashable, Any] = {}
    for call in sorted(calls, key=lambda call: call.ended):
        request, name = call.request, _named(call.request)
        if call.status not in UNDECIDED and first_replies.get(_id(call), call.reply) != call.reply:
            yield f"{name} got another outcome when it was sent again"
        if call.status != "OK":
            continue
        first_replies.setdefault(_id(call), call.reply)
        if (prompt := _prompt(call)) and asked.get(prompt.turn) != prompt.question_id:
            yield f"{name} showed {prompt.question_id} as turn {prompt.turn}, and the log does not"
        if prompt and hasattr(request, "turn") and prompt.turn != request.turn + 1:
            yield f"{name} led to turn {prompt.turn}"
        if isinstance(request, quiz_pb2.SubmitAnswerRequest) and call.reply.result != answered.get(
            request.turn
        ):
            yield f"{name} got a result that the log does not hold"


def _order(calls: Sequence[Call]) -> Iterator[str]:
    """Once a turn has been shown, no request that is first sent later sees an earlier one."""
    first_sent: dict[Hashable, float] = {}
    for call in sorted(calls, key=lambda call: call.started):
        first_sent.setdefault(_id(call), call.started)
    shown = [(call, prompt.turn) for call in calls if (prompt := _prompt(call))]
    for call, turn in shown:
        latest = max((seen for other, seen in shown if other.ended < first_sent[_id(call)]), default=0)
        if turn < latest:
            yield f"{_named(call.request)} went back to turn {turn} after turn {latest} was shown"


def _id(call: Call) -> Hashable:
    """The same for every try at a write. Each read stands alone."""
    return getattr(call.request, "request_id", id(call))


def _prompt(call: Call) -> quiz_pb2.Prompt | None:
    step = getattr(call.reply, "next", None)
    return step.question if step and step.HasField("question") else None


def _named(request: Any) -> str:
    return _requested(request) or "a call for the current question"


def _requested(request: Any) -> str:
    match request:
        case quiz_pb2.SubmitAnswerRequest():
            return f"the answer {request.answer!r}"
        case quiz_pb2.PassQuestionRequest():
            return f"the pass of turn {request.turn}"
        case quiz_pb2.RetakeQuizRequest():
            return "a retake"
        case AskRequest():
            return f"the question {request.question!r}"
    return ""


def _logged(entry: LogEntry) -> str:
    """The name of the request that must have written an entry, if the entry stands for one."""
    match entry.WhichOneof("event"):
        case "answered":
            return _requested(quiz_pb2.SubmitAnswerRequest(answer=entry.answered.answer))
        case "passed":
            return _requested(quiz_pb2.PassQuestionRequest(turn=entry.passed.turn))
        case "retaken":
            return _requested(quiz_pb2.RetakeQuizRequest())
        case "consulted":
            return _requested(AskRequest(question=entry.consulted.question))
    return ""
