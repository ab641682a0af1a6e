"""Builds the span readers' models. Only the build process and training import this: it needs torch."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from shared.models.export import export, load_base

_OUTLIERS = 48
_PROBES = (
    (
        "등대는 언제 세워졌는가?",
        "등대는 1908년 3월에 김도윤(金道允)이 세웠다. 높이는 26m이며, '첫 불빛'이라 불린다.",
    ),
    (
        "식물은 왜 빛이 필요한가?",
        "잎은 빛, 물, 이산화탄소로 양분을 만든다. 그 때문에 어두운 곳에서는 자라지 못한다.",
    ),
    (
        "Who wrote the library?",
        "이 library는 Ada Holt가 C로 작성했다. It was released in 2004, and is still in use.",
    ),
)


class SpanLogits(torch.nn.Module):
    """For each token, how well it would start the answer and how well it would end it."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        output = self.model(input_ids=input_ids, attention_mask=attention_mask)
        return torch.stack([output.start_logits, output.end_logits], dim=-1)


class SplitLinear(torch.nn.Module):
    """A linear layer as two products, so that its few large inputs are quantised apart from the rest."""

    def __init__(self, layer: torch.nn.Linear, outliers: torch.Tensor) -> None:
        super().__init__()
        self.layer, self.outliers = layer, outliers
        self.mask = torch.ones(layer.in_features).index_fill(0, outliers, 0)
        self.columns = layer.weight.detach()[:, outliers].T.contiguous()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rest: torch.Tensor = self.layer(inputs * self.mask)
        return rest + inputs.index_select(-1, self.outliers) @ self.columns


def load_span_model(base: Path, adapter: Path | None) -> SpanLogits:
    return SpanLogits(load_base(AutoModelForQuestionAnswering, base, adapter, num_labels=2))


def build_span_model(base: Path, adapter: Path | None, output: Path) -> None:
    export(load_span_model(base, adapter), base, output)


def build_deberta_span_model(base: Path, adapter: Path | None, output: Path) -> None:
    """A few of DeBERTa's feed-forward units reach thirty times the rest, which one scale would erase."""
    network = load_span_model(base, adapter)
    blocks = [layer.output for layer in network.model.deberta.encoder.layer]
    peaks: list[torch.Tensor] = []
    hooks = [
        block.dense.register_forward_pre_hook(lambda _, inputs: peaks.append(inputs[0].abs().amax((0, 1))))
        for block in blocks
    ]
    probes = AutoTokenizer.from_pretrained(base)(list(_PROBES), padding=True, return_tensors="pt")
    with torch.no_grad():
        network(probes["input_ids"], probes["attention_mask"])
    for block, peak, hook in zip(blocks, peaks, hooks, strict=True):
        hook.remove()
        block.dense = SplitLinear(block.dense, peak.topk(_OUTLIERS).indices)
    export(network, base, output)
