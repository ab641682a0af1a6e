"""Plain text as blocks. Wrapped lines are rejoined, and structure is told by its looks."""

import re
import textwrap
from collections.abc import Iterator

from shared.documents.blocks import Block, Role, tidy
from shared.documents.shapes import (
    BULLET,
    CONTENTS_ENTRY,
    NUMBERING,
    ends_sentence,
    is_code,
    is_prose,
    is_title,
    size,
)
from shared.documents.tables import table_blocks

_RULE = re.compile(r"\s*([-=~*_])(?: ?\1){2,}\s*")
_CHAPTER = re.compile(r"(?i:chapter|part|unit|lesson|section) [\dIVXLC]+\b|제? ?\d+ ?[장부과강절](?!\w)")
_NAMED_CHAPTER = re.compile(rf"(?:{_CHAPTER.pattern})(?: ?[.:–—-]+(?: [^ .]+){{0,4}})?\.")
_HASHES = re.compile(r"(#{1,6}) +")
_MAX_WRAP = 135


def plain_blocks(text: str) -> Iterator[Block]:
    groups = [
        group.split("\n") for group in re.split(r"\n(?:[^\S\n]*\n)+", text.strip("\n")) if group.strip()
    ]
    width = _wrap_width([line for group in groups for line in group])
    blocks = [block for group in groups for block in _group_blocks(group, width)]
    for number, block in enumerate(blocks):
        before, after = blocks[number - 1 : number], blocks[number + 1 : number + 3]
        yield _heading(block) if _stands_as_heading(block, before, after) else block


def _wrap_width(lines: list[str]) -> int:
    """The width at which the file's lines were wrapped, or 0 if each line is whole."""
    long = sorted((size(line), ends_sentence(line.rstrip())) for line in lines if size(line) >= 35)
    longest = long[len(long) // 2 :]
    if not longest or 2 * sum(ended for _, ended in longest) > len(longest):
        return 0
    width = long[len(long) * 9 // 10][0]
    return width if width <= _MAX_WRAP else 0


def _group_blocks(lines: list[str], width: int) -> Iterator[Block]:
    if len(lines) > 1 and _RULE.fullmatch(lines[1]) and is_title(title := tidy(lines[0])):
        yield Block(Role.HEADING, title, 1 if "=" in lines[1] else 3)
        lines = lines[2:]
    lines = [line for line in lines if line.strip() and not _RULE.fullmatch(line)]
    if len(lines) > 1 and all("\t" in line.strip() for line in lines) and not BULLET.match(lines[0].strip()):
        cells = [map(tidy, line.split("\t")) for line in lines]
        yield from table_blocks([[[Block(Role.PARAGRAPH, t)] if t else [] for t in row] for row in cells])
    elif is_code(lines):
        yield Block(Role.CODE, textwrap.dedent("\n".join(lines)))
    else:
        yield from map(_block, _unwrapped(lines, width))


def _unwrapped(lines: list[str], width: int) -> Iterator[str]:
    parts: list[str] = []
    for line in lines:
        if parts and not _continues(parts[-1].rstrip(), line.strip(), width):
            yield " ".join(parts)
            parts = []
        parts.append(line)
    if parts:
        yield " ".join(parts)


def _continues(previous: str, line: str, width: int) -> bool:
    if BULLET.match(line) or NUMBERING.match(line) or _HASHES.match(previous):
        return False
    if CONTENTS_ENTRY.search(previous[-20:]):
        return False
    if width and size(previous) + size(line.split()[0]) >= 0.85 * width:
        return True
    return line[0].islower() and size(previous) >= 35 and not ends_sentence(previous)


def _block(line: str) -> Block:
    text, level = tidy(line), 1 + (len(line) - len(line.lstrip())) // 2
    if hashes := _HASHES.match(text):
        return Block(Role.HEADING, text[hashes.end() :], len(hashes[1]))
    if _NAMED_CHAPTER.fullmatch(text):
        return Block(Role.HEADING, text.rstrip("."), 2)
    if bullet := BULLET.match(text):
        return Block(Role.ITEM, text[bullet.end() :], level)
    return Block(Role.ITEM, text, level) if NUMBERING.match(text) else Block(Role.PARAGRAPH, text)


def _stands_as_heading(block: Block, before: list[Block], after: list[Block]) -> bool:
    """A short line that starts something, and is not the last of a list of short lines."""
    text = block.text
    numbered = block.role is Role.ITEM and text[:1].isdigit() and NUMBERING.match(text)
    if not (block.role is Role.PARAGRAPH or numbered) or not after or not is_title(text):
        return False
    if size(text) > 70 or text[0].islower() or text[-1] in '.:?!"”' or CONTENTS_ENTRY.search(text):
        return False
    if not before or _CHAPTER.match(text):
        return not numbered or after[0].role is not Role.ITEM
    if numbered:
        return after[0].role is Role.PARAGRAPH and is_prose(after[0].text) and before[0].role is not Role.ITEM
    in_list = before[0].role is Role.PARAGRAPH and not is_prose(before[0].text)
    leads = is_prose(after[0].text) or after[0].role is not Role.PARAGRAPH
    return leads and (not in_list or bool(_CHAPTER.match(before[0].text)))


def _heading(block: Block) -> Block:
    return Block(Role.HEADING, block.text, 2 if _CHAPTER.match(block.text) else 3)
