"""Turns a torch model over token ids into a quantised ONNX model that `Model` can run."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from shared.models.adapters import merge_adapter
from shared.models.model import GRAPH_FILE, TOKENIZER_FILE
from shared.models.vocabulary import in_our_scripts, is_multilingual, prune


def load_base(auto_class: Any, base: Path, adapter: Path | None = None, **options: Any) -> Any:
    """A transformers model in 32 bits, with an adapter merged into it."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = auto_class.from_pretrained(base, dtype=torch.float32, ignore_mismatched_sizes=True, **options)
    if adapter:
        merge_adapter(model, adapter)
    return model.eval()


def export(module: torch.nn.Module, base: Path, output: Path) -> None:
    """Write `module(input_ids, attention_mask) -> tensor`, and the base's tokenizer, into `output`."""
    _export_tokenizer(module, base, output / TOKENIZER_FILE)
    # Rows of unequal length, so that the trace keeps the masking.
    mask = torch.tensor([[1, 1, 1, 0, 0, 0], [1, 1, 1, 1, 1, 1]])
    inputs = {"input_ids": 5 * mask, "attention_mask": mask}
    graph = output / GRAPH_FILE
    trace(module, inputs, {name: {0: "batch", 1: "length"} for name in inputs}, graph)
    _fold_constants(graph)
    quantise(graph)


def trace(
    module: torch.nn.Module, inputs: Mapping[str, torch.Tensor], axes: dict[str, dict[int, str]], graph: Path
) -> None:
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        graph,
        input_names=list(inputs),
        dynamic_axes=axes,
        opset_version=18,
        dynamo=False,
    )


def quantise(graph: Path, operators: list[str] | None = None) -> None:
    """The weights go in a file beside the graph, which is mapped: unused words' vectors cost no memory."""
    # Seven-bit weights, because eight-bit products overflow on x86 processors without VNNI.
    quantize_dynamic(
        graph,
        graph,
        operators,
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        use_external_data_format=True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    # onnx makes that file private, and a server may run as another user than the one who built it.
    shutil.copymode(graph, f"{graph}.data")


def _export_tokenizer(module: torch.nn.Module, base: Path, path: Path) -> None:
    """A multilingual tokenizer loses the other languages' pieces, and the module loses their vectors."""
    tokenizer = json.loads(transformers.AutoTokenizer.from_pretrained(base).backend_tokenizer.to_str())
    if is_multilingual(tokenizer):
        [table] = (part for name, part in module.named_modules() if name.endswith("word_embeddings"))
        table.weight = torch.nn.Parameter(table.weight[prune(tokenizer, in_our_scripts)])
    path.write_text(json.dumps(tokenizer), encoding="utf-8")


def _fold_constants(graph: Path) -> None:
    """Once quantised, they would be computed again on every run."""
    folded = graph.with_stem("folded")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(graph, options)
    folded.replace(graph)
