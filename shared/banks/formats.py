"""Which format a file is in."""

import re
from pathlib import PureWindowsPath

from shared.banks.items import ImportOptions
from shared.errors import Invalid
from shared.uploads import decoded, opened_zip

READERS = {
    "csv": "delimited",
    "tsv": "cards",
    "xlsx": "workbooks",
    "jsonl": "json_lines",
    "text": "cards",
    "anki-text": "anki_text",
    "anki-apkg": "anki_package",
    "moodle-xml": "moodle_xml",
    "gift": "gift",
    "markdown": "markdown",
}
"""Each format's module in this package. It has `read(data, options)`, which yields items."""

_OTHER_NAMES = {
    "tab": "tsv",
    "xlsm": "xlsx",
    "json": "jsonl",
    "ndjson": "jsonl",
    "quizlet": "text",
    "txt": "text",
    "anki": "anki-text",
    "apkg": "anki-apkg",
    "colpkg": "anki-apkg",
    "xml": "moodle-xml",
    "moodle": "moodle-xml",
    "md": "markdown",
}
_FROM_MOODLE = "Import it into Moodle and export it as Moodle XML or GIFT."
_COURSE_TEXT = "Add it as course text, or copy its questions into a spreadsheet."
_UNSUPPORTED = {
    "aiken": f"The Aiken format is not supported. {_FROM_MOODLE}",
    "qti": "The QTI format is not supported. Export the questions as Moodle XML, GIFT or CSV.",
    "zip": "A zip archive is not supported as a bank. Unpack it and import its files.",
    "gz": "A gzip file is not supported as a bank. Unpack it first.",
    "office": "An older or password-protected Office file is not supported. Save it as .xlsx or CSV.",
    **{name: f"The .{name} format is not supported. Save it as .xlsx or CSV." for name in ("ods", "numbers")},
    **{name: f"A .{name} file is not supported as a bank. {_COURSE_TEXT}" for name in ("pdf", "docx", "hwp")},
}
_MAGIC = {b"\xd0\xcf\x11\xe0": "office", b"%PDF-": "pdf", b"\x1f\x8b": "gz"}
_MEMBERS = {
    "collection.anki2": "anki-apkg",
    "collection.anki21": "anki-apkg",
    "collection.anki21b": "anki-apkg",
    "xl/workbook.xml": "xlsx",
    "imsmanifest.xml": "qti",
    "word/document.xml": "docx",
}
_QTI = re.compile(r"<(?:\w+:)?(?:questestinterop|assessmentItem|assessmentTest|qti-assessment-\w+)\b")
_ANKI = re.compile(r"\s*#(?:separator|html|columns|deck|notetype|tags|(?:deck|notetype|tags|guid) column):")
# Many programs save as .txt, so there the content decides. The first that is found wins.
_SIGNS = {
    "moodle-xml": r"\A\s*<(?:\?xml|quiz)\b",
    "jsonl": r'\A\s*(?:\[\s*)?\{\s*"',
    "aiken": r"^[B-Z][.)].*\n\s*+ANSWER: *[A-Z] *$",
    "gift": r"^\$CATEGORY:|^(?:::[^\t\n]+?::)?[^\t\n{]*+\{\s*+(?:[=~]|#\s*+[-=\d]|(?:T|F|TRUE|FALSE)[}#])",
    "markdown": r"^(?:Q|Question|질문|문제) ?\d*[:.][^\t\n]*+\n(?:.*\n){0,8}?(?:A|Answer|답|답변|정답) ?\d*:",
}


def format_of(file_name: str, data: bytes, options: ImportOptions) -> str:
    name = options.format.strip().lower()
    name = _OTHER_NAMES.get(name, name) or _found(
        PureWindowsPath(file_name).suffix[1:].lower(), data, options
    )
    if name in _UNSUPPORTED:
        raise Invalid(_UNSUPPORTED[name])
    if name not in READERS:
        raise Invalid(f"The format “{name[:30]}” is not known. Name one of: {', '.join(READERS)}.")
    return name


def _found(ending: str, data: bytes, options: ImportOptions) -> str:
    name = _OTHER_NAMES.get(ending, ending) or "text"
    if name in ("ods", "numbers", "hwp"):
        return name
    if data.startswith(b"PK\3\4"):
        with opened_zip(data) as archive:
            return next((_MEMBERS[member] for member in archive.namelist() if member in _MEMBERS), "zip")
    if binary := next((name for magic, name in _MAGIC.items() if data.startswith(magic)), ""):
        return binary
    if name not in ("text", "csv", "tsv", "moodle-xml"):
        return name
    top = decoded(data)[:10_000]
    if top.lstrip().startswith("<") and _QTI.search(top):
        return "qti"
    if _ANKI.match(top):
        return "anki-text"
    if name != "text" or options.separator:
        return name
    return next((name for name, sign in _SIGNS.items() if re.search(sign, top, re.MULTILINE)), "text")
