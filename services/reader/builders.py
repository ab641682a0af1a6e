"""Builds the span readers' models. Only the build process and training import this: it needs torch."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering

from shared.models.deberta import streamline
from shared.models.export import export, load_base
from shared.models.smoothing import smooth


class SpanLogits(torch.nn.Module):
    """For each token, how well it would start the answer and how well it would end it."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        output = self.model(input_ids=input_ids, attention_mask=attention_mask)
        return torch.stack([output.start_logits, output.end_logits], dim=-1)


def load_span_model(base: Path, adapter: Path | None) -> SpanLogits:
    return SpanLogits(load_base(AutoModelForQuestionAnswering, base, adapter, num_labels=2))


def build_span_model(base: Path, adapter: Path | None, output: Path) -> None:
    network = load_span_model(base, adapter)
    if network.model.config.model_type == "deberta-v2":
        streamline(network.model)
    smooth(network, base)
    export(network, base, output)
