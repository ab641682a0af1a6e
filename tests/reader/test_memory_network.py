from functools import partial

import numpy as np
import pytest
from scipy.special import softmax

from services.reader.memory_network import ages, predict, untrained
from services.reader.story_memory import Lesson
from services.reader.training.memory import learn

PEOPLE, PLACES = ["Ada", "Ben", "Cy"], ["barn", "mill", "pond", "yard"]
WORDS = [*PEOPLE, *PLACES, "went", "where"]


class BagsOfWords(dict):
    def __missing__(self, text):
        vector = np.array([word in text.split() for word in WORDS], np.float32)
        return vector / np.linalg.norm(vector)


def lessons(count, seed):
    """Where is someone now? It is the last place that they went to, in stories of unequal length."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        moves = [(rng.choice(PEOPLE), rng.choice(PLACES)) for _ in range(rng.integers(2, 8))]
        person = moves[rng.integers(len(moves))][0]
        yield Lesson(f"where {person}", [f"{who} went {to}" for who, to in moves], dict(moves)[person])


def accuracy(weights):
    vectors, right = BagsOfWords(), 0
    for lesson in lessons(100, seed=1):
        memories = np.stack([vectors[sentence] for sentence in lesson.story])[None]
        question, age = vectors[lesson.question][None], ages(len(lesson.story))
        [wanted] = predict(weights, question, memories, age, partial(softmax, axis=-1))
        right += max(PLACES, key=lambda place: vectors[place] @ wanted) == lesson.answer
    return right / 100


@pytest.mark.parametrize("norm", [1, 2])
def test_it_learns_that_the_latest_fact_counts(norm):
    weights = learn(list(lessons(300, seed=0)), BagsOfWords(), norm=norm, epochs=30, learning_rate=0.02)
    assert accuracy(untrained(len(WORDS))) < 0.85
    assert accuracy(weights) >= 0.95


def test_learning_on_from_weights_leaves_them_as_they_were():
    start = untrained(len(WORDS))
    after = learn(list(lessons(10, seed=0)), BagsOfWords(), start, epochs=1)
    assert not start["output.up"].any()
    assert after["output.up"].any()
