"""A cue as the network reads it: the sentence with its answer masked, and the answer appended."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from tokenizers import Tokenizer

from services.question_generator.cues import Cue
from services.question_generator.korean.clauses import GAP
from services.question_generator.korean.morphemes import Morpheme, analyse

PAD, UNKNOWN, END, PLAIN, EXAM = range(5)
"""The ids that every vocabulary starts with. A question opens with PLAIN or EXAM, which sets its manner."""
RESERVED = ("[PAD]/ANS", "[UNK]/ANS", "[EOS]/ANS", "[PLAIN]/ANS", "[EXAM]/ANS")

TAGS = """ANS NNG NNP NNB NR NP VV VA VX VCP VCN MM MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC
EP EF EC ETN ETM XPN XSN XSV XSA XSM XR SF SP SSO SSC SE SO SW SL SH SN""".split()
_TAG_IDS = {name: number for number, name in enumerate(TAGS, 1)}

_REACH = 64
_HEADING, _LEAD, _ANSWER = 12, 40, 48
PLACES = 2 * _REACH + 1 + _HEADING + _LEAD + _ANSWER
_MAX_PIECES = 96


class Parts(NamedTuple):
    heading: list[Morpheme]
    lead: list[Morpheme]
    left: list[Morpheme]
    answer: list[Morpheme]
    right: list[Morpheme]


class Source(msgspec.Struct, array_like=True):
    pieces: list[int]
    """The encoder's tokens. The other lists have an entry for each morpheme."""
    keys: list[str]
    tags: list[int]
    places: list[int]
    first_pieces: list[int]
    last_pieces: list[int]

    @property
    def sentence_keys(self) -> list[str]:
        return [key for key, place in zip(self.keys, self.places, strict=True) if place <= 2 * _REACH]


def parts_of(cue: Cue) -> Parts:
    start, end = len(cue.left), len(cue.left) + len(cue.answer)
    sentence = analyse(cue.sentence)
    return Parts(
        analyse(cue.heading),
        analyse(cue.lead),
        [m for m in sentence if m.start < start and m.end <= start],
        [m for m in sentence if m.start < end and (m.end > start or m.start == start)],
        [m for m in sentence if m.start >= end],
    )


def source_of(cue: Cue, parts: Parts, tokenizer: Tokenizer) -> Source:
    opening, mask, separator = (tokenizer.token_to_id(token) or 0 for token in ("<s>", "<mask>", "</s>"))
    source = Source([opening], [], [], [], [], [])

    def add(text: str, morphemes: Sequence[Morpheme], first_place: int) -> None:
        if not morphemes:
            return
        offset = morphemes[0].start
        encoded = tokenizer.encode(text[offset : morphemes[-1].end], add_special_tokens=False)
        ends = [end + offset for _, end in encoded.offsets[:_MAX_PIECES]]
        base, top = len(source.pieces), len(ends) - 1
        source.pieces += encoded.ids[:_MAX_PIECES]
        source.keys += [m.key for m in morphemes]
        source.tags += [_TAG_IDS.get(m.tag, 0) for m in morphemes]
        source.places += range(first_place, first_place + len(morphemes))
        source.first_pieces += [base + min(bisect_right(ends, m.start), top) for m in morphemes]
        source.last_pieces += [base + min(bisect_left(ends, m.end), top) for m in morphemes]

    left, lead = parts.left[-_REACH:], parts.lead[-_LEAD:]
    add(cue.heading, parts.heading[-_HEADING:], 2 * _REACH + 1)
    source.pieces.append(separator)
    add(cue.lead, lead, PLACES - _ANSWER - len(lead))
    add(cue.sentence, left, _REACH - len(left))
    _add_gap(source, mask)
    add(cue.sentence, parts.right[:_REACH], _REACH + 1)
    source.pieces.append(separator)
    add(cue.sentence, parts.answer[-_ANSWER:], PLACES - _ANSWER)
    source.pieces.append(separator)
    return source


def _add_gap(source: Source, mask: int) -> None:
    source.keys.append(GAP.strip())
    source.tags.append(_TAG_IDS["ANS"])
    source.places.append(_REACH)
    source.first_pieces.append(len(source.pieces))
    source.last_pieces.append(len(source.pieces))
    source.pieces.append(mask)


class Vocabulary:
    """The morphemes that the decoder can write unaided. Past them, an id names a position in the source."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = list(keys)
        self._ids = {key: number for number, key in enumerate(keys)}

    def ids(self, keys: Sequence[str], source: Sequence[str]) -> list[int]:
        copied = {key: len(self.keys) + place for place, key in enumerate(source)}
        return [self._ids.get(key) or copied.get(key, UNKNOWN) for key in keys]

    def key(self, number: int, source: Sequence[str]) -> str:
        return self.keys[number] if number < len(self.keys) else source[number - len(self.keys)]
