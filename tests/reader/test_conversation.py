import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.orchestrator.conversation.exchanges import Exchange
from services.orchestrator.conversation.follow_ups import meanings

WHO = Exchange("Who hid the key?", "Mira", "Mira hid the key in a jar.")
WHAT = Exchange("What did Tom sell?", "his apples", "Tom sold his apples.")
WHERE = Exchange("Where does the Calvin cycle run?", "in the stroma", "The Calvin cycle runs in the stroma.")
KOREAN_WHO = Exchange("누가 한글을 만들었나요?", "세종", "세종이 한글을 만들었다.")
KOREAN_WHEN = Exchange("측우기는 언제 만들어졌나요?", "1441년", "측우기는 1441년에 만들어졌다.")


@pytest.mark.parametrize(
    ("previous", "question", "meaning"),
    [
        (WHO, "Why did she do that?", "Why did Mira hid the key?"),
        (WHO, "And why?", "Why did Mira hid the key?"),
        (WHO, "Where was her brother?", "Where was Mira's brother?"),
        (WHO, "Who saw her?", "Who saw Mira?"),
        (WHO, "What happened next?", "What happened after Mira hid the key?"),
        (WHAT, "Why did he do that?", "Why did Tom sell his apples?"),
        (WHAT, "Where did he grow them?", "Where did Tom grow his apples?"),
        (WHAT, "What about Ann?", "What did Ann sell?"),
        (WHERE, "What does it make?", "What does the Calvin cycle make?"),
        (WHERE, "What else happens there?", "What else happens in the stroma?"),
        (KOREAN_WHO, "왜 그랬어요?", "세종은 왜 한글을 만들었나요?"),
        (KOREAN_WHO, "그는 언제 태어났나요?", "세종은 언제 태어났나요?"),
        (KOREAN_WHEN, "누가 만들었나요?", "측우기는 누가 만들었나요?"),
        (KOREAN_WHEN, "그걸 어디에 썼나요?", "측우기를 어디에 썼나요?"),
    ],
)
def test_a_follow_up_gets_the_last_exchange_written_in(previous, question, meaning):
    assert meanings(question, previous)[0] == meaning


@pytest.mark.parametrize(
    "question",
    [
        "Why did Ann sell her cow?",
        "What is the pigment that absorbs light?",
        "Why do leaves wilt when it is dry?",
        "How many stages are there?",
        "왜 하늘은 파란가요?",
    ],
)
def test_a_question_that_stands_alone_is_left_alone(question):
    assert meanings(question, WHERE) == [question]


def test_a_question_that_only_looks_like_a_follow_up_is_also_tried_as_asked():
    question = "Why is it cold in winter?"
    assert meanings(question, WHERE)[-1] == question
    assert meanings(question, Exchange()) == [question]


@pytest.mark.parametrize("question", ["Why did she do that?", "Why?", "What happened next?", "왜 그랬어요?"])
def test_a_follow_up_to_nothing_has_no_meaning(question):
    assert meanings(question, Exchange()) == []


_WORDS = "Who what did is the she it them that do there about of ? ( 왜 누가 그는 그건 이유는 그랬나요"
phrases = st.lists(st.sampled_from(_WORDS.split()), max_size=6).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(phrases.filter(bool), phrases.filter(bool), phrases, phrases)
def test_any_question_after_any_exchange_has_a_meaning(question, asked, answer, sentence):
    found = meanings(question, Exchange(asked, answer, sentence))
    assert 1 <= len(found) <= 2
    assert all(meaning.strip() for meaning in found)
