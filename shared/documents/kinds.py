"""Decides which kind of passage each block of a section belongs in."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from shared.documents.blocks import Block, Role
from shared.documents.passages import Kind
from shared.documents.sections import EXERCISE_TITLE, LISTING_TITLE, OBJECTIVES_TITLE, Section, bare
from shared.documents.shapes import (
    CAPTION,
    CONTENTS_ENTRY,
    NUMBERING,
    OPTION,
    has_citation,
    is_code,
    is_prose,
    is_reference,
    size,
)

_BY_ROLE = {Role.CODE: Kind.CODE, Role.ROW: Kind.TABLE, Role.CAPTION: Kind.LIST, Role.DEFINITION: Kind.PROSE}
_OBJECTIVES = re.compile(r"(?i)\b(?:you|students|learners) (?:will|should) be able to\b.{0,20}:$")
_NOTICE = re.compile(
    r"(?i)(?:copyright )?(?:©|\(c\) \d{4})|.{0,100}\ball rights reserved\b|click (?:here|the following)"
)
_SOLUTION = re.compile(r"(?i)(?:answer|solution|정답|답)\s*[:：)]|\(?[a-e①-⑤][.)]?$")
_ASKS = re.compile(r"\?|_{3}|[시하]오\.|[하보]세요|\b(?:Explain|Describe|Write|Calculate|Compare|List)\b")
_MAX_PARENT = 40


def sorted_section(section: Section) -> Section:
    """The section with what is not teaching text marked as such."""
    kind = _kind_by_title(section)
    blocks = [replace(b, kind=b.kind or kind or _apparatus(b)) for b in section.blocks]
    for number, block in enumerate(blocks):
        if _OBJECTIVES.search(block.text[-80:]):
            _mark(blocks, range(number, _end_of_list(blocks, number + 1)), Kind.APPARATUS)
        elif _ASKS.search(block.text[-40:]) and (end := _end_of_options(blocks, number + 1)):
            _mark(blocks, range(number, end), Kind.EXERCISE)
    return Section(section.titles, blocks)


def with_kinds(blocks: list[Block]) -> Iterator[Block]:
    """The blocks, each with its kind. A list is prose only if most of it is sentences."""
    for is_list, group in groupby(blocks, lambda block: block.role is Role.ITEM and block.kind is None):
        run = list(group)
        if not is_list:
            yield from (replace(block, kind=block.kind or _kind_by_looks(block)) for block in run)
        elif 3 * sum(len(b.text) for b in run if is_prose(b.text)) >= 2 * sum(len(b.text) for b in run):
            yield from (replace(block, kind=Kind.PROSE) for block in _with_parents(run))
        else:
            yield from (replace(block, kind=Kind.LIST) for block in _with_parents(run))


def _kind_by_title(section: Section) -> Kind | None:
    """A title is not enough: "References" and "Index" are also things that courses teach."""
    texts, title = [block.text for block in section.blocks], bare(section.heading)
    if any(EXERCISE_TITLE.fullmatch(bare(each)) for each in section.titles[-2:]):
        asks = any(_ASKS.search(text) or _SOLUTION.match(text) for text in texts)
        return Kind.EXERCISE if asks and sum(map(size, texts)) < 500 * len(texts) else None
    if OBJECTIVES_TITLE.fullmatch(title) and sum(map(size, texts)) < 1000:
        return Kind.APPARATUS
    if LISTING_TITLE.fullmatch(title):
        cited = sum(len(text) for text in texts if has_citation(text))
        listed = sum(len(text) for text in texts if has_citation(text) or not is_prose(text))
        if 5 * (cited if title == "notes" else listed) >= 4 * sum(map(len, texts)):
            return Kind.APPARATUS
    return None


def _apparatus(block: Block) -> Kind | None:
    text = block.text
    if CONTENTS_ENTRY.search(text[-20:]) or is_reference(text) or (size(text) < 200 and _NOTICE.match(text)):
        return Kind.APPARATUS
    return None


def _kind_by_looks(block: Block) -> Kind:
    if block.role in _BY_ROLE:
        return _BY_ROLE[block.role]
    if is_prose(block.text) and not CAPTION.match(block.text):
        return Kind.PROSE
    return Kind.CODE if is_code([block.text]) else Kind.LIST


def _end_of_list(blocks: list[Block], start: int) -> int:
    end = start
    while end < len(blocks) and (blocks[end].role is Role.ITEM or not is_prose(blocks[end].text)):
        end += 1
    return end


def _end_of_options(blocks: list[Block], start: int) -> int | None:
    """Where a question's options and its solution end, if it has options."""
    end = start
    while end < len(blocks) and OPTION.match(blocks[end].text):
        end += 1
    solved = end < len(blocks) and bool(_SOLUTION.match(blocks[end].text))
    return end + solved if end - start >= 3 else None


def _mark(blocks: list[Block], numbers: range, kind: Kind) -> None:
    for number in numbers:
        blocks[number] = replace(blocks[number], kind=kind)


def _with_parents(items: list[Block]) -> Iterator[Block]:
    """Puts a short parent in front of each of its items, so that every line says what it is about."""
    parents: list[Block] = []
    for item, following in zip(items, [*items[1:], None], strict=True):
        parents = [parent for parent in parents if parent.level < item.level]
        short = size(item.text) <= _MAX_PARENT and not is_prose(item.text)
        if short and following and following.level > item.level:
            parents.append(item)
            continue
        prefix = "".join(f"{_label(parent)}: " for parent in parents)
        yield replace(item, text=prefix + item.text)


def _label(parent: Block) -> str:
    number = NUMBERING.match(parent.text)
    return parent.text[number.end() if number else 0 :].rstrip(" :")
