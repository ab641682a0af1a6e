"""A reader that picks a span of a passage. It reads the likeliest window first, and stops once it is sure."""

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from services.reader.excerpts import Window, ranked_windows
from services.reader.models import ReaderModel
from shared.models.tensors import Floats
from shared.readings import Query, Reading

MAX_TOKENS = 512
MAX_ANSWER_TOKENS = 40
_MAX_WINDOWS = 3
_SURE = 0.6
_KOREAN_WHY = re.compile(r"(?<!\S)(?:왜|어째서)(?!\S)")
_KOREAN_REASON = re.compile(r"[^.!?,\n]{0,60}?(?:때문|덕분|위해서?|위하여|므로)")


class SpanModel(Protocol):
    tokenizer: Tokenizer

    async def run(self, sequences: Sequence[Sequence[int]], *, background: bool = False) -> list[Floats]: ...


class Span(NamedTuple):
    first: int
    last: int
    probability: float
    signals: dict[str, float]


class SpanReader:
    def __init__(self, spec: ReaderModel, model: SpanModel) -> None:
        self._spec, self._model = spec, model
        model.tokenizer.enable_truncation(MAX_TOKENS)

    async def read(self, query: Query, *, background: bool = False) -> Reading:
        found = await asyncio.to_thread(ranked_windows, query.question, query.passages, self._spec.budget)
        readings = []
        for window in found[:_MAX_WINDOWS]:
            if reading := await self._read_window(query.question, window, background):
                readings.append(reading)
                if reading.signals["near_probability"] >= _SURE:
                    break
        nothing = Reading(model=self._spec.name)
        return max(readings, key=lambda reading: reading.signals["near_probability"], default=nothing)

    async def _read_window(self, question: str, window: Window, background: bool) -> Reading | None:
        encoding = self._model.tokenizer.encode(question, window.text)
        tokens = answer_tokens(encoding, window.text)
        if not tokens:
            return None
        [logits] = await self._model.run([encoding.ids], background=background)
        span = best_span(logits[tokens], logits[0])
        start, end = encoding.offsets[tokens[span.first]][0], encoding.offsets[tokens[span.last]][1]
        # KorQuAD's answers are nearly all nouns, so for a reason the model picks only the clause's first.
        if _KOREAN_WHY.search(question) and (reason := _KOREAN_REASON.match(window.text, start)):
            end = max(end, reason.end())
        return Reading(
            model=self._spec.name,
            answer=window.text[start:end].strip(),
            sentence=window.around(start, end),
            passage=window.sentences[0].passage,
            excerpt=window.text,
            confidence=span.probability,
            signals=span.signals,
        )


def answer_tokens(encoding: Encoding, text: str) -> list[int]:
    """The positions at which an answer may start or end: the passage's tokens, less those that are blank."""
    placed = enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True))
    return [i for i, (part, (start, end)) in placed if part == 1 and text[start:end].strip()]


def best_span(logits: Floats, null: Floats) -> Span:
    """The likeliest span, from start and end logits for each token and for "there is no answer"."""
    stacked = np.vstack([null, logits]).astype(np.float64)
    log_p = stacked - np.logaddexp.reduce(stacked)
    firsts, lasts = np.triu_indices(len(logits))
    short = lasts - firsts < MAX_ANSWER_TOKENS
    firsts, lasts = firsts[short], lasts[short]
    scores = log_p[firsts + 1, 0] + log_p[lasts + 1, 1]
    best = scores.argmax()
    first, last = int(firsts[best]), int(lasts[best])
    common = np.minimum(lasts, last) - np.maximum(firsts, first) + 1
    # Doubt about where an answer ends is harmless; doubt between two answers is not.
    near = 4 * common >= (lasts - firsts + 1) + (last - first + 1)
    entropy = -(np.exp(log_p) * log_p).sum(axis=0)
    signals = {
        "near_probability": np.exp(scores[near]).sum(),
        "null_log_probability": log_p[0].sum(),
        "rival_log_probability": scores[common <= 0].max(initial=-40.0),
        "start_log_probability": log_p[first + 1, 0],
        "end_log_probability": log_p[last + 1, 1],
        "span_logit": logits[first, 0] + logits[last, 1],
        "null_logit": null.sum(),
        "start_entropy": entropy[0],
        "end_entropy": entropy[1],
    }
    return Span(first, last, float(np.exp(scores[best])), {k: float(v) for k, v in signals.items()})
