import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from shared.banks.writing import WRITERS, write_bank
from shared.errors import Invalid
from shared.questions import Question, checked_question
from shared.spreadsheets import csv_bytes, unguarded
from shared.text.forms import clean
from tests.banks.files import read

PIECES = [
    *"=+-@'\"\\{}~#:%,;|/\t\n nAB12",
    "::",
    "->",
    "//",
    "[html]",
    "<b>",
    "%50%",
    "True",
    "False",
    "한글",
    "\n\n",
]
anything = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=5).map("".join)
# Every reader takes a carriage return for a line break.
optional = anything.map(lambda text: clean(text.replace("\r", "\n")))
texts = optional.filter(bool)
numbers = st.sampled_from(["-5", "1,200 m", "1/2", "6e23", "1e-999", "twelve", "0.10"])


@st.composite
def questions(draw):
    kind = draw(st.sampled_from(["open", "choice", "truth", "number"]))
    choices = {"choice": st.lists(texts, min_size=2, max_size=4), "truth": st.just(["True", "False"])}
    choices = tuple(draw(choices.get(kind, st.just([]))))
    answers = st.sampled_from(choices) if choices else numbers if kind == "number" else texts
    return checked_question(
        Question(
            id=draw(texts.filter(str.isprintable)),
            topic=draw(optional),
            text=draw(texts),
            references=tuple(draw(st.lists(answers, min_size=1, max_size=3))),
            choices=choices,
            tolerance=draw(st.floats(0, 1e300)) if kind == "number" else None,
            never_skip=draw(st.none() | st.booleans()),
            source=draw(optional),
            generated=draw(st.booleans()),
            difficulty=draw(st.none() | st.floats(0, 1)),
        )
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(questions(), min_size=1, max_size=3, unique_by=lambda question: question.id))
def test_every_export_imports_unchanged(bank):
    for format in WRITERS:
        again = read(f"bank.{format}", write_bank(bank, format))
        assert (again.questions, again.skipped) == (bank, []), format


@settings(max_examples=100, derandomize=True, deadline=None)
@given(anything)
def test_no_cell_is_a_formula(text):
    ((cell, number),) = csv.reader(io.StringIO(csv_bytes([[text, -1.5]]).decode("utf-8-sig"), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert (unguarded(cell), number) == (text, "-1.5")


def test_csv_is_marked_as_utf_8():
    assert csv_bytes([["이름", None, "=1+1"]]) == "\ufeff이름,,'=1+1\r\n".encode()


def test_gift_is_ordinary_and_an_edit_wins_over_its_comment():
    question = Question(id="q1", topic="Maths", text="1 km?", references=("1,000 m",), tolerance=0.5)
    gift = write_bank([question], "gift").decode()
    assert "$CATEGORY: $course$/top/Maths\n" in gift
    assert "\n::q1::[plain]1 km? {#=1000:0.5}\n" in gift
    edited = read("bank.gift", gift.replace("=1000:", "=999:"))
    assert edited.questions == [replace(question, references=("999",))]


@pytest.mark.parametrize("format", ["csv", "gift"])
def test_an_empty_bank(format):
    assert read(f"bank.{format}", write_bank([], format)).found == 0


def test_unknown_format():
    with pytest.raises(Invalid, match="csv, gift, jsonl"):
        write_bank([], "pdf")
