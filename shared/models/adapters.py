"""Adapter files: low-rank changes to a base model's matrices, and whole parameters that replace its own."""

from pathlib import Path

import torch

from shared.models.tensors import load_tensors

DOWN, UP = ":down", ":up"
"""Suffixes of a module's name. Both factors are stored with the rank first."""


@torch.no_grad()
def merge_adapter(model: torch.nn.Module, path: Path) -> None:
    tensors = {name: torch.from_numpy(tensor) for name, tensor in load_tensors(path).items()}
    for name, tensor in tensors.items():
        if name.endswith(DOWN):
            module = name.removesuffix(DOWN)
            weight = model.get_parameter(f"{module}.weight")
            weight.add_((tensors[module + UP].T @ tensor).to(weight.device))
        elif not name.endswith(UP):
            model.get_parameter(name).copy_(tensor)
