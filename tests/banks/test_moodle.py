import pytest

from shared.banks.html_text import html_text
from shared.errors import Invalid
from tests.banks.files import pairs, read, skips


def kind(question):
    return question.text, question.references, question.choices, question.tolerance


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("::t::Red? {~grass#no =blood#yes ####All}", ("Red?", ("blood",), ("grass", "blood"), None)),
        ("Ice {=melts ~%50%thaws} in June.", ("Ice _____ in June.", ("melts",), ("melts", "thaws"), None)),
        ("Sum? {=4 =four =%50%fore}", ("Sum?", ("4", "four"), (), None)),
        ("Snow is hot.{F#It is not}", ("Snow is hot.", ("False",), ("True", "False"), None)),
        ("눈은 차갑다.{TRUE}", ("눈은 차갑다.", ("참",), ("참", "거짓"), None)),
        ("e? {#2.72:0.01}.", ("e?", ("2.72",), (), 0.01)),
        ("Cold? {#-0.3..-0.1}", ("Cold?", ("-0.2",), (), 0.1)),
        ("Year? {#=1443 =%50%1443:5}", ("Year?", ("1443",), (), 0)),
        (r"a \=\= b\n\{x\} List<int>? {=p->next}", ("a == b\n{x} List<int>?", ("p->next",), (), None)),
        ("[html]<p>x &lt; y?</p>{=<b>so</b> ~no}", ("x < y?", ("so",), ("so", "no"), None)),
    ],
)
def test_gift_kinds(text, expected):
    assert [kind(question) for question in read("bank.gift", text).questions] == [expected]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Discuss. {}", "essay"),
        ("Pair. {=a->1 =b->2}", "matching"),
        ("Tick. {~%50%a ~%50%b ~c}", "chosen together"),
        ("Pick. {~a ~b}", "No answer is marked"),
        ("A? {T}\nB? {F}", "blank line"),
        ("How many? {#lots}", "not a number"),
        ("Where is the answer?", "not inside"),
    ],
)
def test_gift_skips(text, reason):
    (skip,) = skips(read("bank.gift", text))
    assert reason in skip


def test_gift_in_a_txt_file_with_categories_and_descriptions():
    text = "// start\n$CATEGORY: $course$/top/Default for Bio/Cells/In//out\n\nRead on.\n\nAlive?{T}"
    bank = read("export.txt", text)
    assert (bank.format, bank.found, bank.questions[0].topic) == ("gift", 1, "Cells / In/out")
    assert [aside.place for aside in bank.ignored] == ["line 4"]


def element(type, text, *answers, extra=""):
    marked = "".join(f'<answer fraction="{mark}"><text>{it}</text>{extra}</answer>' for mark, it in answers)
    wording = f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>'
    return f'<question type="{type}">{wording}{marked}</question>'


def test_moodle_xml():
    elements = [
        '<question type="category"><category><text>$course$/top/Code</text></category></question>',
        element("description", "Good luck"),
        element("multichoice", "<p>Which?</p>", (0, "a"), (100, "b")),
        element("truefalse", "Sure?", (0, "true"), (100, "false")),
        element("shortanswer", "Bold?", (100, "&lt;b&gt;"), (0, "*")),
        element("numerical", "g?", (100, "9.8"), extra="<tolerance>0.1</tolerance>"),
        element("cloze", "{1:SA:=Ice#good~=Snow} melts at {1:NM:=0:1} in {:MC:May~=June}."),
        element("matching", "Pair"),
        element("shortanswer", 'What is <img src="x.png">?', (100, "x")),
    ]
    bank = read("bank.xml", f'<?xml version="1.0" encoding="UTF-8"?><quiz>{"".join(elements)}</quiz>')
    assert [kind(question) for question in bank.questions] == [
        ("Which?", ("b",), ("a", "b"), None),
        ("Sure?", ("False",), ("True", "False"), None),
        ("Bold?", ("<b>",), (), None),
        ("g?", ("9.8",), (), 0.1),
        ("_____ melts at 0 in June.", ("Ice", "Snow"), (), None),
        ("Ice melts at _____ in June.", ("0",), (), 1),
        ("Ice melts at 0 in _____.", ("June",), ("May", "June"), None),
    ]
    assert {question.topic for question in bank.questions} == {"Code"}
    assert [skip.place for skip in bank.skipped] == ["question 6", "question 7"]


def test_a_cut_off_export_is_refused_whole():
    whole = f"<quiz>{element('shortanswer', 'A?', (100, 'a'))}</quiz>"
    assert pairs(read("bank.xml", whole)) == [("A?", "a")]
    with pytest.raises(Invalid, match=r"damaged.*line 1"):
        read("bank.xml", whole[:-3])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One\n  two</p><p>3<br>4&nbsp;</p>", "One two\n3\n4"),
        ("List<int>, Box<S>, List<Object>, a<b and c>d", "List<int>, Box<S>, List<Object>, a<b and c>d"),
        ("Run:<pre>if a:\n    b &lt; 1</pre>", "Run:\nif a:\n    b < 1"),
        ("<style>p {}</style><!-- x --><ul><li><p>x<sup>2</sup></p></li><li>y</li></ul>", "- x^2\n- y"),
        ("<table><tr><td>a<br></td><td>b</td></tr><tr><td>c</td></tr></table>", "a | b\nc"),
    ],
)
def test_html_text(markup, text):
    assert html_text(markup) == text
