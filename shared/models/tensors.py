"""Compact safetensors files: large matrices in 8 bits with a scale for each row, the rest in 16."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Floats = NDArray[np.float32]

_SCALE = ":scale"
_SMALL = 4096


def save_tensors(tensors: Mapping[str, NDArray[Any]], path: Path) -> None:
    packed: dict[str, NDArray[Any]] = {}
    for name, tensor in tensors.items():
        if tensor.ndim == 2 and tensor.size > _SMALL:
            scale = np.abs(tensor).max(axis=1, keepdims=True).clip(1e-12).astype(np.float32) / 127
            packed[name], packed[name + _SCALE] = np.rint(tensor / scale).astype(np.int8, order="C"), scale
        else:
            packed[name] = tensor.astype(np.float16, order="C")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(packed))


def load_tensors(path: Path) -> dict[str, Floats]:
    packed = load_file(path)
    return {
        name: tensor.astype(np.float32) * packed.get(name + _SCALE, 1)
        for name, tensor in packed.items()
        if not name.endswith(_SCALE)
    }
