"""Plain text, Markdown and HTML."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.documents.passages import MAX_PASSAGE_CHARS
from shared.documents.reading import read_document
from shared.errors import Invalid
from tests.texts.files import read, shown

TIDES = (
    "The Moon pulls on the near side of the Earth more strongly than on the far side, and so the sea "
    "rises in two bulges. A coast passes through both of them each day, which gives it two high tides."
)


def test_headings_give_topics_and_places():
    text = f"# Chapter 3: Oceans\nThey are salty.\n## 3.1 Tides\n{TIDES}\n## Summary\nSeas move."
    passages = read("sea.md", text)
    assert [(p.number, p.topic, p.source) for p in passages] == [
        (1, "Oceans", "sea.md, Chapter 3: Oceans"),
        (2, "Tides", "sea.md, 3.1 Tides"),
        (3, "Oceans", "sea.md, Summary"),
    ]


def test_without_headings_the_file_names_the_topic():
    [passage] = read("unit 2/tides.txt", TIDES)
    assert (passage.topic, passage.source) == ("tides", "unit 2/tides.txt")


def test_a_sentence_set_as_a_heading_is_text():
    [passage] = read("a.md", "## 조석\n### 밀물은 달의 인력 때문에 생깁니다.\n### 하루에 두 번 일어납니다.")
    assert (passage.topic, passage.kind) == ("조석", "prose")
    assert passage.text == "밀물은 달의 인력 때문에 생깁니다.\n하루에 두 번 일어납니다."


def test_a_heading_with_nothing_under_it_is_not_lost():
    assert shown("a.md", "## Spring tides\n## Neap tides") == [
        ("list", "Spring tides"),
        ("list", "Neap tides"),
    ]


def test_code_keeps_its_layout_and_stays_out_of_prose():
    text = "A loop repeats.\n```\nfor x in xs:\n    # {: kept}\n    use(x)\n```\nA List<String> holds text."
    assert shown("a.md", text) == [
        ("prose", "A loop repeats."),
        ("code", "for x in xs:\n    # {: kept}\n    use(x)"),
        ("prose", "A List<String> holds text."),
    ]


def test_bold_and_defined_words_are_terms():
    text = "An **ebb**{: .term} runs out. **사리(대조)**는 큰 조석이다.\n\n"
    text += "slack water\n: the pause between tides\n^\n"
    [passage] = read("a.md", text)
    assert passage.text == "An ebb runs out. 사리(대조)는 큰 조석이다.\nslack water: the pause between tides"
    assert passage.terms == ("ebb", "사리(대조)", "slack water")


def test_each_row_and_nested_item_stands_alone():
    text = (
        "| Port | Range |\n|---|---|\n| Avon | 12 m |\n| Leith | |\n\n- Spring\n  - large range\n  - new moon"
    )
    assert shown("a.md", text) == [
        ("table", "Port: Avon; Range: 12 m\nPort: Leith"),
        ("list", "Spring: large range\nSpring: new moon"),
    ]


def test_merged_cells_keep_their_columns():
    page = """<table><tr><th>Sea<th>Port<th>Range<tr><td rowspan=2>North<td>Hull<td>7 m<tr><td>Leith<td>5 m
    <tr><td colspan=2>Others<td>1 m</table>"""
    [(_, text)] = shown("a.html", page)
    assert text.split("\n") == [
        "Sea: North; Port: Hull; Range: 7 m",
        "Sea: North; Port: Leith; Range: 5 m",
        "Sea: Others; Range: 1 m",
    ]


def test_a_page_is_read_without_what_surrounds_it():
    page = """<?xml version="1.0" encoding="utf-8"?><html><head><title>Site</title></head>
    <body class="navbar">
    <header>Sign in today.</header><nav><a href="/">Go home now.</a></nav><script>alert("It ran.")</script>
    <p hidden>The answer is four.</p><h1>Tides<a class="headerlink" href="#t">¶</a></h1>
    <p>Tides turn (<a href="#f1">Figure 1</a>) twice a day.<sup><a href="#n1">[1]</a></sup></p>
    <aside><h2>Aside</h2><p>Lakes have small ones.</p></aside><p>Winds add to them.</p>
    <ul><li><a href="/a">Read about waves.</a></li></ul><footer>Write to us.</footer></body></html>
    <p>So do storms."""
    assert [(p.kind, p.topic, p.text) for p in read("a.html", page)] == [
        ("prose", "Tides", "Tides turn twice a day."),
        ("prose", "Aside", "Lakes have small ones."),
        ("prose", "Tides", "Winds add to them."),
        ("apparatus", "Tides", "Read about waves."),
        ("prose", "Tides", "So do storms."),
    ]


def test_a_saved_page_with_its_pictures_inside():
    picture = "data:image/png;base64," + "A" * 11_000_000
    page = f'<p>Tides\x0crise (<a href="#f">1</a>).<img src="{picture}"><p>They fall.'
    assert shown("a.html", page) == [("prose", "Tides rise.\nThey fall.")]


def test_powers_and_formulas_keep_their_meaning():
    half = "<math><mfrac><mi>m</mi><mn>2</mn></mfrac></math>"
    page = f"<p>It holds 10<sup>3</sup> t of CO<sub>2</sub>, or {half}.</p>"
    assert shown("a.html", page) == [("prose", "It holds 10³ t of CO2, or m/2.")]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("## References\n\nLee, A. (2001). Tides of the west. Harbour Press.", "apparatus"),
        ("Lee, A. (2001). Tides of the west. Harbour Press.", "apparatus"),
        ("## References\n\nA reference is another name for an object.", "prose"),
        ("## Index\n\nAn index makes a lookup fast.", "prose"),
        ("## Index\n\n- ebb, 12\n- flood, 14", "apparatus"),
        ("Tides ........ 12", "apparatus"),
        ("## 연습문제\n\n밀물은 왜 생기는가?", "exercise"),
        (
            "What makes tides?\n\na. The wind does.\n\nb. The Moon does.\n\nc. Fish do.\n\nAnswer: b",
            "exercise",
        ),
        ("## Exercises\n\nSquats strengthen the thighs.", "prose"),
        ("Figure 2. A tide gauge stands in the harbour.", "list"),
        ("so the thing about tides is " * 12, "prose"),
    ],
)
def test_kinds(text, kind):
    assert {passage.kind for passage in read("a.md", text)} == {kind}


def test_plain_text_is_unwrapped_and_its_headings_found():
    wrapped = textwrap.fill(TIDES, 60)
    text = f"Oceans\n======\n\n{wrapped}\n\nWhy tides turn\n\n{wrapped}\n\n- ebb\n- flood\n\n"
    text += "if (high) {\n  sail();\n}"
    assert [(p.kind, p.topic, p.text) for p in read("a.txt", text)] == [
        ("prose", "Oceans", TIDES),
        ("prose", "Why tides turn", TIDES),
        ("list", "Why tides turn", "ebb\nflood"),
        ("code", "Why tides turn", "if (high) {\n  sail();\n}"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_windows_files(encoding):
    text = "# 조석\r\n\r\n밀물과 썰물은 달의 인력 때문에 하루에 두 번씩 일어난다.\r\n"
    [passage] = read("a.md", text.encode(encoding))
    assert (passage.topic, passage.text) == (
        "조석",
        "밀물과 썰물은 달의 인력 때문에 하루에 두 번씩 일어난다.",
    )


def test_ids_are_unique_and_outlast_an_edit_elsewhere():
    before = read("a.md", f"# A\n\n{TIDES}\n\n# A\n\n{TIDES}")
    after = read("a.md", f"# New\n\nIt comes first.\n\n# A\n\n{TIDES}\n\n# A\n\n{TIDES}")
    assert len({passage.id for passage in before}) == 2
    assert [passage.id for passage in after[1:]] == [passage.id for passage in before]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pptx", b"x", "does not end in"),
        ("a.txt", b"", "empty"),
        ("a.md", b"<!-- only this -->\n", "no readable text"),
        ("a.txt", b"%PDF-1.4 ...", "looks like pdf"),
        ("a.txt", bytes(range(256)), "not text"),
        ("a\n.txt", b"x", "printable"),
        ("a.html", b"<p>Shallow.</p>" + b"<div>" * 300 + b"Deep.", "nests"),
        ("a.html", b"<table><tr>" + b"<td>x" * 201, "200 columns"),
        ("a.md", b"Shallow.\n\n" + b"> " * 300 + b"Deep.", "nests"),
    ],
)
def test_refusals_name_the_cause(name, content, reason):
    with pytest.raises(Invalid, match=reason):
        read_document(name, content)


WORDS = st.lists(
    st.sampled_from(["tide", "Moon", "밀물은", "온다.", "sea.", "x" * 1500]), min_size=1, max_size=400
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(WORDS.map(" ".join), min_size=1, max_size=4))
def test_passages_fit_and_hold_every_letter_in_order(paragraphs):
    passages = read("a.html", "".join(f"<p>{text}</p>" for text in paragraphs))
    assert all(len(passage.text) <= MAX_PASSAGE_CHARS for passage in passages)
    assert "".join("".join(p.text for p in passages).split()) == "".join("".join(paragraphs).split())


PIECES = [
    *["# ", "|", "|\n|-|\n", "```", "**", "- ", "1. ", ": ", "\t", " ", "\n", "\n\n", "===", "(", ")", "?"],
    *["<table>", "<tr>", "<td>", "<li>", "<h2>", "<dt>", "<dd>", "<pre>", "<math>", "<br>", "<sup>"],
    *["<a href='#x'>", "</a>", "Tide", "rises.", "밀물", "\u200b", "Summary"],
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["txt", "md", "html"]))
def test_any_markup_gives_sound_passages_or_a_refusal(text, ending):
    try:
        passages = read(f"a.{ending}", text)
    except Invalid:
        return
    assert [passage.number for passage in passages] == list(range(1, len(passages) + 1))
    assert all(p.text and p.topic and all(term in p.text for term in p.terms) for p in passages)
