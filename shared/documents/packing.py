"""Packs each section's blocks into passages."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath

from msgspec.structs import replace

from shared.documents.blocks import Block, Role
from shared.documents.kinds import sorted_section, with_kinds
from shared.documents.passages import MAX_PASSAGE_CHARS, Kind, Passage
from shared.documents.sections import Section, sections
from shared.documents.shapes import is_title, size
from shared.text.forms import clean
from shared.text.sentences import sentence_spans

_TARGET = 900
"""Short blocks are joined up to this size. A longer paragraph stays whole while it fits a passage."""
_MAX_TERM = 60
_WORD = re.compile(r"\S{1,200}")


def passages_of(name: str, blocks: Iterable[Block]) -> Iterator[Passage]:
    seen: Counter[str] = Counter()
    number = 0
    for section in map(sorted_section, sections(blocks)):
        topic = section.topic or PurePosixPath(name).stem
        for group in _groups(section):
            text = clean("\n".join(block.text for block in group))
            if not any(map(str.isalnum, text)):
                continue
            number += 1
            seen[key := _digest(name, topic, text)] += 1
            yield Passage(
                id=_digest(key, str(seen[key])),
                file=name,
                number=number,
                text=text,
                kind=group[0].kind or Kind.PROSE,
                topic=topic,
                place=_pages(group) or section.heading,
                terms=_terms(group, text),
            )


def _groups(section: Section) -> Iterator[list[Block]]:
    runs = [list(run) for _, run in groupby(with_kinds(section.blocks), lambda block: block.kind)]
    for before, run in zip([None, *runs], runs, strict=False):
        group, used = _lead_in(before, run), 0
        for block in (piece for whole in run for piece in _pieces(whole)):
            total = sum(size(each.text) + 1 for each in group) + size(block.text)
            if used and (total > _TARGET or (block.pages[:1] != group[-1].pages[:1] and used > _TARGET / 3)):
                yield group
                group, used = [], 0
            elif total > MAX_PASSAGE_CHARS:
                group = []
            group.append(block)
            used += size(block.text)
        yield group


def _lead_in(before: list[Block] | None, run: list[Block]) -> list[Block]:
    """A list or table means little without the one sentence that introduces it, so that is repeated."""
    if before and before[-1].kind is Kind.PROSE and run[0].role in (Role.ITEM, Role.ROW):
        last = before[-1]
        spans = list(sentence_spans(last.text))
        if run[0].kind in (Kind.LIST, Kind.TABLE) and spans and (len(spans) == 1 or last.text.endswith(":")):
            return [replace(_part(last, *spans[-1]), kind=run[0].kind)]
    return []


def _pieces(block: Block) -> Iterator[Block]:
    """The block, or parts of it of about equal size that end between sentences where they can."""
    total = size(block.text)
    if total <= MAX_PASSAGE_CHARS:
        yield block
        return
    block = replace(block, terms=tuple(dict.fromkeys(block.terms)))
    share = total / math.ceil(total / _TARGET)
    start = end = 0
    for first, last in _units(block):
        if end > start and (
            size(block.text[start:end]) >= share or size(block.text[start:last]) > MAX_PASSAGE_CHARS
        ):
            yield _part(block, start, end)
            start = first
        end = last
    yield _part(block, start, end)


def _units(block: Block) -> Iterator[tuple[int, int]]:
    text = block.text
    lines = (match.span() for match in re.finditer(".+", text))
    for start, end in lines if block.role is Role.CODE else sentence_spans(text):
        if size(text[start:end]) <= _TARGET:
            yield start, end
        else:
            yield from (match.span() for match in _WORD.finditer(text, start, end))


def _part(block: Block, start: int, end: int) -> Block:
    begun = [(0, page) for offset, page in block.pages if offset <= start][-1:]
    turned = [(offset - start, page) for offset, page in block.pages if start < offset < end]
    return replace(block, text=block.text[start:end], pages=(*begun, *turned))


def _pages(group: list[Block]) -> str:
    pages = [page for block in group for _, page in block.pages]
    if not pages:
        return ""
    return f"page {pages[0]}" if min(pages) == max(pages) else f"pages {min(pages)}-{max(pages)}"


def _terms(group: list[Block], text: str) -> tuple[str, ...]:
    terms = (term.strip(" .,:;") for block in group if not block.is_bold for term in block.terms)
    return tuple(dict.fromkeys(t for t in terms if size(t) <= _MAX_TERM and t in text and _is_term(t)))


def _is_term(text: str) -> bool:
    return is_title(text) and not text.startswith(("[", "("))


def _digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()
