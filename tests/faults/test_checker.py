"""The checker, on histories written to break one rule each."""

import pytest

from benchmarks.faults.checker import violations
from benchmarks.faults.history import REFUSED, Call
from nextq.v1 import quiz_pb2 as pb
from nextq.v1.ask_pb2 import AskRequest, AskResponse
from nextq.v1.learner_pb2 import LogEntry


def asked(turn, question_id, reason=pb.REASON_DEEPER):
    return {"asked": {"turn": turn, "question": {"id": question_id}, "reason": reason}}


def answered(turn, question_id, text, **more):
    return {"answered": {"turn": turn, "question_id": question_id, "answer": text, **more}}


def passed(turn, question_id):
    return {"passed": {"turn": turn, "question_id": question_id}}


def call(request, status, reply=None, at=0):
    return Call("ann", request, status, reply if status == "OK" else None, started=at, ended=at + 0.9)


def shows(turn, question_id):
    return {"question": {"turn": turn, "question_id": question_id}}


def answer(text="x", status="OK", following=(2, "b"), at=0, **result):
    request = pb.SubmitAnswerRequest(request_id=text, turn=1, answer=text)
    reply = pb.SubmitAnswerResponse(
        result=answered(1, "a", text, **result)["answered"], next=shows(*following)
    )
    return call(request, status, reply, at)


def passing(request_id, status="OK"):
    request = pb.PassQuestionRequest(request_id=request_id, turn=1)
    return call(request, status, pb.PassQuestionResponse(next=shows(2, "b")))


def current(turn, question_id, at):
    reply = pb.GetCurrentQuestionResponse(next=shows(turn, question_id))
    return call(pb.GetCurrentQuestionRequest(), "OK", reply, at)


def found(calls, events):
    log = [LogEntry(sequence=n, **event) for n, event in enumerate([{"enrolled": {}}, *events])]
    return violations(calls, {"ann": log})


OPEN = [asked(1, "a")]
ANSWERED = [*OPEN, answered(1, "a", "x"), asked(2, "b")]
PASSED = [*OPEN, passed(1, "a"), asked(2, "b")]
RETAKE = call(pb.RetakeQuizRequest(request_id="r"), "UNAVAILABLE")
OWN_QUESTION = call(AskRequest(request_id="q", question="Why?"), "OK", AskResponse())
LOST = answer(status="UNAVAILABLE")

SOUND = {
    "an answer": ([current(1, "a", at=-1), answer(), current(2, "b", at=1)], ANSWERED),
    "a lost request": ([LOST], OPEN),
    "a lost reply": ([LOST], ANSWERED),
    "a retry": ([LOST, answer(at=1)], ANSWERED),
    "a race": ([answer(), answer("y", REFUSED), passing("p", REFUSED)], ANSWERED),
    "a read during a write": ([answer(), current(1, "a", at=0.5)], ANSWERED),
    "a late repeat": (
        [answer(), current(3, "c", at=1), answer(at=2), answer("y", "ABORTED")],
        [*ANSWERED, answered(2, "b", "y"), asked(3, "c")],
    ),
    "a second try": (
        [LOST],
        [*OPEN, answered(1, "a", "x", will_return=True), asked(2, "a", pb.REASON_SECOND_TRY)],
    ),
    "a review": ([LOST], [*ANSWERED[:2], asked(2, "a", pb.REASON_REVIEW)]),
    "a fresh attempt": ([LOST, RETAKE], [*ANSWERED[:2], {"retaken": {"afresh": True}}, asked(2, "a")]),
    "an own question": ([OWN_QUESTION], [{"consulted": {"question": "Why?"}}]),
}
BROKEN = {
    "'x' is logged 0 times, with 1 acknowledged": ([answer()], OPEN),
    "'x' is logged 2 times": ([LOST], [*ANSWERED, answered(2, "b", "x")]),
    "0 undecided and 1 refused": ([LOST, answer(status=REFUSED, at=1)], ANSWERED),
    "0 acknowledged, 0 undecided and 0 refused": ([], ANSWERED),
    "turn 1 is logged 1 times, with 2 acknowledged": ([passing("p"), passing("q")], PASSED),
    "a retake is logged 2 times": ([RETAKE], [{"retaken": {}}] * 2),
    "'Why?' is logged 0 times": ([OWN_QUESTION], []),
    "failed with INTERNAL": ([answer(status="INTERNAL")], OPEN),
    "showed c as turn 2": ([answer(following=(2, "c"))], ANSWERED),
    "led to turn 1": ([answer(following=(1, "a"))], ANSWERED),
    "a result that the log does not hold": ([answer(assisted=True)], ANSWERED),
    "another outcome when it was sent again": ([answer(), answer(status=REFUSED, at=1)], ANSWERED),
    "went back to turn 1": ([answer(), current(1, "a", at=1)], ANSWERED),
    "entry 3: the question a comes up twice": ([LOST], [*ANSWERED[:2], asked(2, "a", pb.REASON_SECOND_TRY)]),
    "entry 4: the question a comes up twice": (
        [LOST, RETAKE],
        [*ANSWERED[:2], {"retaken": {}}, asked(2, "a")],
    ),
    "entry 2: the question a comes up twice": ([], [{"skipped": {"question_id": "a"}}, *OPEN]),
    "asked while turn 1 is open": ([], [*OPEN, asked(2, "b")]),
    "turn 2 follows turn 0": ([], [asked(2, "b")]),
    "turn 1 is settled, but is not open": ([LOST, passing("p", "ABORTED")], [*ANSWERED[:2], passed(1, "a")]),
    "one enrolment": ([], [{"enrolled": {}}]),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_history_passes(name):
    assert found(*SOUND[name]) == []


@pytest.mark.parametrize("symptom", BROKEN)
def test_a_broken_rule_is_named(symptom):
    assert symptom in "\n".join(found(*BROKEN[symptom]))
