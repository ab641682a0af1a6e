import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from services.question_generator.cues import cue_at
from services.question_generator.korean.answers import noun_phrases, pick_answers
from services.question_generator.korean.morphemes import analyse, spell
from services.question_generator.korean.network import LAYERS, WIDTH, Network
from services.question_generator.korean.rules import rule_questions
from services.question_generator.korean.search import beam_search
from services.question_generator.korean.source import END, PLAIN, RESERVED, UNKNOWN, Vocabulary, parts_of
from services.question_generator.reranking import Scored, by_consensus
from services.question_generator.training.examples import from_rows, textbook
from services.question_generator.training.korean_data import FULL_KORQUAD, korquad_rows


def asked(sentence, pick):
    parts = parts_of(cue_at(sentence, pick.start, pick.end))
    made = rule_questions(parts.left, parts.answer, parts.right)
    return [spell(keys, analyse(sentence)) for keys in made]


@pytest.mark.parametrize(
    ("sentence", "answer", "question"),
    [
        ("빙하란 눈이 쌓여 굳은 얼음을 말합니다.", "눈이 쌓여 굳은 얼음", "빙하란 무엇인가?"),
        ("빙하가 남긴 퇴적물을 빙퇴석이라고 한다.", "빙퇴석", "빙하가 남긴 퇴적물을 무엇이라고 하는가?"),
        ("얼음은 밀도가 작기 때문에 물에 뜬다.", "밀도가 작기 때문", "얼음이 물에 뜨는 이유는 무엇인가?"),
        ("하지만 곤충의 다리는 6개이다.", "6개", "곤충의 다리는 몇 개인가?"),
        ("URL은 자원의 위치를 나타내는 주소이다.", "자원의 위치를 나타내는 주소", "URL이란 무엇인가?"),
    ],
)
def test_the_first_pick_and_its_question(sentence, answer, question):
    pick = pick_answers(sentence)[0]
    assert sentence[pick.start : pick.end] == answer
    assert question in asked(sentence, pick)


@pytest.mark.parametrize("text", ["물은", "바다는", "HTML은", "API는", "3은", "2는", "물(바다)은", "문은"])
def test_particles_agree_with_what_they_follow(text):
    word = analyse(text[:-1])
    assert spell([*(morpheme.key for morpheme in word), "은/JX"], word) == text


PIECES = [
    "화면은 ",
    "27",
    '"',
    "이다",
    ".",
    "(",
    ")",
    "™",
    "[ANS]",
    "/",
    " ",
    "빙하란 ",
    "녹기 때문에 ",
    "😀",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_odd_text_gives_only_real_spans_and_whole_questions(sentence):
    for pick in [*pick_answers(sentence), *noun_phrases(sentence)]:
        assert 0 <= pick.start < pick.end <= len(sentence)
        assert all(question.endswith("?") for question in asked(sentence, pick))


def test_many_brackets_do_not_hang_the_patterns():
    assert pick_answers("물(물) " * 80 + "간다.") == []


def test_a_word_outside_the_vocabulary_is_named_by_its_place():
    words, source = Vocabulary([*RESERVED, "은/JX"]), ["빙하/NNG", "은/JX"]
    ids = words.ids(["빙하/NNG", "은/JX", "사막/NNG"], source)
    assert [words.key(number, source) for number in ids] == [*source, RESERVED[UNKNOWN]]


def test_search_does_not_repeat_itself_however_much_the_model_wants_to():
    def step(written, past):
        wish = np.full((len(written), 1, 40), -20, np.float32)
        wish[..., [5, 6, 7, END]] = -0.1, -0.2, -0.3, -9 if written.shape[1] < 10 else 0
        return wish, np.zeros((1, len(written)), np.float32)

    best = beam_search(step, PLAIN, 4, allowance={5: 1})[0].ids
    runs = list(zip(best, best[1:], best[2:], strict=False))
    assert len(best) >= 9
    assert best.count(5) == 1
    assert len(runs) == len(set(runs))


def test_consensus_outvotes_a_lone_favourite():
    alike = [Scored(["a", "b", "c", last], -0.5) for last in "xyz"]
    assert by_consensus([Scored(["p", "q"], -0.45), *alike])[0] in alike


@pytest.mark.parametrize("copies", [True, False])
@torch.no_grad()
def test_decoding_step_by_step_equals_decoding_at_once(copies):
    torch.manual_seed(0)
    network, places = Network(8, 10, copies=copies).eval(), torch.arange(1, 5)[None]
    source, written = torch.tensor([[10, 6, 12, 7]]), torch.tensor([[PLAIN, 10, 6, 12]])
    encoded = network.encode(torch.randn(1, 5, 8), places, places, source, places, places)
    past = torch.zeros(LAYERS, 1, 0, 2 * WIDTH)
    whole, _ = network.decode(written, past, source, *encoded)
    for length in range(1, 5):
        last, past = network.decode(written[:, :length], past, source, *encoded)
        assert torch.allclose(last[0, 0], whole[0, length - 1], atol=1e-5)
    assert torch.allclose(whole.sum(2), torch.ones(1, 4))
    assert (whole[..., 10:].sum() > 0) == copies


def test_korquads_own_file_is_read_as_it_is(tmp_path):
    pair = {"id": "1", "question": "빙하는 어디에 있는가?", "answers": [{"text": "남극", "answer_start": 4}]}
    article = {"title": "빙하", "paragraphs": [{"context": "빙하는 남극에 있다.", "qas": [pair]}]}
    (tmp_path / "korquad").mkdir()
    (tmp_path / "korquad" / FULL_KORQUAD).write_text(json.dumps({"version": "1", "data": [article]}))
    ((cue, question),) = from_rows(korquad_rows(tmp_path))
    assert (cue.left, cue.answer, question) == ("빙하는 ", "남극", pair["question"])


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_textbook_example_has_a_heading_and_a_question(language):
    examples = list(textbook(language))
    assert len(examples) > 100
    assert all(cue.heading and question.endswith("?") for cue, question in examples)
