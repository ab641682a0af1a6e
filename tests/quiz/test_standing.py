"""Replaying a log, and reviews, with the time passed in."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from nextq import Quiz
from services.orchestrator.choosing import Chooser, Steering
from services.orchestrator.learners import Learners, now
from services.orchestrator.results import Outcome
from services.orchestrator.retriever import Retriever
from services.orchestrator.scorer import Scorer
from services.orchestrator.shown import Shown
from services.orchestrator.standing import Standing
from shared import events
from shared.grades import Basis, Grade, Probabilities, Verdict
from shared.questions import Question
from shared.store.connection import Store
from shared.store.courses import Courses, CourseSettings

START = datetime(2030, 1, 1, tzinfo=UTC)


def turn(number, question_id, verdict, time=START, reason=events.Reason.DEEPER):
    question = Question(id=question_id, text="?", references=("!",))
    grade = Grade(verdict=verdict, basis=Basis.VERIFIER, probabilities=Probabilities())
    return [
        events.Asked(number, question, reason, time=time),
        events.Answered(number, question_id, "x", grade, time=time),
    ]


@st.composite
def logs(draw):
    log, turns = [events.Enrolled("e", time=START)], 0
    for step in range(draw(st.integers(1, 12))):
        time, action = (
            START + timedelta(hours=step),
            draw(st.sampled_from(["answer", "skip", "overrule", "retake"])),
        )
        if action == "answer" or not turns:
            turns += 1
            log += turn(turns, f"q{draw(st.integers(0, 4))}", draw(st.sampled_from(Verdict)), time)
        elif action == "skip":
            log.append(events.Skipped(f"s{step}", "", "?", "x", draw(st.integers(1, turns)), 0.9, time=time))
        elif action == "overrule":
            log.append(
                events.VerdictOverruled(
                    draw(st.integers(1, turns)), draw(st.sampled_from(Verdict)), time=time
                )
            )
        else:
            log.append(events.Retaken(draw(st.booleans()), time=time))
    return log


@given(logs(), st.data())
def test_catching_up_equals_replaying_and_changes_no_earlier_standing(log, data):
    cut = data.draw(st.integers(0, len(log)))
    earlier = Standing().after(log[:cut])
    assert vars(earlier.after(log[cut:])) == vars(Standing().after(log))
    assert vars(earlier) == vars(Standing().after(log[:cut]))


@given(logs())
def test_the_mark_is_a_share_of_this_attempt(log):
    standing = Standing().after(log)
    progress = standing.progress(CourseSettings())
    met = progress.right + progress.partly_right + progress.wrong + progress.passed + progress.skipped
    assert met == len(standing.marks)
    assert progress.mark * met == approx(progress.right + progress.skipped + progress.partly_right / 2)


def test_missed_questions_fall_due_in_minutes_and_known_ones_in_days():
    log = [
        *turn(1, "known", Verdict.RIGHT),
        *turn(2, "shaky", Verdict.PARTLY_RIGHT),
        *turn(3, "missed", Verdict.WRONG),
    ]
    waits = {key: due - START for key, due in Standing().after(log).due.items()}
    assert waits == {
        "known": timedelta(days=2),
        "shaky": timedelta(minutes=15),
        "missed": timedelta(minutes=10),
    }


def test_a_review_moves_the_date_but_not_the_mark():
    later = START + timedelta(hours=1)
    standing = Standing().after(
        [*turn(1, "q", Verdict.WRONG), *turn(2, "q", Verdict.RIGHT, later, events.Reason.REVIEW)]
    )
    assert standing.marks == {"q": Outcome.WRONG}
    assert standing.due["q"] >= later + timedelta(days=1)


async def test_a_due_question_is_not_covered_by_what_was_said_before_it_fell_due(suite, teacher, new_course):
    course_id = new_course([("sun", "Why does the Sun shine?", "It fuses hydrogen into helium.")])
    Quiz(teacher, course_id, "ann").answer("The Sun shines because it fuses hydrogen into helium.")
    store = Store(suite.settings)
    course = await Courses(store).get(course_id)
    standing = await Learners(store).standing(course, "ann")
    peers = Retriever(suite.settings), Scorer(suite.settings)

    async def chosen(days):
        return await Chooser(
            *peers, course, "ann", standing, Steering(), now() + timedelta(days=days)
        ).choose()

    assert await chosen(1) is None
    assert (await chosen(3)).reason is events.Reason.REVIEW
    # In a fresh attempt it counts for the mark, however overdue it is.
    standing = standing.after([events.Retaken(True, time=now())])
    assert (await chosen(3)).reason is events.Reason.IN_ORDER
    await store.close()


def test_only_pasted_sentences_are_dropped():
    shown = Shown().plus("A mutex lets one thread at a time into a critical section.")
    answer = "a mutex lets ONE thread at a time into a critical section! Semaphores count permits instead."
    assert shown.own_words(answer) == "Semaphores count permits instead."
    assert (
        shown.own_words("With a mutex, only a single thread can enter.")
        == "With a mutex, only a single thread can enter."
    )
