import contextlib
import struct
import zipfile

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.banks import anki_package, reading
from shared.banks.formats import READERS
from shared.errors import Invalid
from shared.questions import checked_question
from shared.uploads import check_zip
from tests.banks.files import read, zipped

ENTITIES = '<!DOCTYPE quiz [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><quiz>&b;</quiz>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("quiz.txt", "Red, or not?\nA) blood\nB) grass\nANSWER: A\n", "Aiken"),
        ("quiz.xml", '<?xml version="1.0"?><questestinterop/>', "QTI"),
        ("quiz.zip", zipped({"imsmanifest.xml": ""}), "QTI"),
        ("quiz.xls", b"\xd0\xcf\x11\xe0rest", "Save it as .xlsx"),
        ("quiz.csv", b"%PDF-1.7", "course text"),
        ("quiz.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("quiz.csv", " \n", "empty"),
        ("quiz.rtf", "text", "not known"),
        ("quiz.xlsx", zipped({"xl/workbook.xml": "<"}), "not an Excel workbook"),
        ("quiz.apkg", zipped({"collection.anki2": "x" * 99})[:60], "damaged"),
        ("quiz.xml", "<html/>", "not Moodle XML"),
        ("quiz.xml", ENTITIES, "entities"),
        ("quiz.xml", "<quiz>" + "<a>" * 500, "nested"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(name, content, cause):
    with pytest.raises(Invalid, match=cause):
        read(name, content)


def test_zip_bombs():
    bomb = zipped({"a": bytes(3 << 20)})
    check_zip(bomb)
    with pytest.raises(Invalid, match="unpacks to 3 MiB"):
        check_zip(bomb, limit=1 << 20)
    understated = bomb.replace(struct.pack("<I", 3 << 20), struct.pack("<I", 10))
    with pytest.raises(Invalid, match="damaged"):
        check_zip(understated, limit=1 << 20)
    with pytest.raises(Invalid, match="unusual method"):
        check_zip(zipped({"a": "a"}, zipfile.ZIP_BZIP2))


def test_a_bomb_inside_an_anki_package(monkeypatch):
    monkeypatch.setattr(anki_package, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(Invalid, match="more than 1 MiB"):
        read("deck.apkg", zipped({"collection.anki21b": zstandard.compress(bytes(2 << 20))}))


@pytest.mark.parametrize("limit", ["MAX_BANK_QUESTIONS", "MAX_CHARS", "MAX_LINES", "MAX_UPLOAD_BYTES"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 2)
    with pytest.raises(Invalid, match=r"more than|larger than"):
        read("cards.txt", "a\tb\nc\td\ne\tf\n")


SYNTAX = [
    *'\n\n\n\t,;"{}=~#%\\|[] a1?①²',
    *("question,answer,A,B\n", "#separator:", "#deck column:", "::", "..", "{{c1::", "}}", "[html]", "<td>"),
    *(
        "Q: ",
        "A: ",
        "B: ",
        "C: ",
        "Answer: ",
        "## ",
        "- [x] ",
        "```",
        "---",
        "1. ",
        "// nextq ",
        "<img src=a>",
    ),
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SYNTAX), max_size=25).map("".join))
def test_any_text_gives_valid_questions_or_a_clear_error(text):
    cloze = f'<quiz><question type="cloze"><questiontext><text><![CDATA[{{1:NM:{text}}}]]></text>'
    files = [*((format, text) for format in READERS), ("", text)]
    for format, content in [*files, ("xml", cloze + "</questiontext></question></quiz>")]:
        with contextlib.suppress(Invalid):
            questions = read("bank", content, format=format).questions
            assert len({question.id for question in questions}) == len(questions)
            assert all(question.references for question in questions)
            assert [checked_question(question) for question in questions] == questions
