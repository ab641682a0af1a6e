import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.orchestrator.ask_back.phrasing import depends_on_the_moment
from services.orchestrator.ask_back.wording import Likeness, likeness

WORDS = "why what who how not to from by is the cat dog chased A 2 and ? 왜 개가 소를 안".split()
questions = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is the field trip?", "what day is the field trip"),
        ("Why is blood red?", "Hi, could you tell me why blood is red, please?"),
        ("What's a pointer?", "What is a pointer"),
        ("What is a pointer?", "Define pointer."),
        ("Why is blood red?", "I don't understand why blood is red."),
    ],
)
def test_the_same_words_in_another_frame_need_no_model(first, second):
    assert likeness(first, second) is Likeness.SAME


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is the field trip?", "Where is the field trip?"),
        ("What is the field trip?", "When is the field trip?"),
        ("What day is the recital?", "What time is the recital?"),
        ("Where did Mina find the key?", "Did Mina find the key?"),
        ("What do bees build?", "What are hives built from?"),
        ("What did Mina do at the door?", "What did Mina say at the door?"),
        ("What did Mina pack?", "What should Mina pack?"),
        ("Why did Mina leave?", "Why else did Mina leave?"),
        ("Is lab 2 marked?", "Is lab 3 marked?"),
        ("Which snakes are venomous?", "Which snakes aren't venomous?"),
        ("Why did the cat bite the dog?", "Why did the dog bite the cat?"),
        ("Why did the cat chase the dog?", "Why was the cat chased by the dog?"),
        ("Who did the dog bite?", "Who bites the dog?"),
        ("How do I get from Seoul to Busan?", "How do I get from Busan to Seoul?"),
        ("What do we do before the lab?", "What do we do after the lab?"),
        ("Why did the keeper laugh after he lit the lamp?", "Why did the keeper laugh when he lit the lamp?"),
        ("What must we wear during the lab?", "What must we wear before the lab?"),
        ("What happens if the valve opens?", "What happens unless the valve opens?"),
        ("실험할 때 무엇을 입나요?", "실험한 뒤에 무엇을 입나요?"),
        ("Who gets hepatitis A often?", "Who gets hepatitis B often?"),
        ("소풍은 언제 가나요?", "소풍은 어디로 가나요?"),
        ("개는 왜 고양이를 물었나요?", "고양이는 왜 개를 물었나요?"),
        ("뱀은 무엇을 잡나요?", "무엇이 뱀을 잡나요?"),
        ("입력 장치는 무엇인가요?", "출력 장치는 무엇인가요?"),
        ("세포는 어떻게 분열하나요?", "식물 세포는 어떻게 분열하나요?"),
    ],
)
def test_small_differences_that_change_the_question(first, second):
    assert likeness(first, second) is Likeness.DIFFERENT


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Why did the cat chase the dog?", "Why was the dog chased by the cat?"),
        ("How do lists and tuples differ?", "What is the difference between tuples and lists?"),
        ("When is the essay due?", "What is the essay's deadline?"),
        ("철은 왜 녹스나요?", "철이 녹스는 원인을 알려 주세요."),
        ("개는 왜 고양이를 물었나요?", "고양이를 개가 문 이유는 무엇인가요?"),
    ],
)
def test_a_rewording_is_left_to_the_verifier(first, second):
    assert likeness(first, second) is Likeness.POSSIBLE


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did Mina say to her uncle?", True),
        ("what is the keeper doing", True),
        ("미나는 뭐라고 말했나요?", True),
        ("What did Mina say when the lamp broke?", False),
        ("미나는 등불이 꺼졌을 때 뭐라고 말했나요?", False),
        ("What does the liver do?", False),
        ("What happens in mitosis?", False),
        ("Where do we go?", False),
        ("Where does glycolysis happen?", False),
        ("What does Ohm's law say?", False),
        ("How do bats see?", False),
    ],
)
def test_questions_that_depend_on_the_moment(question, expected):
    assert depends_on_the_moment(question) is expected


@given(questions)
def test_a_question_is_the_same_as_itself(question):
    assert likeness(question, question) is Likeness.SAME
