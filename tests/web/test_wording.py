import re
from pathlib import Path

import services.web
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
