import datetime
import io

import openpyxl
import pytest

from shared.errors import Invalid
from tests.banks.files import pairs, read, skips


@pytest.mark.parametrize(
    "text",
    [
        "Question,Answer\nWhy?,Because\n",
        "sep=;\r\nFront;Back\r\nWhy?;Because",
        "Week 3 quiz\n\nNo.,질문,모범 답안\n1,Why?,Because\n,,\n",
        "Question #\tQuestion (required)\tCorrect answer\n7\tWhy?\tBecause\n",
        'answer, notes, question\nBecause, "a, b", Why?\n',
        "Why?,Because\n",
    ],
)
def test_usual_tables(text):
    bank = read("bank.csv", text)
    assert (pairs(bank), bank.found) == ([("Why?", "Because")], 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_korean_encodings(encoding):
    bank = read("bank.csv", "문제,정답\r\n한국의 수도는 어디인가요?,서울입니다\r\n".encode(encoding))
    assert pairs(bank) == [("한국의 수도는 어디인가요?", "서울입니다")]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp949", "중국 물 CPU는 It’s 20°C ① 水"),
        ("cp1252", "It’s café ação AÇÃO Größe süß ¡Él «Été» µm"),
        ("utf-16-le", "plain 서울"),
        ("utf-16-be", "plain 서울"),
    ],
)
def test_one_word_outside_ascii_is_read_rightly_or_refused(encoding, words):
    for word in words.split():
        try:
            bank = read("a.csv", f"question,answer\nWhat?,{word}\n".encode(encoding))
        except Invalid as error:
            assert "encoding is unclear" in str(error)
        else:
            assert pairs(bank) == [("What?", word)]


@pytest.mark.parametrize("word", ["It’s", "café", "20°C", "“niño”"])
def test_what_western_excel_usually_writes_is_not_ambiguous(word):
    assert pairs(read("a.csv", f"question,answer\nWhat?,{word}\n".encode("cp1252"))) == [("What?", word)]


@pytest.mark.parametrize(
    "cell", ["Мир и Москва".encode("cp1251"), "“café” ".encode() + b"\xe9 x", b"\xbc\xad\xbf\xef\xbf"]
)
def test_another_or_a_mixed_encoding_is_refused(cell):
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        read("a.csv", b"question,answer\nWhat?," + cell)


def test_code_survives():
    text = "question,answer\n#include what?,List<int>\n\"if a == b:\n    pass\",'+'\n"
    assert pairs(read("bank.csv", text)) == [("#include what?", "List<int>"), ("if a == b:\n    pass", "'+'")]


def test_unknown_headers_are_named_and_can_be_given():
    text = "Pregunta,Respuesta\nQué,Eso\n"
    with pytest.raises(Invalid, match="“Pregunta”, “Respuesta”"):
        read("bank.csv", text)
    assert pairs(read("bank.csv", text, question_column="pregunta", answer_column="Respuesta")) == [
        ("Qué", "Eso")
    ]
    assert pairs(read("bank.csv", "x,cat,고양이\n", question_column="2", answer_column="3")) == [
        ("cat", "고양이")
    ]
    assert pairs(read("bank.csv", "question,answer\na,b\n", question_column="2", answer_column="1")) == [
        ("b", "a")
    ]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ('question,answer\nA?,b\n"C?,d\nE?,f\n', {}, "Row 3 has a quoted cell"),
        ("question,question,answer\na,b,c\n", {}, "Columns 1 and 2"),
        ("question,answer\na,b\n", {"topic_column": "Week"}, "“Week”"),
        ("a,b\n", {"question_column": "1", "answer_column": "3"}, "no column 3"),
    ],
)
def test_refusals(text, options, cause):
    with pytest.raises(Invalid, match=cause):
        read("bank.csv", text, **options)


def test_faulty_rows_are_reported_where_a_spreadsheet_shows_them():
    rows = [
        '"two\nlines",ok,,',
        "a,,,",
        "b,one, two,,three",
        "c,1,#DIV/0!,",
        "d,e,,maybe",
        f"f,{'x' * 200_000},,",
    ]
    bank = read("bank.csv", "Title\nquestion,answer,tolerance,never skip\n" + "\n".join(rows))
    assert [skip.place for skip in bank.skipped] == ["row 4", "row 5", "row 6", "row 7", "row 8"]
    assert (bank.found, [aside.place for aside in bank.ignored]) == (6, ["row 1"])


def test_details():
    text = 'question,answer,answer 2,tolerance,never_skip,difficulty\nPi?,3.14,,"0,01",yes,hard\nB?,b,c,,,\n'
    pi, other = read("bank.csv", text, topic="Maths").questions
    assert (pi.tolerance, pi.never_skip, pi.difficulty, pi.topic) == (0.01, True, None, "Maths")
    assert (other.references, other.never_skip) == (("b", "c"), None)


@pytest.mark.parametrize("key", ["B", "b.", "(b)", "2", "2.0", "2번", "②", "Seoul", "seoul", "B) Seoul"])
@pytest.mark.parametrize(
    "header",
    [
        "문제,보기1,보기2,보기3,정답",
        "question,A,B,C,answer",
        "question,Answer 1,Answer 2,Answer 3,Correct",
        "question,Answer A,Answer B,Answer C,Answer",
    ],
)
def test_multiple_choice_keys(header, key):
    (question,) = read("bank.csv", f"{header}\nCapital?,Busan,Seoul,Daegu,{key}\n").questions
    assert (question.choices, question.references) == (("Busan", "Seoul", "Daegu"), ("Seoul",))


@pytest.mark.parametrize(
    "text",
    [
        "question,option 2,option 1,answer\nQ?,y,x,1",
        "question,options,answer\nQ?,x | y,A",
        "question,correct answer,wrong answer\nQ?,x,y",
    ],
)
def test_other_layouts_of_options(text):
    (question,) = read("bank.csv", text).questions
    assert (question.choices, question.references) == (("x", "y"), ("x",))


def test_other_rows_settle_whether_a_key_is_a_number_or_a_text():
    table = "question,option 1,option 2,answer\nQ?,2,4,2\n"
    assert "one option's text and another's label" in skips(read("bank.csv", table))[0]
    assert pairs(read("bank.csv", table + "R?,x,y,1"))[0] == ("Q?", "4")
    assert pairs(read("bank.csv", table + "R?,x,y,x"))[0] == ("Q?", "2")
    assert "chosen together" in skips(read("bank.csv", table + 'R?,x,y,"1,2"'))[1]


def test_json_lines():
    lines = [
        '{"id": 7, "question": "A?", "answers": ["x", 1.10], "never_skip": false, "licence": {"a": 1}}',
        '{"question": "B?", "choices": ["x", "y"], "answer": 0}',
        '{"question": "C?", "options": {"A": "x", "B": "y"}, "answer": "B"}',
        '{"question": "D?", "answer": {"text": "x"}}',
        '{"question": "E?"}',
        '{"question": ',
        "[" * 100_000,
    ]
    bank = read("bank.jsonl", "\n".join(lines))
    assert pairs(bank) == [("A?", "x", "1.10"), ("B?", "x"), ("C?", "y")]
    assert (bank.questions[0].id, bank.questions[0].never_skip) == ("7", False)
    assert [skip.place for skip in bank.skipped] == ["line 4", "line 5", "line 6", "line 7"]
    assert pairs(read("bank.json", f"[{lines[1]}]")) == [("B?", "x")]


def test_workbook_cells_are_read_as_shown():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Quiz")
    rows = [("문제", "정답"), ("a", 0.25), ("b", 3.0, "a note"), ("c", datetime.date(1945, 8, 15)), ("d", 7)]
    for row in [*rows, ("e", "#N/A")]:
        sheet.append(row)
    sheet["B2"].number_format, sheet["B5"].number_format = "0%", "000"
    book.copy_worksheet(sheet).sheet_state = "hidden"
    book.save(out := io.BytesIO())
    bank = read("bank.xlsx", out.getvalue())
    assert pairs(bank) == [("a", "25%"), ("b", "3"), ("c", "1945-08-15"), ("d", "007")]
    assert [skip.place for skip in bank.skipped] == ["sheet “Sheet”", "sheet “Quiz”, row 6"]
    assert [aside.reason for aside in bank.ignored] == ["It is hidden."]
