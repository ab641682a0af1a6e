"""Exports the Korean writer as three ONNX graphs: BERT, the rest of the encoder, and one decoding step."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from services.question_generator.korean.graphs import DECODER_FILE, ENCODER_FILE, VOCABULARY_FILE
from services.question_generator.korean.network import LAYERS, WIDTH, Network
from shared.models.adapters import merge_adapter
from shared.models.export import export, load_base, quantise, trace
from shared.models.tensors import Floats, load_tensors

_VOCABULARY = "vocabulary"


class Parameters(torch.nn.Module):
    """Everything that the weights file holds: BERT's adapter, the network, and its vocabulary's bytes."""

    def __init__(self, bert: Any, network: Network) -> None:
        super().__init__()
        self.bert, self.network = bert, network

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        return self.bert(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


class _Method(torch.nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: torch.Tensor) -> Any:
        return getattr(self.network, self.name)(*inputs)


def pack_vocabulary(keys: Sequence[str]) -> dict[str, Floats]:
    return {
        _VOCABULARY: np.frombuffer(json.dumps(keys, ensure_ascii=False).encode(), np.uint8).astype(np.float32)
    }


def build(base: Path, weights: Path, output: Path) -> None:
    tensors = load_tensors(weights)
    packed = tensors[_VOCABULARY].astype(np.uint8).tobytes()
    (output / VOCABULARY_FILE).write_bytes(packed)
    bert = load_base(transformers.AutoModel, base, add_pooling_layer=False)
    copies = "network.gate.weight" in tensors
    model = Parameters(bert, Network(bert.config.hidden_size, len(json.loads(packed)), copies=copies))
    model.register_parameter(_VOCABULARY, torch.nn.Parameter(torch.zeros(len(packed))))
    merge_adapter(model, weights)
    export(model, base, output)
    _export_network(model.network, bert.config.hidden_size, output)


@torch.no_grad()
def _export_network(network: Network, bert_width: int, output: Path) -> None:
    ids = torch.arange(1, 8)[None]
    inputs = {"bert": torch.zeros(1, 9, bert_width)}
    inputs |= {name: ids.clone() for name in ("first", "last", "source", "tags", "places")}
    axes = {name: {1: "pieces" if name == "bert" else "morphemes"} for name in inputs}
    _export_method(_Method(network, "encode"), inputs, axes, output / ENCODER_FILE)

    memory, cross = network.encode(*inputs.values())
    past = torch.zeros(LAYERS, 2, 3, 2 * WIDTH)
    inputs = {
        "written": ids[:, :5].repeat(2, 1),
        "past": past,
        "source": ids.repeat(2, 1),
        "memory": memory,
        "cross": cross,
    }
    axes = {
        "written": {0: "beams", 1: "steps"},
        "past": {1: "beams", 2: "done"},
        "source": {0: "beams", 1: "morphemes"},
        "memory": {1: "morphemes"},
        "cross": {2: "morphemes"},
    }
    _export_method(_Method(network, "decode"), inputs, axes, output / DECODER_FILE)


def _export_method(
    method: _Method, inputs: dict[str, torch.Tensor], axes: dict[str, dict[int, str]], path: Path
) -> None:
    trace(method, inputs, axes, path)
    quantise(path, ["MatMul"])
