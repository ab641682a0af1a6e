import io
import textwrap
from pathlib import Path

import pypdfium2
import pytest

from shared.documents.reading import read_document
from shared.errors import Invalid
from tests.texts.files import column, pdf, put, read, shown

RIVER = (
    "A river wears away the outside of each bend, where the water runs fastest, and drops its sand on the "
    "inside. Over many years the bends grow into loops. In a flood the river may cut across the neck of a "
    "loop, and what it leaves behind is called an oxbow lake, which slowly fills with reeds and silt."
)
GLACIER = (
    "A glacier drags stones along its bed, and they grind the rock beneath into a fine flour. The valley "
    "that it leaves has steep sides and a flat floor, quite unlike the narrow cut that a stream would make."
)
WIDE, NARROW = textwrap.wrap(RIVER, 80), textwrap.wrap(RIVER, 45)


def test_lines_become_paragraphs_under_their_headings():
    page = (
        put("Landforms", 72, 60, 20)
        + put("1.1 Rivers", 72, 85, 14)
        + column(WIDE)
        + put("Glaciers", 72, 170, font="bold")
        + column(textwrap.wrap(GLACIER, 80), y=190)
    )
    assert [(p.topic, p.source, p.text) for p in read("a.pdf", pdf(page))] == [
        ("Rivers", "a.pdf, page 1", RIVER),
        ("Glaciers", "a.pdf, page 1", GLACIER),
    ]


def test_a_paragraph_runs_on_past_a_footnote_and_the_margins():
    def page(number, body):
        return put("Landforms for Beginners", 72, 40, 9) + body + put(f"Page {number + 10}", 300, 760, 9)

    first = column(WIDE[:2]) + put("Some rivers are straight.", 72, 700, 8)
    pages = [page(1, first), page(2, column(WIDE[2:])), page(3, column(textwrap.wrap(GLACIER, 80)))]
    passages = read("a.pdf", pdf(*pages))
    assert "\n".join(p.text for p in passages) == f"{RIVER}\nSome rivers are straight.\n{GLACIER}"
    assert passages[0].place == "pages 1-2"


def test_lines_that_differ_only_in_a_number_are_not_margins():
    facts = [f"Lock {number} lifts boats by {number + 2} metres." for number in range(1, 7)]
    passages = read("a.pdf", pdf(*(put(fact, 72, 100) for fact in facts)))
    assert "\n".join(passage.text for passage in passages).split("\n") == facts


def test_two_columns_are_read_in_order_without_the_watermark():
    page = column(NARROW[:4]) + column(NARROW[4:], x=320) + put("DRAFT", 200, 500, 60, turned=True)
    assert shown("a.pdf", pdf(page)) == [("prose", RIVER)]


def test_hyphens_are_mended_by_the_spelling_elsewhere():
    lines = [
        "Sand that a slow-moving river drops along its banks is called sedi-",
        "ment, and over the years a great deal of it is left behind by a slow-",
        "moving river.",
    ]
    [(_, text)] = shown("a.pdf", pdf(column(lines)))
    assert "called sediment, and" in text
    assert text.endswith("a slow-moving river.")


def test_tables_lists_and_code():
    rows = [("River", "Length", "Mouth"), ("Avon", "120 km", "Severn"), ("Tay", "190 km", "North Sea")]
    table = "".join(
        put(c, 72 + 120 * x, 200 + 16 * y) for y, row in enumerate(rows) for x, c in enumerate(row)
    )
    items = "".join(put("•", 72, y) + put(text, 90, y) for y, text in ((280, "sand"), (292, "silt")))
    code = put("if flood:", 72, 330, font="code") + put("cut(neck)", 96, 342, font="code")
    assert shown("a.pdf", pdf(column(WIDE) + table + items + code))[1:] == [
        ("table", "River: Avon; Length: 120 km; Mouth: Severn\nRiver: Tay; Length: 190 km; Mouth: North Sea"),
        ("list", "sand\nsilt"),
        ("code", "if flood:\n    cut(neck)"),
    ]


def test_korean_words_broken_by_a_line_end_are_mended():
    """The PDF is the HTML file beside it, printed by Chromium with its header and footer."""
    printed, source = (Path(__file__).with_name(f"rivers-ko.{ending}") for ending in ("pdf", "html"))
    expected = [(p.topic, p.kind, p.text) for p in read("a.html", source.read_bytes())]
    assert [(p.topic, p.kind, p.text) for p in read("a.pdf", printed.read_bytes())] == expected


def test_a_page_that_is_shown_sideways():
    upright = Path(__file__).with_name("rivers-ko.pdf").read_bytes()
    turned = io.BytesIO()
    with pypdfium2.PdfDocument(upright) as document:
        document[0].set_rotation(90)
        document.save(turned)
    assert read("a.pdf", turned.getvalue()) == read("a.pdf", upright)


def test_pages_without_text_are_reported():
    drawing = "0 0 300 300 re f\n" + put("2", 300, 760)
    progress = []
    data = pdf(column(WIDE), drawing, "")
    document = read_document("a.pdf", data, report=lambda *counts: progress.append(counts))
    assert (document.page_count, document.unreadable_pages) == (3, (2, 3))
    assert progress == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    ("data", "reason"),
    [(pdf(""), "OCR"), (pdf(column(WIDE))[:60], "damaged"), (pdf(*[""] * 5001), "5,001 pages")],
    ids=["scan", "cut short", "too long"],
)
def test_refusals_name_the_cause(data, reason):
    with pytest.raises(Invalid, match=reason):
        read_document("a.pdf", data)
