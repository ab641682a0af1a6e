"""How a question, a reference and a text become the verifier's input. Training and serving share this."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer

from shared.text.sentences import sentences, windows

QUESTION_TOKENS, REFERENCE_TOKENS, TEXT_TOKENS = 64, 112, 128

_SENTENCE_CHARS = 200
_RETRACTION = re.compile(
    r"(?i)\b(no,? wait|wait,? no|scratch that|take (?:that|it) back|i was wrong|other way (?:a)?round"
    r"|actually,? no|on second thoughts?|correction|i misspoke|ignore (?:that|what i)"
    r"|that(?:'s| is| was) (?:wrong|not (?:true|right)))\b"
    r"|취소|정정|잘못 (?:말|알|썼)|틀렸|반대(?:네|였|예요|입니다)|아니다,|아 아니"
)


class VerifierInputs:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._ids = lru_cache(maxsize=8192)(self._tokenized)
        # The special tokens around and between a pair differ by base model.
        frame = tokenizer.encode("a", "a")
        first, second = (frame.sequence_ids.index(side) for side in (0, 1))
        self._open, self._between, self._close = (
            frame.ids[:first],
            frame.ids[first + 1 : second],
            frame.ids[second + 1 :],
        )

    def sequence(self, question: str, reference: str, text: str) -> list[int]:
        """The text is the premise, and the question with its reference the hypothesis, as in entailment."""
        asked, said = self._ids(f"Q: {question}"), self._ids(text)[: 2 * TEXT_TOKENS]
        if len(asked) > QUESTION_TOKENS:
            # A long question sets a scene and asks at its end.
            asked = asked[: QUESTION_TOKENS // 4] + asked[-QUESTION_TOKENS * 3 // 4 :]
        expected = self._ids("A:") + self._main_point(reference, set(said))
        return [*self._open, *said, *self._between, *asked, *expected, *self._close]

    def windows(self, text: str) -> list[str]:
        """Pieces that together hold the whole text. Each is followed by any later words that take a claim back."""
        if len(self._ids(text)) <= TEXT_TOKENS:
            return [text]
        parts = sentences(text, _SENTENCE_CHARS)
        retractions = [place for place, part in enumerate(parts) if _RETRACTION.search(part)]
        pieces = []
        for run in windows(parts, TEXT_TOKENS, lambda part: len(self._ids(part))):
            later = [parts[place] for place in retractions if place >= run.stop][-2:]
            pieces.append(" ".join([*parts[run.start : run.stop], *later]))
        return pieces

    def _main_point(self, reference: str, said: set[int]) -> list[int]:
        """A long reference's opening, where the main point mostly is, and then what bears most on the text."""
        if len(whole := self._ids(reference)) <= REFERENCE_TOKENS:
            return whole
        parts = [self._ids(part) for part in sentences(reference, _SENTENCE_CHARS)]
        relevance = [len(said.intersection(part)) / (len(part) + 8) for part in parts]
        kept: list[int] = []
        room = REFERENCE_TOKENS
        for place in [
            *range(_opening(parts)),
            *sorted(range(_opening(parts), len(parts)), key=lambda p: -relevance[p]),
        ]:
            if len(parts[place]) <= room or not kept:
                kept.append(place)
                room -= len(parts[place])
        return [token for place in sorted(kept) for token in parts[place]][:REFERENCE_TOKENS]

    def _tokenized(self, text: str) -> list[int]:
        # The models have hardly seen whole sentences in capitals, and misread them.
        text = text.lower() if text.isupper() and text.count(" ") > 1 else text
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


def _opening(parts: Sequence[Sequence[int]]) -> int:
    """How many sentences make up about the first third of the budget."""
    used = 0
    for count, part in enumerate(parts, 1):
        used += len(part)
        if used >= REFERENCE_TOKENS // 3:
            return count
    return len(parts)
