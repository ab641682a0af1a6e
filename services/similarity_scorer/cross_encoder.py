"""The verifier as a torch model, for training and export."""

from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from shared.grades import Verdict
from shared.models.deberta import streamline
from shared.models.export import export, load_base
from shared.models.smoothing import smooth


class CrossEncoder(torch.nn.Module):
    def __init__(self, base: Path, adapter: Path | None = None) -> None:
        super().__init__()
        labels = dict(enumerate(map(str, Verdict)))
        self.model = load_base(
            AutoModelForSequenceClassification, base, adapter, id2label=labels, attn_implementation="eager"
        )

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.model(input_ids=input_ids, attention_mask=attention_mask).logits
        return logits


def build(base: Path, adapter: Path | None, output: Path) -> None:
    network = CrossEncoder(base, adapter)
    streamline(network.model, first_token_only=True)
    smooth(network, base)
    export(network, base, output)
