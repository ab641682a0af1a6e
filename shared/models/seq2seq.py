"""Builds a T5 model for CTranslate2, and runs it on batches of prompts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2

from shared.models.batching import Batcher
from shared.models.model import TOKENIZER_FILE, load_tokenizer

BUILDER = "shared.models.seq2seq:build"
"""The builder of a `Recipe` whose base is a T5 model and whose weights, if any, are an adapter."""

MAX_PROMPT_TOKENS = 512

# Each decoding step reads all of the weights once, so here, unlike in an encoder, large batches pay.
_BATCH_TOKENS = 1536
_END = "</s>"


class Written(NamedTuple):
    text: str
    log_probability: float
    """The mean over the text's tokens."""


class _Prompt(NamedTuple):
    tokens: list[str]
    beams: int
    max_tokens: int


class Seq2Seq:
    """Each thread runs its own batch on one core."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.id = folder.name
        self.tokenizer = load_tokenizer(folder / TOKENIZER_FILE)
        self._translator = ctranslate2.Translator(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )
        self._batcher = Batcher(
            self.id.rpartition("-")[0],
            self._run,
            tokens=lambda prompt: len(prompt.tokens),
            max_tokens=_BATCH_TOKENS,
            threads=threads,
        )

    async def write(
        self, prompts: Sequence[str], *, beams: int = 1, max_tokens: int = 48, background: bool = False
    ) -> list[list[Written]]:
        """For each prompt, up to `beams` texts, the likeliest first. An overlong prompt loses its end."""
        encoded = [self.tokenizer.encode(prompt, add_special_tokens=False).tokens for prompt in prompts]
        jobs = [_Prompt([*tokens[: MAX_PROMPT_TOKENS - 1], _END], beams, max_tokens) for tokens in encoded]
        return await self._batcher.run(jobs, background=background)

    def _run(self, prompts: list[_Prompt]) -> list[list[Written]]:
        results: list[list[Written]] = [[] for _ in prompts]
        for beams, max_tokens in {(prompt.beams, prompt.max_tokens) for prompt in prompts}:
            rows = [row for row, p in enumerate(prompts) if (p.beams, p.max_tokens) == (beams, max_tokens)]
            translations = self._translator.translate_batch(
                [prompts[row].tokens for row in rows],
                beam_size=beams,
                num_hypotheses=beams,
                max_decoding_length=max_tokens,
                return_scores=True,
                disable_unk=True,
            )
            for row, found in zip(rows, translations, strict=True):
                results[row] = list(map(Written, map(self._text, found.hypotheses), found.scores))
        return results

    def _text(self, tokens: list[str]) -> str:
        ids = [self.tokenizer.token_to_id(token) for token in tokens]
        return str(self.tokenizer.decode([i for i in ids if i is not None])).strip()


def build(base: Path, adapter: Path | None, output: Path) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    from shared.models.export import load_base

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, *_: Any, **__: Any) -> Any:
            return load_base(model_class, base, adapter)

    Converter(str(base)).convert(str(output), quantization="int8", force=True)
    transformers.AutoTokenizer.from_pretrained(base).backend_tokenizer.save(str(output / TOKENIZER_FILE))
