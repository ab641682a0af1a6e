"""The lines on each page of a PDF, with their places and type, in the order in which they are drawn."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import mode
from typing import Any, NamedTuple

import msgspec
import pypdfium2
from pypdfium2 import raw

from shared.documents.blocks import Runs, raised
from shared.documents.shapes import BULLET, NUMBERING
from shared.errors import Invalid

MAX_PAGES = 5000

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi|cmbx")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|monaco|cmtt|coding")
# A number raised after punctuation or a whole word points to a footnote. After x or cm it is a power.
_BEFORE_FOOTNOTE_MARK = re.compile(r"(?:[.,”가-힣]|[a-z]{5})$")
_LINE_END_HYPHENS = (0x02, 0xFFFE)


class Line(msgspec.Struct, frozen=True, gc=False):
    """Text on one baseline with no wide gap in it. Lengths are in points, and y grows down the page."""

    page: int
    text: str
    left: float
    right: float
    y: float
    size: float
    terms: tuple[str, ...] = ()
    monospaced: bool = False
    ends_in_space: bool = False

    @property
    def is_bold(self) -> bool:
        return self.terms == (self.text,)


class _Type(NamedTuple):
    size: float
    degrees: int
    bold: bool
    monospaced: bool


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    type: _Type
    guessed: bool
    """A space that the file does not hold, and that PDFium infers from a gap."""


def pdf_pages(data: bytes, report: Callable[[int, int], None]) -> Iterator[list[Line]]:
    """Only one page's glyphs are in memory at a time. A page that cannot be read has no lines."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Invalid("The PDF is protected by a password. Save a copy without one.") from None
        raise Invalid("The file is damaged, or is not a PDF. Export it again.") from None
    with document:
        if len(document) > MAX_PAGES:
            raise Invalid(f"The PDF has {len(document):,} pages; the limit is {MAX_PAGES:,}. Split it.")
        for index in range(len(document)):
            yield _page_lines(document, index)
            report(index + 1, len(document))


def _page_lines(document: Any, index: int) -> list[Line]:
    try:
        page = document[index]
        glyphs = list(_glyphs(page.get_textpage()))
        # PDFium orders the text of a page as it is shown, so one that is shown sideways is turned first.
        if (turn := round(_direction(glyphs) / 90) % 4 * 90) != page.get_rotation():
            page.set_rotation(turn)
            glyphs = list(_glyphs(page.get_textpage()))
        page.close()
    except pypdfium2.PdfiumError:
        return []
    # A font with no map to Unicode gives private or control characters.
    if 3 * sum(unicodedata.category(g.text)[0] == "C" or g.text == "\ufffd" for g in glyphs) >= len(glyphs):
        return []
    # Text at another angle than the rest is a watermark or a stamp.
    degrees = _direction(glyphs)
    upright = [glyph for glyph in glyphs if abs(glyph.type.degrees - degrees) <= 5]
    lines = (_line(index + 1, piece) for baseline in _baselines(upright) for piece in _pieces(baseline))
    return [line for line in lines if line.text]


def _direction(glyphs: list[_Glyph]) -> int:
    return mode([glyph.type.degrees for glyph in glyphs] or [0])


def _glyphs(text_page: Any) -> Iterator[_Glyph]:
    page, box, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    types: dict[int, _Type] = {}
    last = None
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(page, index)
        text = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if text.isspace() or not (owner := raw.FPDFText_GetTextObject(page, index)):
            if last:
                yield last._replace(text=" ", guessed=bool(raw.FPDFText_IsGenerated(page, index)))
            continue
        if (key := ctypes.addressof(owner.contents)) not in types:
            types[key] = _type(page, index)
        raw.FPDFText_GetLooseCharBox(page, index, box)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        angle = math.radians(round(types[key].degrees / 90) * 90)
        cos, sin = math.cos(angle), math.sin(angle)
        left, right = sorted((box.left * cos + box.top * sin, box.right * cos + box.bottom * sin))
        yield (last := _Glyph(text, left, right, x.value * sin - y.value * cos, types[key], False))


def _type(page: Any, index: int) -> _Type:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = max(round(abs(raw.FPDFText_GetFontSize(page, index)) * scale, 1), 0.1)
    degrees = round(math.degrees(math.atan2(matrix.b, matrix.a)))
    return _Type(size, degrees, bool(_BOLD.search(name.value)), bool(_MONOSPACED.search(name.value)))


def _baselines(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    run: list[_Glyph] = []
    for glyph in glyphs:
        if run and glyph.text != " ":
            size = max(run[-1].type.size, glyph.type.size)
            if abs(glyph.y - run[-1].y) > 0.7 * size or glyph.left < run[-1].right - 2 * size:
                yield run
                run = []
        if run or glyph.text != " ":
            run.append(glyph)
    if run:
        yield run


def _pieces(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    """Cuts a baseline at each gap that is too wide to be a space, as between two cells of a table."""
    gaps = {
        index: (glyph.left - before.right) / glyph.type.size
        for index, (before, glyph) in enumerate(pairwise(glyphs), 1)
        if before.text == " " != glyph.text and not glyph.type.monospaced
    }
    space, start = min((gap for gap in gaps.values() if gap > 0.15), default=1), 0
    for index, gap in gaps.items():
        if gap < 0.5:
            continue
        text = "".join(glyph.text for glyph in glyphs[start:index])
        # TeX sets a wider space after a sentence, and Word a tab after a list's marker.
        wide = gap > 1.1 or (gap > 2.2 * space and text.rstrip()[-1] not in ".:?!")
        if wide and not (start == 0 and (BULLET.fullmatch(text) or NUMBERING.fullmatch(text))):
            yield glyphs[start:index]
            start = index
    yield glyphs[start:]


def _line(page: int, glyphs: list[_Glyph]) -> Line:
    [((size, y), _)] = Counter((glyph.type.size, glyph.y) for glyph in glyphs).most_common(1)

    def looks(glyph: _Glyph) -> tuple[bool, bool]:
        return (
            glyph.type.size < 0.9 * size and glyph.y < y - 0.2 * size and glyph.text != " ",
            glyph.type.bold,
        )

    runs = Runs()
    for (is_raised, bold), group in groupby(_without_false_spaces(glyphs), looks):
        # PDFium gives UTF-16, so a rare character comes as two halves.
        text = "".join(g.text for g in group).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if not (is_raised and text.isdigit() and _BEFORE_FOOTNOTE_MARK.search(runs.text[-5:])):
            runs.add(raised(text) if is_raised else text, bold)
    spaced = any(
        glyph.text == " " and not glyph.guessed for glyph in glyphs[-3:] if glyph.left == glyphs[-1].left
    )
    monospaced = all(
        glyph.type.monospaced or not glyph.text.isascii() for glyph in glyphs if glyph.text != " "
    )
    fixed = monospaced and glyphs[0].type.monospaced
    return Line(page, runs.text, glyphs[0].left, glyphs[-1].right, y, size, runs.terms, fixed, spaced)


def _without_false_spaces(glyphs: list[_Glyph]) -> Iterator[_Glyph]:
    """PDFium guesses a line break around a subscript, where there is no gap at all."""
    following = None
    kept = []
    for glyph in reversed(glyphs):
        if not (glyph.guessed and following and following.left - glyph.right < 0.12 * glyph.type.size):
            kept.append(glyph)
        following = following if glyph.text == " " else glyph
    return reversed(kept)
