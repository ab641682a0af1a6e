"""Cuts a multilingual tokenizer down. Whole, one takes 280 MB in every process that loads it."""

import re
from collections.abc import Callable
from typing import Any

_MULTILINGUAL_PIECES = 200_000
# Any single character stays, so a word in another script is still read, letter by letter.
_OUR_SCRIPTS = re.compile(r"▁?.?|[\W\x00-\x7f\uac00-\ud7a3\u4e00-\u9fff]+")


def is_multilingual(tokenizer: dict[str, Any]) -> bool:
    return len(tokenizer["model"]["vocab"]) > _MULTILINGUAL_PIECES


def in_our_scripts(_row: int, piece: str) -> bool:
    """Whether English or Korean text, with its Chinese characters, could hold the piece."""
    return bool(_OUR_SCRIPTS.fullmatch(piece))


def prune(tokenizer: dict[str, Any], keeps: Callable[[int, str], bool]) -> list[int]:
    """Renumber a parsed Unigram tokenizer.json in place. Returns the embedding rows that go with it."""
    pieces = tokenizer["model"]["vocab"]
    rows = [row for row, (piece, _) in enumerate(pieces) if keeps(row, piece)]
    ids = {row: new for new, row in enumerate(rows)}
    tokenizer["model"]["vocab"] = [pieces[row] for row in rows]
    tokenizer["added_tokens"] = [
        token | {"id": ids[token["id"]]} for token in tokenizer["added_tokens"] if token["id"] in ids
    ]
    return rows
