"""Reads the public data sets that training and benchmarks take with `--data` (docs/data.md)."""

import gzip
import json
from pathlib import Path
from typing import Any

from shared.errors import NotFound

Row = dict[str, Any]


def read_rows(data: Path, name: str, split: str) -> list[Row]:
    path = data / name / f"{split}.jsonl.gz"
    if not path.exists():
        raise NotFound(f"{path} does not exist. docs/data.md describes the data folder.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
