import io
import zipfile

import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from shared.documents.reading import read_document
from shared.errors import Invalid
from tests.texts.files import read, shown, word


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for line, row in zip(table.rows, rows, strict=True):
        for cell, text in zip(line.cells, row, strict=True):
            cell.text, *more = text.split("\n")
            for paragraph in more:
                cell.add_paragraph(paragraph)
    return table


def test_headings_terms_lists_and_code():
    def build(document):
        document.sections[0].header.paragraphs[0].text = "This header is left out."
        document.add_heading("Clouds", 1)
        paragraph = document.add_paragraph("A ")
        paragraph.add_run("cum").bold = paragraph.add_run("ulus").bold = True
        paragraph.add_run(" is heaped. It can fill 1 km")
        paragraph.add_run("3").font.superscript = True
        paragraph.add_run(".")
        document.add_paragraph("flat base", "List Bullet")
        document.add_paragraph().add_run("Forecasts").bold = True
        document.add_paragraph().add_run("  rain = humid and cold").font.name = "Consolas"

    passages = read("a.docx", word(build))
    assert [(p.topic, p.kind, p.text) for p in passages] == [
        ("Clouds", "prose", "A cumulus is heaped. It can fill 1 km³."),
        ("Clouds", "list", "flat base"),
        ("Forecasts", "code", "rain = humid and cold"),
    ]
    assert passages[0].terms == ("cumulus",)


def test_tracked_changes_content_controls_and_hidden_text():
    xml = f"""<w:sdt {nsdecls("w")}><w:sdtContent><w:p><w:r><w:t xml:space="preserve">Fog is a </w:t></w:r>
    <w:del><w:r><w:delText>high</w:delText></w:r></w:del><w:ins><w:r><w:t>low</w:t></w:r></w:ins>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>ask this in the test</w:t></w:r>
    <w:hyperlink><w:r><w:t xml:space="preserve"> cloud.</w:t></w:r></w:hyperlink>
    </w:p></w:sdtContent></w:sdt>"""
    data = word(lambda document: document.element.body.insert(0, parse_xml(xml)))
    assert shown("a.docx", data) == [("prose", "Fog is a low cloud.")]


def test_equations_text_boxes_and_footnotes():
    box = "<w:txbxContent><w:p><w:r><w:t>Boxes are read once.</w:t></w:r></w:p></w:txbxContent>"
    compatibility = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    body = f"""<w:p {nsdecls("w", "m")} {compatibility}>
    <w:r><w:t xml:space="preserve">Drag grows as </w:t></w:r>
    <m:oMath><m:sSup><m:sSupPr/><m:e><m:r><m:t>v</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup>
    </m:sSup></m:oMath><w:r><w:t>.</w:t><mc:AlternateContent><mc:Choice>{box}</mc:Choice>
    <mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"""
    notes = f"""<w:footnotes {nsdecls("w")}><w:footnote><w:p><w:r><w:t>Hail falls faster.</w:t></w:r></w:p>
    </w:footnote></w:footnotes>"""

    def build(document):
        document.element.body.insert(0, parse_xml(body))
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    assert [(p.place, p.text) for p in read("a.docx", word(build))] == [
        ("", "Drag grows as v².\nBoxes are read once."),
        ("Notes", "Hail falls faster."),
    ]


def test_a_table_with_merged_cells():
    def build(document):
        table = add_table(
            document, [["층", "구름", "높이"], ["상층", "권운", "9 km"], ["", "권적운", "8 km"]]
        )
        table.cell(1, 0).merge(table.cell(2, 0))

    assert shown("a.docx", word(build)) == [
        ("table", "층: 상층; 구름: 권운; 높이: 9 km\n층: 상층; 구름: 권적운; 높이: 8 km")
    ]


def test_a_lesson_laid_out_in_a_table_is_prose():
    rows = [
        ["No", "Slide", "Script", "Note"],
        ["1", "Dew", "Air cools at night.\nWater gathers on grass.", "Show the photo"],
        ["2", "", "It is gone by noon.", ""],
        ["3", "Frost", "Below freezing it forms as ice.", ""],
    ]
    passages = read("a.docx", word(lambda document: add_table(document, rows)))
    assert [(p.topic, p.text) for p in passages if p.kind == "prose"] == [
        ("Dew", "Air cools at night.\nWater gathers on grass.\nIt is gone by noon."),
        ("Frost", "Below freezing it forms as ice."),
    ]
    assert passages[1].text.endswith("Note: Show the photo")


def zipped(name, megabytes):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as part,
    ):
        for _ in range(megabytes):
            part.write(bytes(1 << 20))
    return data.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"Just text.", "damaged"),
        (lambda: zipped("sheet.xml", 1), "not a Word document"),
        (lambda: zipped("word/document.xml", 257), "unpacks to 257 MiB"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
        (lambda: word(lambda document: None), "no readable text"),
    ],
)
def test_refusals_name_the_cause(make, reason):
    with pytest.raises(Invalid, match=reason):
        read_document("a.docx", make())
