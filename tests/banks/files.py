"""Small bank files, made in memory."""

import io
import zipfile

from shared.banks.reading import ImportOptions, read_bank


def read(name, content, **options):
    return read_bank(
        name, content.encode() if isinstance(content, str) else content, ImportOptions(**options)
    )


def pairs(bank):
    return [(question.text, *question.references) for question in bank.questions]


def skips(bank):
    return [f"{skip.place}: {skip.reason}" for skip in bank.skipped]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()
