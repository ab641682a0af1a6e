"""Runs the readers' models in torch, in large batches: on a GPU, far quicker than the served builds."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM

from services.reader.builders import load_span_model
from services.reader.spans import MAX_TOKENS
from services.reader.training.bases import base_tokenizer
from services.reader.writer import MAX_ANSWER_TOKENS
from shared.models.batching import Batcher
from shared.models.export import load_base
from shared.models.tensors import Floats
from shared.training.loop import DEVICE, autocast, padded

_BATCH_TOKENS = 120_000 if DEVICE.type == "cuda" else 2000


class TorchSpanModel:
    def __init__(self, base: Path, adapter: Path | None) -> None:
        self.tokenizer = base_tokenizer(base)
        self._network = load_span_model(base, adapter).to(DEVICE)
        self._batcher = Batcher("spans", self._run, tokens=len, max_tokens=_BATCH_TOKENS // 3, threads=1)

    async def run(self, sequences: Sequence[Sequence[int]], *, background: bool = False) -> list[Floats]:
        return await self._batcher.run(sequences)

    @torch.inference_mode()
    def _run(self, sequences: list[Sequence[int]]) -> list[Floats]:
        with autocast():
            return list(self._network(*padded(sequences)).float().cpu().numpy())


class TorchWritingModel:
    def __init__(self, base: Path, adapter: Path | None) -> None:
        self.tokenizer = base_tokenizer(base)
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self._model = load_base(AutoModelForSeq2SeqLM, base, adapter).to(DEVICE)
        self._batcher = Batcher("writer", self._run, tokens=len, max_tokens=_BATCH_TOKENS, threads=1)

    async def write(
        self, prompts: Sequence[str], *, max_tokens: int, background: bool
    ) -> list[list[tuple[str, float]]]:
        return await self._batcher.run([self.tokenizer.encode(prompt).ids for prompt in prompts])

    @torch.inference_mode()
    def _run(self, sequences: list[Sequence[int]]) -> list[list[tuple[str, float]]]:
        ids, mask = padded(sequences)
        with autocast():
            written = self._model.generate(
                input_ids=ids,
                attention_mask=mask,
                max_new_tokens=MAX_ANSWER_TOKENS,
                output_logits=True,
                return_dict_in_generate=True,
            )
        tokens = written.sequences[:, 1:]
        chosen = torch.stack([step.float().log_softmax(-1).amax(-1) for step in written.logits], dim=1)
        real = tokens != self._model.config.pad_token_id
        means = (chosen * real).sum(1) / real.sum(1).clamp(min=1)
        texts = self.tokenizer.decode_batch(tokens.tolist())
        return [[(text.strip(), mean)] for text, mean in zip(texts, means.tolist(), strict=True)]
