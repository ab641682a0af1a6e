from hypothesis import given, settings
from hypothesis import strategies as st

from services.reader.excerpts import best_sentences, ranked_windows, size, split

texts = st.lists(
    st.sampled_from(["word", "빛", "Mr.", "end.", "다.", "\n", " ", " ", '?"', "x" * 350, "y " * 200]),
    max_size=40,
).map("".join)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(texts, max_size=3), st.integers(1, 1500))
def test_windows_are_exact_spans_that_lose_nothing(passages, budget):
    windows = ranked_windows("word?", passages, budget)
    for window in windows:
        assert window.text in passages[window.sentences[0].passage]
        assert len(window.sentences) == 1 or sum(size(s.text) for s in window.sentences) <= budget
    held = sorted({sentence for window in windows for sentence in window.sentences})
    assert "".join("".join(s.text for s in held).split()) == "".join("".join(passages).split())


def test_a_transcript_with_no_stops_is_cut_between_words():
    pieces = list(split("and then " * 500, 0))
    assert max(len(piece.text) for piece in pieces) <= 300
    assert {word for piece in pieces for word in piece.text.split()} == {"and", "then"}


def test_the_end_of_a_long_passage_is_read_first_when_it_fits_the_question():
    passage = "The river is wide. " * 300 + "The ferry was built by Oda."
    assert ranked_windows("Who built the ferry?", [passage], 500)[0].text.endswith("by Oda.")


def test_korean_words_match_whatever_their_particles():
    passages = ["강은 넓고 깊다.", "나룻배는 오다가 만들었다."]
    assert ranked_windows("나룻배를 만든 사람은?", passages, 500)[0].text == passages[1]


def test_an_excerpt_keeps_to_its_budget_and_to_the_order_of_the_text():
    passages = ["The ferry is old. " + "It rained. " * 200, "It snowed. " * 200 + "Oda built the ferry."]
    chosen = best_sentences("Who built the ferry?", passages, 900)
    assert sum(size(sentence.text) for sentence in chosen) <= 900
    assert (chosen[0].text, chosen[-1].text) == ("The ferry is old.", "Oda built the ferry.")


def test_an_answer_across_two_sentences_is_given_with_both():
    [window] = ranked_windows("?", ["One. It was by J. Oda of Kiso. Three."], 500)
    start = window.text.index("J. Oda")
    assert window.around(start, start + 6) == "It was by J. Oda of Kiso."
