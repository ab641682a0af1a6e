"""Small PDF and Word files, made for a test."""

import io
import zlib

import docx

from shared.documents.reading import read_document

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def read(name, content):
    return read_document(name, content.encode() if isinstance(content, str) else content).passages


def shown(name, content):
    return [(passage.kind.value, passage.text) for passage in read(name, content)]


def put(text, x, y, size=10, font="plain", turned=False):
    """Draws text with its baseline `y` points below the top of the page."""
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    matrix = "0.7 0.7 -0.7 0.7" if turned else "1 0 0 1"
    return f"BT /{font} {size} Tf {matrix} {x} {792 - y} Tm ({escaped}) Tj ET\n"


def column(lines, x=72, y=100, **style):
    return "".join(put(line, x, y + 12 * row, **style) for row, line in enumerate(lines))


def pdf(*pages):
    fonts = "".join(
        f"/{name} <</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>"
        for name, base in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()]
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress(page.encode("cp1252"))
        contents = f"/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{contents}>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream))
    data, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    count = len(objects) + 1
    ending = b"trailer <</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (count, len(data))
    return bytes(data + b"xref\n0 %d\n" % count + table + ending)


def word(build):
    document, saved = docx.Document(), io.BytesIO()
    build(document)
    document.save(saved)
    return saved.getvalue()
