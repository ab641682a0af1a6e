"""The verifier as a torch model, for training and export."""

from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from shared.grades import Verdict
from shared.models.export import export, load_base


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
    export(CrossEncoder(base, adapter), base, output)


def build_with_exact_outputs(base: Path, adapter: Path | None, output: Path) -> None:
    """For a base whose feed-forward activations hold outliers so large that 8 bits wipe out the rest."""
    export(CrossEncoder(base, adapter), base, output, exact=r"layer\.\d+/output/dense/MatMul")
