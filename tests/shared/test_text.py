import unicodedata
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.text.forms import clean, folded
from shared.text.literals import conflict
from shared.text.numbers import numbers_in, read_number
from shared.text.sentences import sentence_spans, sentences, windows
from shared.text.words import content_words

texts = st.text(
    st.sampled_from(list("ab 가다요.!?\n\"'1,-/^e()O")) | st.characters(exclude_categories=["Cs"]),
    max_size=60,
)


def test_languages_stay_apart():
    assert content_words("C, C++ and C# are not F#") == ["c", "c++", "c#", "f#"]
    assert content_words("C++에서는 stack을 씁니다")[:2] == ["c++", "stack"]


def test_korean_morphemes_in_either_form():
    said = "가상메모리를 사용합니다"
    assert (
        content_words(unicodedata.normalize("NFD", said)) == content_words(said) == ["가상", "메모리", "사용"]
    )


@given(texts)
def test_cleaning_twice_changes_nothing(text):
    assert clean(clean(text)) == clean(text)
    assert folded(unicodedata.normalize("NFD", text)) == folded(text)


@given(texts)
def test_sentences_lose_only_space(text):
    assert "".join("".join(text[start:end].split()) for start, end in sentence_spans(text)) == "".join(
        text.split()
    )


def test_sentence_ends():
    assert sentences("Use a lock, e.g. a mutex. Pi is 3.14! 스택입니다.큐는 아니다") == [
        "Use a lock, e.g. a mutex.",
        "Pi is 3.14!",
        "스택입니다.",
        "큐는 아니다",
    ]


@given(st.lists(st.text("x", min_size=1, max_size=9), max_size=20), st.integers(1, 20))
def test_windows_hold_every_part_within_the_budget(parts, budget):
    runs = windows(parts, budget)
    assert {place for run in runs for place in run} == set(range(len(parts)))
    assert all(len(run) == 1 or sum(len(parts[place]) for place in run) <= budget for run in runs)


@given(st.integers(-(10**12), 10**12), st.integers(0, 99))
def test_numbers_are_read_as_written(whole, cents):
    assert read_number(f"about {whole:,} kg") == read_number(str(whole)) == whole
    assert read_number(f"{whole:,}.{cents:02}") == Fraction(f"{whole}.{cents:02}")


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (-5, ["negative five", "–5", "−5", "minus 5", "마이너스 5", "영하 5도"]),
        (206, ["two hundred six", "two hundred and six"]),
        (300_000, ["three hundred thousand", "3e5", "3×10^5", "30만", "3 x 10⁵"]),
        (35_000, ["3만 5천", "3만5000원", "thirty-five thousand"]),
        (50_000_000, ["5천만", "5000만", "50 million"]),
        (Fraction(1, 2), ["½", "1/2", "0,5", ".5", "zero point five"]),
        (1024, ["2^10", "1,024", "one thousand and twenty-four"]),
        (1905, ["nineteen oh five"]),
    ],
)
def test_numbers_are_read_as_said(value, spellings):
    assert list(map(read_number, spellings)) == [value] * len(spellings)


@given(texts, texts)
def test_no_text_breaks_the_literal_checks(first, second):
    assert all(isinstance(number, Fraction) for number in numbers_in(first))
    assert not conflict(first, first, second)


@pytest.mark.parametrize(
    ("reference", "text", "expected"),
    [
        ("O(n log n)", "it is O(n)", True),
        ("O(n log n)", "O(N*logN)", False),
        ("O(n^2)", "O(n²)", False),
        ("It has 46 chromosomes.", "sixty-four", True),
        ("206", "two hundred and six", False),
        ("1945", "um it ended in nineteen forty five", False),
        ("1919", "nineteen ninety one", True),
        ("300,000 km/s", "3 x 10^5 km/s", False),
        ("It splits the array into two halves.", "It halves it, so 1000 items take 10 steps.", False),
        ("O(V + E)", "O(|E|+|V|)", False),
        ("O(n^2)", "O(n squared)", False),
        ("A text format for data", "A text notation for information", False),
        ("It runs synchronously.", "It is asynchronous.", True),
        ("관리가 용이하다", "비용이 적게 든다", False),
        ("1919", "28 June 1919", False),
        ("100 °C", "212 °F", False),
        ("9.81", "about 9.8", False),
        ("It is mutable.", "It is immutable.", True),
        ("It is immutable.", "It is not mutable.", False),
        ("동기 방식", "비동기 방식입니다", True),
        ("It stores input.", "It is put in a store.", False),
    ],
)
def test_literal_conflicts(reference, text, expected):
    assert conflict(reference, text) is expected
