"""A sentence encoder as a torch model, for training and export."""

from pathlib import Path

import torch
from transformers import AutoModel

from shared.models.export import export, load_base


class MeanPooled(torch.nn.Module):
    def __init__(self, base: Path, adapter: Path | None = None) -> None:
        super().__init__()
        self.model = load_base(AutoModel, base, adapter, add_pooling_layer=False, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.model(
            input_ids=input_ids, attention_mask=attention_mask
        ).last_hidden_state
        mask = attention_mask.unsqueeze(-1).to(states.dtype)
        return (states * mask).sum(1) / mask.sum(1)


def build(base: Path, adapter: Path | None, output: Path) -> None:
    export(MeanPooled(base, adapter), base, output)
