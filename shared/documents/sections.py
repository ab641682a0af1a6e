"""Cuts blocks into sections at their headings, and names each section's topic."""

import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from shared.documents.blocks import MINOR_LEVEL, Block, Role
from shared.documents.shapes import is_prose, is_title

_NUMBER = re.compile(
    r"(?i)^(?:(?:chapter|part|unit|lesson|section) (?:\d+(?:\.\d+)*|[IVXLC]+)\b|제? ?\d+ ?[장부과강절](?!\w)"
    r"|\d{1,2}(?:\.\d{1,2})+\.?(?= )|(?:\d{1,2}|[IVX]+|[Ⅰ-Ⅻ])[.)](?!\d))[\s.:|–—-]*"
)
EXERCISE_TITLE = re.compile(
    r"(?:(?:review|study|practice|discussion|critical thinking|self-check|chapter) (?:questions|problems|"
    r"exercises)|exercises|multiple[ -]choice(?: questions)?|free response|true or false|quiz|answer key|"
    r"check your understanding|(?:연습|확인|복습|예상|기출|객관식|주관식) ?문제|"
    r"퀴즈|정답(?:과| 및) 해설)"
)
OBJECTIVES_TITLE = re.compile(r"learning (?:objectives|outcomes|goals)|학습 ?(?:목표|내용)")
LISTING_TITLE = re.compile(
    r"(?:table of )?contents|references|bibliography|works cited|further reading|see also|external links|"
    r"index|sources|notes|목차|차례|참고 ?(?:문헌|자료)|찾아보기|색인|출처"
)
_GENERAL_TITLE = re.compile(
    r"(?:(?:section|chapter) )?(?:summary|review)|introduction|overview|conclusions?|glossary|"
    r"key (?:terms|points)|examples?|요약|정리|개요|소개|서론|결론|들어가며|마치며|용어(?: 정리)?|예제|예시"
)


class Section(msgspec.Struct, frozen=True):
    titles: tuple[str, ...]
    """The headings above it, outermost first."""
    blocks: list[Block]

    @property
    def heading(self) -> str:
        return self.titles[-1] if self.titles else ""

    @property
    def topic(self) -> str:
        """A heading such as "Summary" names no subject, so the one above it stands in."""
        general = (_GENERAL_TITLE, EXERCISE_TITLE, OBJECTIVES_TITLE)
        teaches = any(block.kind is None for block in self.blocks) or len(self.titles) == 1
        for title in reversed(self.titles if teaches else self.titles[:-1]):
            if not any(pattern.fullmatch(bare(title)) for pattern in general):
                return _NUMBER.sub("", title).rstrip(":") or title
        return ""


def bare(title: str) -> str:
    return _NUMBER.sub("", title).strip(" :.[]<>").lower()


def sections(blocks: Iterable[Block]) -> Iterator[Section]:
    above: list[Block] = []
    body: list[Block] = []
    unused: Block | None = None
    for block in map(_by_looks, blocks):
        if block.role is not Role.HEADING:
            body.append(block)
            unused = None
            continue
        kept = [heading for heading in above if heading.level < block.level]
        if unused and unused.level >= block.level and block.text:
            # A heading with nothing under it was a statement in large type.
            body.append(replace(unused, role=Role.PARAGRAPH))
        if body and (kept != above or is_title(block.text)):
            yield Section(tuple(heading.text for heading in above if heading is not unused), body)
            body = []
        unused = block if is_title(block.text) else None
        above = [*kept, block] if unused else kept
        if block.text and not unused:
            body.append(replace(block, role=Role.PARAGRAPH, level=0, terms=()))
    if unused:
        body.append(replace(above.pop(), role=Role.PARAGRAPH))
    if body:
        yield Section(tuple(heading.text for heading in above), body)


def _by_looks(block: Block) -> Block:
    """A short paragraph that is all bold is a heading."""
    titled = block.is_bold and is_title(block.text) and not is_prose(block.text)
    in_contents = re.fullmatch(r"[\d.]+ .+ \d+", block.text[:200])
    if block.role is Role.PARAGRAPH and titled and block.kind is None and not in_contents:
        return replace(block, role=Role.HEADING, level=MINOR_LEVEL)
    return block
