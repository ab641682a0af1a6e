import pytest

from tests.banks.files import pairs, read, skips


@pytest.mark.parametrize(
    "text",
    [
        "# Cells\n\nQ: What is it?\nA: A unit\n\nQ: Why?\nA: Life",
        "# Cells\n**Q1:** What is it?\n**A1:** A unit\n\n**Question 2: Why?**\n**Answer:** Life",
        "# Cells\n질문: What is it?\n답: A unit\n---\nSome notes.\n\n질문: Why?\n정답: Life",
        "# Cells\nAn introduction.\n## 1. What is it?\nA unit\n\n---\n## 2. Why?\nLife",
        "# Cells\n## Question 1\nWhat is it?\n\nAnswer: A unit\n## Question 2\nWhy?\n\nAnswer: Life",
        "# Cells\n1. What is it?\n   Answer: A unit\n2. Why?\n   Answer: Life",
        "# Cells\n| Question | Answer |\n|---|---|\n| What is it? | A unit |\n| Why? | Life |",
        "# Cells\nWhat is it?::A unit\nWhy? :: Life\n\nIn C++, use std::vector for this.",
        "# Cells\n<details>\n<summary>What is it?</summary>\nA unit\n</details>\n"
        "<details><summary><b>Why?</b></summary>Life</details>",
    ],
)
def test_layouts(text):
    bank = read("notes.md", text)
    assert (pairs(bank), bank.skipped) == ([("What is it?", "A unit"), ("Why?", "Life")], [])
    assert {question.topic for question in bank.questions} == {"Cells"}


@pytest.mark.parametrize(
    "rest",
    [
        "- A: one\n- B: two\n- C: three\n\n<details><summary>답</summary>\n\n"
        "#### 답: B\n\nAs it says.\n</details>",
        "a) one\nb) two\nc) three\n\n**Answer: b**",
        "① one\n② two\n③ three\n정답: 2번",
        "- [ ] one\n- [x] two\n- [ ] three\n\nSee the manual.",
    ],
)
def test_options_and_code(rest):
    code = "```c\n#include <x.h>\n# Q: not a heading\n\nA: List<int>\n```"
    (question,) = read("quiz.md", f"### What prints?\n\n{code}\n\n{rest}").questions
    assert question.text == f"What prints?\n\n{code}"
    assert (question.choices, question.references) == (("one", "two", "three"), ("two",))


def test_an_answer_keeps_its_steps_and_subheadings():
    text = "## How?\n1. Mix\n2. Bake\n### Tip\nWait.\n## Explain yeast.\nIt rises."
    assert pairs(read("a.md", text)) == [
        ("How?", "1. Mix\n2. Bake\n### Tip\nWait."),
        ("Explain yeast.", "It rises."),
    ]


def test_glossary_and_cloze():
    assert pairs(read("a.md", "# Terms\n## TCP\nReliable.\n## UDP\nQuick.")) == [
        ("TCP", "Reliable."),
        ("UDP", "Quick."),
    ]
    assert pairs(read("a.md", "C: [Ice] is a[0] [cold]")) == [
        ("_____ is a[0] cold", "Ice"),
        ("Ice is a[0] _____", "cold"),
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("## Which?\n- A: one\n- B: two", "no line such as"),
        ("Q: Which?\nA: one\nB: two\nC: three", "no line such as"),
        ("## Which?\n- [x] one\n- [x] two", "chosen together"),
        ("Q: What is ![](leaf.png)?\nA: A leaf", "picture"),
        ("Q: Unanswered?", "empty"),
    ],
)
def test_skips(text, reason):
    (skip,) = skips(read("a.md", text))
    assert reason in skip
