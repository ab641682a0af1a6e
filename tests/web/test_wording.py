import ast
import re
from pathlib import Path

import pytest

import services.web
from services.web.messages import KOREAN_MESSAGES, in_korean
from services.web.wording import KOREAN, worded


def phrases():
    files = [
        file for file in Path(services.web.__file__).parent.rglob("*") if file.suffix in (".py", ".html")
    ]
    calls = (re.findall(r"""\bt\(\s*(["'])(.+?)\1[,)\s]""", file.read_text("utf-8")) for file in files)
    return {phrase for found in calls for _, phrase in found}


def test_every_phrase_has_korean_with_the_same_blanks():
    assert phrases() == set(KOREAN)
    for english, korean in KOREAN.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", korean)), english


def test_english_has_plurals_and_a_value_is_never_a_pattern():
    assert [worded("en", "{n} question|{n} questions", n=n) for n in (1, 2)] == ["1 question", "2 questions"]
    assert worded("en", "best {mark}", mark="{n}|x") == "best {n}|x"


def strings_in(file):
    """With each f-string's blanks as {}."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_every_translated_message_is_one_that_the_code_still_sends():
    root = Path(services.__file__).parent.parent
    files = (file for folder in ("services", "shared") for file in (root / folder).rglob("*.py"))
    source = "\n".join(text for file in files for text in strings_in(file))
    assert [english for english in KOREAN_MESSAGES if re.sub(r"{\w+}", "{}", english) not in source] == []
    for english, korean in KOREAN_MESSAGES.items():
        assert set(re.findall(r"{\w+}", korean)) <= set(re.findall(r"{\w+}", english)), english


@pytest.mark.parametrize(
    ("english", "korean"),
    [
        ("It repeats line 7, gap 2.", "7번째 줄의 2번 빈칸 내용과 중복됩니다."),
        (
            "Question 1 ('q'): An option is empty. Nothing was saved.",
            "보기 칸이 비어 있습니다. 아무것도 저장하지 않았습니다.",
        ),
        ("“row 3. {n}” is not a number.", "“row 3. {n}”은(는) 숫자가 아닙니다."),
        ("1 new thing.\nTry again.", "1 new thing.\n다시 시도해 주세요."),
    ],
)
def test_messages_are_translated_but_not_the_users_words_in_them(english, korean):
    assert in_korean(english) == korean
