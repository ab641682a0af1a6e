import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from services.reader.readers import language_for
from services.reader.spans import MAX_ANSWER_TOKENS, best_span
from shared.readings import Query
from shared.text.overlap import answer_f1


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 60), st.integers(0, 1000))
def test_the_best_span_is_the_one_that_trying_every_pair_finds(length, seed):
    logits = np.random.default_rng(seed).normal(0, 3, (length + 1, 2)).astype(np.float32)
    p = softmax(logits.astype(float), axis=0)[1:]
    pairs = itertools.combinations_with_replacement(range(length), 2)
    probability, first, last = max((p[i, 0] * p[j, 1], i, j) for i, j in pairs if j - i < MAX_ANSWER_TOKENS)
    span = best_span(logits[1:], logits[0])
    assert (span.first, span.last, span.probability) == (first, last, pytest.approx(probability))
    assert span.probability - 1e-9 <= span.signals["near_probability"] <= 1 + 1e-9


def test_doubt_about_an_answers_end_counts_for_less_than_doubt_between_answers():
    null = np.zeros(2, np.float32)
    ends, rivals = np.zeros((2, 12, 2), np.float32)
    ends[1, 0] = ends[3, 1] = ends[4, 1] = 20
    rivals[1] = rivals[10] = 20
    assert best_span(ends, null).signals["near_probability"] > 0.99
    assert best_span(rivals, null).signals["near_probability"] < 0.5


@pytest.mark.parametrize(
    ("answer", "references", "language", "f1"),
    [
        ("The Calvin cycle.", ["calvin cycle"], "en", 1),
        ("red light", ["blue", "red and blue light"], "en", 2 / 3),
        ("1989년에", ["1989년"], "ko", 10 / 11),
        ("anything", [], "en", 0),
        ("", ["light"], "en", 0),
    ],
)
def test_answer_f1(answer, references, language, f1):
    assert answer_f1(answer, references, language) == pytest.approx(f1)


@pytest.mark.parametrize(
    ("question", "passage", "language"),
    [
        (
            "Who made it?",
            "Sejong (세종) made the script in the fifteenth century, with his scholars' help.",
            "en",
        ),
        ("Who made it?", "한글은 세종이 만들었다.", "ko"),
        ("누가 만들었나요?", "Sejong made the script.", "ko"),
    ],
)
def test_the_korean_readers_take_korean_questions_and_korean_texts(question, passage, language):
    assert language_for(Query(question, [passage])) == language
