from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.orchestrator.ask_back import admission
from services.orchestrator.ask_back.doubts import doubt
from services.orchestrator.ask_back.ranking import listing
from services.orchestrator.ask_back.retraining import chosen, is_no_worse
from services.orchestrator.ask_back.rewriting import MAX_OPEN_REWRITES, room
from services.reader_failure_classifier.recalibration import fit_calibration
from shared.errors import Overloaded, WrongState
from shared.grades import Basis, Grade, Probabilities, Verdict
from shared.reviews import Item, Kind, State, Voice
from shared.store.versions import Scores

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def item(number, kind=Kind.QUESTION, learner=None, **fields):
    voice = Voice(
        learner_id=learner or f"l{number}", text=f"q{number}", time=NOW, disputed=kind is Kind.DISPUTE
    )
    return Item(
        id=f"{kind}{number}", kind=kind, time=NOW, voices=() if kind is Kind.REWRITE else (voice,), **fields
    )


def by_id(items):
    return {each.id: each for each in items}


def test_a_full_queue_drops_what_nobody_waits_for_and_then_refuses():
    items = by_id([item(0, Kind.UNSURE, doubt=0.5), *(item(n) for n in range(1, admission.MAX_OPEN))])
    newcomer = item(999)
    assert admission.admitted(items, newcomer, "l999") == {"unsure0": None, newcomer.id: newcomer}
    with pytest.raises(Overloaded, match="queue is full"):
        admission.admitted(by_id(item(n) for n in range(admission.MAX_OPEN)), newcomer, "l999")


def test_one_learner_cannot_fill_the_queue():
    items = by_id(item(n, learner="eager") for n in range(admission.MAX_WAITING_PER_LEARNER))
    with pytest.raises(Overloaded, match="waiting for the teacher"):
        admission.admitted(items, item(99, learner="eager"), "eager")
    assert admission.admitted(items, item(99), "l99")


def test_an_unsure_verdict_displaces_only_a_surer_one():
    items = by_id(item(n, Kind.UNSURE, doubt=0.5 + n / 1000) for n in range(admission.MAX_UNSURE))
    assert admission.admitted(items, item(999, Kind.UNSURE, doubt=0.6))["unsure0"] is None
    with pytest.raises(Overloaded):
        admission.admitted(items, item(999, Kind.UNSURE, doubt=0.46))


def test_the_queue_leads_with_the_reply_that_will_serve_most_learners():
    def asked(number, wording, learners, doubt):
        voices = tuple(Voice(learner_id=str(n), text=wording, time=NOW) for n in range(learners))
        return Item(id=str(number), kind=Kind.QUESTION, time=NOW, voices=voices, doubt=doubt)

    items = [
        asked(0, "What did Mina say?", 3, 0.9),
        asked(1, "Why did the lamp break?", 1, 0.9),
        asked(2, "Who keeps the lighthouse?", 2, 0.3),
    ]
    assert [each.id for each in listing(by_id(items), State.OPEN)] == ["2", "1", "0"]


def test_doubt_is_about_the_mark_not_the_label():
    split = Probabilities(right=0.1, wrong=0.5, unrelated=0.4)
    assert doubt(Grade(verdict=Verdict.WRONG, basis=Basis.VERIFIER, probabilities=split)) == pytest.approx(
        0.1
    )


def test_rule_made_questions_keep_to_their_share():
    answered = by_id(item(n, Kind.REWRITE, rule="R1", state=State.REPLIED) for n in range(10))
    assert (room({}, 1000), room(answered, 48), room(answered, 40)) == (MAX_OPEN_REWRITES, 2, 0)
    asked = [item(n, state=State.REPLIED, serial=n) for n in range(1, 13)]
    rewrites = [item(n, Kind.REWRITE, state=State.REPLIED, serial=n) for n in range(13, 60)]
    assert sum(each.kind is Kind.REWRITE for each in chosen(asked + rewrites)) == 3
    with pytest.raises(WrongState, match="the course has 6 and 1"):
        chosen(asked[:7])


def test_a_version_must_be_no_worse_on_both_scores():
    before = Scores(memory_mrr=0.5, failure_brier=0.2)
    assert is_no_worse(before, before)
    assert not is_no_worse(before, Scores(0.9, 0.21))
    assert not is_no_worse(before, Scores(0.49, 0.0))
    assert not is_no_worse(before, Scores(float("nan"), 0.0))


def test_recalibration_follows_the_outcomes_but_only_where_it_has_any():
    calibration = fit_calibration([0.4, 0.5, 0.6] * 20, [True] * 60)
    assert calibration.corrected(0.5) > 0.7
    assert calibration.corrected(0.1) == 0.1
    assert fit_calibration([0.4, 0.5, 0.6] * 20, [False] * 60).corrected(0.5) < 0.3


probabilities = st.floats(0, 1)


@given(
    st.lists(st.tuples(probabilities, st.booleans()), min_size=1, max_size=30), probabilities, probabilities
)
def test_recalibration_keeps_the_classifiers_order(outcomes, first, second):
    calibration = fit_calibration(*zip(*outcomes, strict=True))
    low, high = sorted((first, second))
    assert 0 <= calibration.corrected(low) <= calibration.corrected(high) <= 1
