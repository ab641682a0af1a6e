import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.web.typesetting import typeset


def test_code_and_formulas():
    assert typeset("Is `a<b`?\n\n```c\nif (a)\n  \\(b\\);\n```\n\nSay.") == (
        'Is <code class="code">a&lt;b</code>?<code class="block">if (a)\n  \\(b\\);</code>Say.'
    )
    assert "<msqrt><mrow><mi>π</mi></mrow></msqrt>" in typeset(r"Find \(\sqrt{\pi}\).")


@pytest.mark.parametrize("text", ["From $5 to $6", r"\(x^\)", r"\(\def\a{b}\a\)", "one ` mark"])
def test_the_rest_is_shown_as_typed(text):
    assert typeset(text) == text


PIECES = [
    r"\text{",
    r"\href{x}{",
    r"\style{",
    "{",
    "}",
    "<img src=x>",
    "&lt;b&gt;",
    '"',
    "`",
    r"\) ",
    r"\(",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_text_never_becomes_markup(text):
    for tag in re.findall("<[^>]*>", typeset(rf"\({text}\)")):
        assert re.fullmatch(r'</?(code( class="code")?|m[a-z]+( (?!href|style)\w+="[^"]*")*)>', tag)
