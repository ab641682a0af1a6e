import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.question_generator.cues import cue_at
from services.question_generator.planning import plan, spread
from services.question_generator.statements import language
from shared.documents.passages import Kind, Passage


def passage(text, number=1, **fields):
    return Passage(id=str(number), file="notes.md", number=number, text=text, **fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Hello, Mina.", "no_fact"),
        ("안녕하세요, 미나 씨.", "no_fact"),
        ("Click the link to watch a video about glaciers.", "no_fact"),
        ("Why do glaciers move so slowly?", "no_fact"),
        ("다음 장에서는 빙하를 살펴보겠습니다.", "no_fact"),
        ("Home | Courses | About us | Log in.", "not_prose"),
        ("if (depth >= limit) { return null; }", "not_prose"),
        ("More is at https://example.org/glaciers for readers.", "not_prose"),
        ("Les glaciers sont des masses de glace qui se déplacent.", "unsupported_language"),
        ("Ледники движутся под действием силы тяжести.", "unsupported_language"),
        ("氷河は重力によってゆっくりと動きます。", "unsupported_language"),
    ],
)
def test_a_sentence_with_nothing_to_ask_is_dropped_with_its_cause(text, cause):
    planned = plan([passage(text)])
    assert (planned.targets, planned.dropped) == ([], {cause: 1})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Glaciers carve valleys.", "en"),
        ("The Río de la Plata is the widest river in the world.", "en"),
        ("The Korean word 빙하 is the name for a glacier of any size.", "en"),
        ("TCP는 handshake로 연결을 만든다.", "ko"),
        ("Der Gletscher ist eine Masse aus Eis.", None),
    ],
)
def test_language(text, expected):
    assert language(text) == expected


def test_only_prose_is_planned():
    text = "A moraine is a ridge of rock that a glacier leaves behind."
    planned = plan([passage(text, number, kind=kind) for number, kind in enumerate(Kind)])
    assert [target.passage.kind for target in planned.targets] == [Kind.PROSE]


def test_a_definition_comes_before_an_aside():
    text = "This might seem odd at first. A moraine is a ridge that a glacier leaves. It is often steep."
    assert plan([passage(text, terms=("moraine",))]).targets[0].sentence.startswith("A moraine")


def test_the_first_few_of_sixty_facts_reach_every_part():
    facts = [passage(f"Station {number} stands on the coast.", number) for number in range(60)]
    chosen = [target.passage.number for target in plan(facts).targets[:10]]
    assert {number // 10 for number in chosen} == set(range(6))


def test_given_answers_choose_their_sentences():
    text = "Ice flows downhill. A fjord is a flooded valley."
    (target,) = plan([passage(text)], ["fjord", "tundra", "hill"]).targets
    assert (target.sentence, target.answer) == ("A fjord is a flooded valley.", "fjord")


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(0.01, 5), max_size=40))
def test_spreading_gives_every_position_once(weights):
    assert sorted(spread(np.array(weights))) == list(range(len(weights)))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('ab 가다.?"™“\n(27', min_size=1, max_size=80), st.data())
def test_a_cue_is_an_exact_stretch_of_its_text(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    cue = cue_at(text, start, end)
    assert text[start - len(cue.left) : end + len(cue.right)] == cue.sentence
    assert cue.answer == text[start:end]
    assert all(target.sentence in text for target in plan([passage(text)]).targets)
