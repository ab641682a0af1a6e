"""The scorer's own logic, with no model."""

import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from services.similarity_scorer.closed_answers import closed_verdict
from services.similarity_scorer.lexicon import mean_vector, read_user_vectors
from services.similarity_scorer.paraphrases import Paraphrases, phrase_score, phrases
from services.similarity_scorer.rules import is_keyword_list, is_no_attempt
from services.similarity_scorer.training.paraphrase_table import phrase_pairs, pivot
from shared.errors import Invalid
from shared.grades import Verdict
from shared.questions import Question
from shared.text.forms import LANGUAGES
from shared.training.examples import written_clusters

METAL = Question(text="Which is a metal?", references=("Iron",), choices=("Neon", "Iron", "Salt"))
DOUBLE = Question(text="1 + 1?", references=("2",), choices=("4", "8", "2"))
ARTICLE = Question(text="__ sun is hot.", references=("the",), choices=("the", "a", "an"))
TRUTH = Question(text="Ice floats.", references=("True",), choices=("True", "False"))
PI = Question(text="Give pi to 2 places.", references=("3.14",), tolerance=0.01)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (
            METAL,
            ["B", "b.", "(b)", "2", "2번", "2번이요", "iron", "B) Iron", "The answer is B."],
            ["a", "3번", "Salt"],
        ),
        (ARTICLE, ["A", "A)", "the"], ["B", "a", "an"]),
        (DOUBLE, ["2", "c", "3번"], ["4", "2번"]),
        (TRUTH, ["true", "T", "yes", "O", "참", "a"], ["F", "no", "X", "거짓"]),
        (PI, ["3.14", "3,15", "about 3.13", "to 2 places it is 3.14", "22/7"], ["3.16", "-3.14", "three"]),
    ],
)
def test_closed_answers(question, right, wrong):
    assert {closed_verdict(question, answer) for answer in right} == {Verdict.RIGHT}
    assert {closed_verdict(question, answer) for answer in wrong} == {Verdict.WRONG}


@pytest.mark.parametrize(
    ("question", "answer"),
    [(METAL, "D"), (METAL, "A or B"), (METAL, "A) Iron"), (PI, "3.14 or 4"), (PI, "pie")],
)
def test_an_unclear_closed_answer_is_sent_back(question, answer):
    with pytest.raises(Invalid):
        closed_verdict(question, answer)


def test_no_attempt():
    question = Question(text="Is a tuple mutable?", references=("No.",))
    for text in (
        "I don't know.",
        "um, no idea sorry",
        "idk",
        "잘 모르겠어요",
        "기억이 안 나요",
        "???",
        "is a tuple MUTABLE",
    ):
        assert is_no_attempt(question, text)
    for text in ("No", "A tuple is mutable", "I don't know why, but it is not"):
        assert not is_no_attempt(question, text)


def test_a_list_is_an_answer_where_the_reference_is_one():
    assert is_keyword_list(
        "The heart pumps blood through arteries to the organs.", "blood, organs, heart, arteries"
    )
    assert not is_keyword_list(
        "The heart pumps blood through arteries to the organs.", "heart pumps blood arteries"
    )
    assert not is_keyword_list(
        "Atomicity, consistency, isolation and durability.", "isolation, durability, atomicity, consistency"
    )


def test_the_phrase_score_of_figure_three():
    table = Paraphrases({("collection", "set"): 0.5, ("collection of", "set of"): 0.8})
    credits = table.credits(phrases(["a", "set", "of"]))
    expected = np.mean([(1 + 0.5 + 1) / 3, (0 + 0.8) / 2, 0])
    assert phrase_score(credits, phrases(["a", "collection", "of"])) == pytest.approx(expected)


def test_phrase_pairs_are_consistent_with_the_links():
    pairs = set(phrase_pairs(["a", "b", "c"], ["x", "y", "z"], [(0, 0), (1, 2), (2, 1)]))
    assert pairs == {("a", "x"), ("b", "z"), ("c", "y"), ("b c", "y z"), ("a b c", "x y z")}


def test_pivoting():
    scores = pivot({("big", "큰"): 6, ("large", "큰"): 2, ("big", "대형"): 2})
    assert scores == pytest.approx({("big", "large"): 6 / 8 * 2 / 8, ("large", "big"): 6 / 8})


@pytest.mark.parametrize("name", ["glove.txt", "glove.txt.gz", "w2v.txt", "w2v.bin"])
def test_a_users_own_vectors(tmp_path, name):
    source, path = KeyedVectors(2), tmp_path / name
    source.add_vectors(
        ["the", "Running", "runs", "cat"], np.array([[1, 1], [3, 0], [0, 1], [0, 2]], np.float32)
    )
    source.save_word2vec_format(path, binary=name.endswith(".bin"), write_header="glove" not in name)
    vectors = read_user_vectors(path)
    assert list(vectors) == ["run", "cat"]
    assert mean_vector(vectors, ["run", "unknown"]).tolist() == [1, 0]


@pytest.mark.parametrize("content", [b"", b"cat one two\n", b"\xff\xfe\x00 1 2", gzip.compress(b"x")])
def test_a_broken_vector_file_is_named(tmp_path, content):
    (path := tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(Invalid, match=r"vectors\.txt"):
        read_user_vectors(path)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_written_examples_parse(language):
    items = [item for cluster in written_clusters(language) for item in cluster]
    assert len(items) > 500
    assert all(item.reference and item.texts(Verdict.RIGHT) for item in items)
