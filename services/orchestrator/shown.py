"""Text that nextq showed a learner. Pasted back, it proves nothing."""

import math
import re
from itertools import islice

import msgspec

from shared.text.forms import folded
from shared.text.sentences import sentences

_RUN_WORDS = 3
_PASTED_SHARE = 0.7


class Shown(msgspec.Struct, frozen=True):
    letters: str = ""
    """All of it, without case, spaces or punctuation, which a paste may change."""

    def plus(self, *texts: str) -> "Shown":
        return Shown("|".join([self.letters, *("".join(_words(text)) for text in texts)]))

    def own_words(self, answer: str) -> str:
        """The answer without the sentences that were copied from what was shown."""
        parts = sentences(answer)
        own = [sentence for sentence in parts if not self._holds(sentence)]
        return answer if len(own) == len(parts) else " ".join(own)

    def _holds(self, sentence: str) -> bool:
        words = _words(sentence)
        # A word or two, such as "No, wait.", is no paste, and may change the meaning of the rest.
        if len(words) < _RUN_WORDS:
            return False
        runs = [
            "".join(words[start : start + _RUN_WORDS]) for start in range(0, len(words) - _RUN_WORDS + 1, 2)
        ]
        # A run that is absent costs a search of everything ever shown, so stop at the one too many.
        absent = (run for run in runs if run not in self.letters)
        allowed = len(runs) - math.ceil(_PASTED_SHARE * len(runs))
        return next(islice(absent, allowed, None), None) is None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", folded(text))
