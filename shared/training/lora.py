"""Tunes a base model through low-rank adapters, and saves only what changed."""

from collections.abc import Sequence
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer

from shared.models.adapters import DOWN, UP
from shared.models.tensors import save_tensors


def add_adapter(model: torch.nn.Module, rank: int, whole: Sequence[str] = ()) -> None:
    """Adapt every linear layer. Parameters whose names hold one of `whole` are trained in full instead."""

    def is_whole(name: str) -> bool:
        return any(part in name for part in whole)

    linear = [name for name, module in model.named_modules() if isinstance(module, torch.nn.Linear)]
    targets = [name for name in linear if not is_whole(name) and not name.endswith("lm_head")]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), model)
    for name, parameter in model.named_parameters():
        if is_whole(name):
            parameter.requires_grad = True


def save_adapter(model: torch.nn.Module, path: Path) -> None:
    """Write the file that `merge_adapter` reads."""
    tensors: dict[str, torch.Tensor] = {
        name: parameter
        for name, parameter in model.named_parameters()
        if parameter.requires_grad and ".lora_" not in name
    }
    for name, module in model.named_modules():
        if isinstance(module, LoraLayer):
            tensors[name + DOWN] = module.lora_A["default"].weight
            tensors[name + UP] = module.lora_B["default"].weight.T * module.scaling["default"]
    save_tensors({name: tensor.detach().float().cpu().numpy() for name, tensor in tensors.items()}, path)
