"""The two halves of a search, each against an independent implementation."""

import bm25s
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from services.retriever.encoder import DIMENSIONS, unit
from services.retriever.vectors import NO_VECTORS, Vectors
from services.retriever.word_search import WordSearch

words = st.lists(st.sampled_from("c heap queue stack tree 스택".split()), max_size=8)
documents = st.lists(words, max_size=8)


@given(documents.filter(any), words.filter(bool))
def test_word_scores_are_those_of_bm25s(corpus, query):
    library = bm25s.BM25()
    library.index(corpus, show_progress=False)
    expected = library.get_scores(list(set(query)))
    assert np.allclose(WordSearch.of(corpus).scores(query), expected / max(expected.max(), 1), atol=1e-5)


@given(documents, documents, words, st.randoms())
def test_a_revised_search_equals_a_fresh_one_and_leaves_the_old_alone(first, added, query, chance):
    old, both = WordSearch.of(first), first + added
    before = old.scores(query)
    rows = chance.sample(range(len(both)), chance.randint(0, len(both)))
    revised = old.revised(added, np.array(rows, int))
    assert np.allclose(revised.scores(query), WordSearch.of([both[row] for row in rows]).scores(query))
    assert revised.holders("heap") == sum("heap" in both[row] for row in rows)
    assert np.array_equal(old.scores(query), before)


@given(st.integers(0, 1000), st.integers(1, 50), st.integers(1, 4))
def test_cosines_in_8_bits_are_close_to_exact(seed, count, queries):
    rows = unit(np.random.default_rng(seed).standard_normal((count + queries, DIMENSIONS), np.float32))
    stored = Vectors.from_bytes(Vectors.of(rows[queries:]).to_bytes())
    exact = (rows[queries:] @ rows[:queries].T).max(axis=1)
    assert np.allclose(stored.cosines(Vectors.of(rows[:queries])), exact, atol=0.003)
    assert len(NO_VECTORS.cosines(stored)) == 0
