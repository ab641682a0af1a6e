"""Which format a file is in."""

from pathlib import PureWindowsPath

from shared.banks.items import ImportOptions
from shared.errors import Invalid

READERS = {"csv": "delimited", "tsv": "delimited", "jsonl": "json_lines"}
"""Each format's module in this package. It has `read(data, options)`, which yields items."""


def format_of(file_name: str, data: bytes, options: ImportOptions) -> str:
    name = options.format.lower() or PureWindowsPath(file_name).suffix.lower().lstrip(".")
    if name not in READERS:
        raise Invalid(f"The format is not known. Name one of: {', '.join(READERS)}.")
    return name
