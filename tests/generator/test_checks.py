import json

import pytest

from services.orchestrator.repeats import fact, is_same_fact
from services.orchestrator.squad import squad_file
from services.orchestrator.vetting import gives_back
from services.question_generator.checks import fault, is_usable_answer
from services.question_generator.cues import Cue
from shared.questions import Question
from shared.readings import Reading
from shared.store.drafts import Draft
from shared.text.forms import language_of


@pytest.mark.parametrize(
    ("question", "answer", "cause"),
    [
        ("What does it do?", "grinds rock", "needs_passage"),
        ("What do they leave behind?", "moraines", "needs_passage"),
        ("Which landform is shown in figure 3?", "a fjord", "needs_passage"),
        ("What is this process called?", "calving", "needs_passage"),
        ("이러한 지형은 무엇인가?", "피오르", "needs_passage"),
        ("그림에 나온 지형은 무엇인가?", "피오르", "needs_passage"),
        ("What is a fjord called in Norway?", "fjord", "gives_answer"),
        ("피오르 지형의 이름은 무엇인가?", "피오르", "gives_answer"),
        ("Where do glaciers glaciers form?", "mountains", "ill_formed"),
        ("What is a fjord (a valley?", "an inlet", "ill_formed"),
        ("A fjord is a valley.", "an inlet", "ill_formed"),
        ("How does a glacier shape its valley?", "by grinding rock", None),
        ("Which moraine marks the end of a glacier?", "the terminal moraine", None),
        ("빙하가 깎은 골짜기에 바닷물이 들어온 지형은 무엇인가?", "피오르", None),
        ('화면이 27"인 제품은 무엇인가?', "모니터", None),
    ],
)
def test_faults_of_wording(question, answer, cause):
    assert fault(question, Cue("", "", question, answer, ""), language_of(question)) == cause


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What do glaciers leave behind?", None),
        ("What does glaciers leave behind?", "ill_formed"),
        ("What do tropical volcanoes leave behind?", "ill_formed"),
        ("What are glaciers?", "ill_formed"),
    ],
)
def test_a_question_must_keep_to_its_sentence(question, cause):
    assert (
        fault(question, Cue("", "", "Melting glaciers leave behind ", "ridges of rock", "."), "en") == cause
    )


@pytest.mark.parametrize(("answer", "usable"), [("this ridge", False), ("it", False), ("a ridge", True)])
def test_an_answer_must_stand_alone(answer, usable):
    assert is_usable_answer(answer, "en") == usable


@pytest.mark.parametrize(
    ("read", "intended", "same"),
    [
        ("the Terminal Moraine", "terminal moraine", True),
        ("the ice melts faster", "because the ice melts faster than it flows", True),
        ("lateral moraine", "terminal moraine", False),
        ("rock, sand and clay", "rock", False),
        ("", "rock", False),
    ],
)
def test_the_reader_must_give_the_answer_back(read, intended, same):
    assert gives_back(Reading(model="fast-en", answer=read), intended) == same


def stated(sentence, question, answer):
    return fact(sentence, Question(text=question, references=(answer,)))


def test_a_fact_stated_another_way_is_the_same_but_a_parallel_one_is_not():
    first = stated("The liver makes bile.", "What does the liver make?", "bile")
    turned = stated("Bile is produced in the liver.", "Where is bile produced?", "the liver")
    assert is_same_fact(first, turned, cosine=0.8)
    one = stated("Route 12 ends at the harbour.", "Where does route 12 end?", "the harbour")
    other = stated("Route 14 ends at the harbour.", "Where does route 14 end?", "the harbour")
    assert not is_same_fact(one, other, cosine=0.97)


def test_squad_answers_are_spans_of_their_context():
    def draft(name, *references):
        question = Question(id=name, text="What flows?", references=references)
        passage = "Ice™ is cold. Ice flows in glaciers."
        spans = {"answer": "Ice", "sentence": passage[14:], "passage": passage, "answer_start": 14}
        return Draft(question=question, quality=1, file="ice.md", **spans)

    drafts = [draft("kept", "Ice"), draft("moved", "glaciers", "not there"), draft("gone", "not there")]
    (article,) = json.loads(squad_file(drafts))["data"]
    assert {pair["id"]: pair["answers"] for pair in article["paragraphs"][0]["qas"]} == {
        "kept": [{"text": "Ice", "answer_start": 14}],
        "moved": [{"text": "glaciers", "answer_start": 27}],
    }
