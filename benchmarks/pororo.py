"""PororoQA's episodes: their questions, and their scene descriptions in place of the video."""

import csv
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from shared.datasets import Row, read_rows


class Episode(NamedTuple):
    name: str
    scenes: dict[str, str]
    """Each scene's description, by its number."""
    rows: list[Row]


def episodes(data: Path, split: str, limit: int | None = None) -> list[Episode]:
    """Every episode, or the same few whole ones, with about `limit` questions together, on every run."""
    lines: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with (data / "pororoqa" / "descriptions.csv").open(encoding="utf-8", newline="") as file:
        for name, scene, text in csv.reader(file):
            lines[name][scene].append(" ".join(text.split()))
    rows = defaultdict(list)
    for row in read_rows(data, "pororoqa", split):
        rows[row["episode"]].append(row)
    chosen: list[Episode] = []
    for name in random.Random(0).sample(sorted(rows), len(rows)):
        if limit and sum(len(episode.rows) for episode in chosen) >= limit:
            break
        scenes = {scene: " ".join(dict.fromkeys(texts)) for scene, texts in lines[name].items()}
        chosen.append(Episode(name, scenes, rows[name]))
    return chosen


def gold(row: Row) -> str:
    return str(row["options"][row["correct"]])
