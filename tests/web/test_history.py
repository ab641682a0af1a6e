"""History and the report, against logs made up at random."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from services.orchestrator.history import history
from services.orchestrator.mastery import learner_report
from services.orchestrator.outlines import Outline, Place
from services.orchestrator.standing import Standing
from shared import events
from shared.grades import Basis, Grade, Probabilities, Verdict
from shared.questions import Question
from shared.store.courses import CourseSettings

START = datetime(2026, 3, 2, tzinfo=UTC)
IDS = "abcdef"
OUTLINE = Outline(1, {key: Place(number, "All") for number, key in enumerate(IDS)})
MOVES = st.tuples(
    st.sampled_from(["answer", "answer", "pass", "skip", "rule", "unskip", "retake"]),
    st.sampled_from(IDS),
    st.sampled_from(Verdict),
)


def moved(standing, move, question_id, verdict):
    time, turn = START + timedelta(seconds=standing.position.length), standing.turn + 1
    asked = events.Asked(
        turn, Question(id=question_id, text="?", references=("!",)), events.Reason.DEEPER, time=time
    )
    grade = Grade(verdict=verdict, basis=Basis.MATCH, probabilities=Probabilities())
    last = max(standing.answered, default=0)
    return {
        "answer": [asked, events.Answered(turn, question_id, "said", grade, time=time)],
        "pass": [asked, events.Passed(turn, question_id, time=time)],
        "skip": [events.Skipped(question_id, "", "?", "said", last, 1.0, time=time)] * bool(last),
        "rule": [events.VerdictOverruled(last, verdict, time=time)] * bool(last),
        "unskip": [events.SkipOverruled(question_id, time=time)],
        "retake": [events.Finished(time=time), events.Retaken(True, time=time)],
    }[move]


def played(moves):
    log = [events.Enrolled("e", time=START)]
    standing = Standing().after(log)
    for move in moves:
        log += (new := moved(standing, *move))
        standing = standing.after(new)
    return log, standing


@settings(max_examples=30)
@given(st.lists(MOVES, min_size=40, max_size=70), st.integers(0, 100))
def test_history_agrees_with_the_marks_and_resumes_anywhere(moves, cursor):
    log, standing = played(moves)
    learners = SimpleNamespace(
        standing=lambda *_: asyncio.sleep(0, standing),
        log=lambda _course, _learner, span: asyncio.sleep(0, log[span.start : span.stop]),
    )

    async def read(before):
        return [item async for item in history(learners, None, "", before, for_teacher=True)]

    whole = asyncio.run(read(len(log)))
    assert len(whole) == sum(isinstance(e, events.Answered | events.Passed | events.Skipped) for e in log)
    assert {
        e.question_id: e.outcome for _, e in reversed(whole) if e.attempt == standing.attempt
    } == standing.marks
    assert asyncio.run(read(cursor)) == [item for item in whole if item[0] < cursor]


def test_a_new_question_does_not_take_a_finished_mark_away():
    _, standing = played([("answer", "a", Verdict.RIGHT), ("answer", "b", Verdict.PARTLY_RIGHT)])
    standing = standing.after([events.Finished(time=START)])
    standing = standing.after(moved(standing, "pass", "c", Verdict.WRONG))
    report = learner_report("Ann", standing, CourseSettings(), OUTLINE)
    assert (report.state, report.progress.mark, report.best_mark) == ("in_progress", 0.5, 0.75)
