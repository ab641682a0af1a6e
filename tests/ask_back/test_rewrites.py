import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.question_generator.rewrites.rules import rewrites
from shared.questions import Question


def made(question, answer):
    return [(each.rule, each.question) for each in rewrites(Question(text=question, references=(answer,)))]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        (
            "What did Mina buy at the market?",
            "A red kite.",
            [
                ("R1", "Why did Mina buy a red kite at the market?"),
                ("R3", "Who bought a red kite at the market?"),
            ],
        ),
        (
            "What did Mina say to Tom?",
            "Good night",
            [("R1", 'Why did Mina say "Good night" to Tom?'), ("R3", 'Who said "Good night" to Tom?')],
        ),
        ("What do leaves absorb?", "They absorb light.", [("R2", "Why do leaves absorb light?")]),
        (
            "What does a cache do?",
            "It stores recent results.",
            [("R2", "Why does a cache store recent results?")],
        ),
        (
            "What did the flood destroy?",
            "the old bridge",
            [("R1", "Why did the flood destroy the old bridge?")],
        ),
        (
            "세종은 무엇을 만들었나요?",
            "훈민정음",
            [("R1", "세종은 왜 훈민정음을 만들었나요?"), ("R3", "누가 훈민정음을 만들었나요?")],
        ),
        (
            "적혈구는 무엇을 운반하나요?",
            "적혈구는 산소를 운반합니다.",
            [("R2", "적혈구는 왜 산소를 운반하나요?")],
        ),
    ],
)
def test_the_answer_fills_the_gap_and_only_people_get_a_who(question, answer, expected):
    assert made(question, answer) == expected


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What does TCP stand for?", "Transmission Control Protocol"),
        ("What does idempotent mean?", "Safe to repeat"),
        ("What is a stack?", "A last-in, first-out list."),
        ("What did she buy?", "A kite"),
        ("What did Mina buy?", "Nothing"),
        ("What did voters need to own?", "land"),
        ("What did Mina buy?", "The shop was closed, so Mina went home."),
        ("TCP는 무엇을 의미하나요?", "전송 제어 프로토콜"),
        ("그는 무엇을 만들었나요?", "거북선"),
    ],
)
def test_a_rewrite_that_would_make_no_sense_is_dropped(question, answer):
    assert made(question, answer) == []


words = st.lists(
    st.sampled_from(
        [
            "the",
            "Mina",
            "it",
            "do",
            "say",
            "said",
            "buy",
            "to",
            "of",
            "and",
            '"',
            ".",
            ",",
            "무엇을",
            "개는",
            "먹었나요",
        ]
    ),
    max_size=8,
).map(" ".join)


@given(st.sampled_from(["What did ", "What does Mina ", "개는 무엇을 ", ""]), words, words)
def test_any_text_gives_whole_questions_or_none(opening, question, answer):
    for _, text in made(opening + question, answer):
        assert text.endswith("?")
        assert text.startswith(("Why ", "Who ", "누가 ")) or " 왜 " in text
