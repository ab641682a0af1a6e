"""Turns a torch model over token ids into a quantised ONNX model that `Model` can run."""

import re
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from shared.models.adapters import merge_adapter
from shared.models.model import GRAPH_FILE, TOKENIZER_FILE


def load_base(auto_class: Any, base: Path, adapter: Path | None = None, **options: Any) -> Any:
    """A transformers model in 32 bits, with an adapter merged into it."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = auto_class.from_pretrained(base, dtype=torch.float32, ignore_mismatched_sizes=True, **options)
    if adapter:
        merge_adapter(model, adapter)
    return model.eval()


def export(module: torch.nn.Module, base: Path, output: Path, *, exact: str = "") -> None:
    """Write `module(input_ids, attention_mask) -> tensor`, and the base's tokenizer, into `output`.

    Nodes whose names match the pattern `exact` are not quantised.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    tokenizer.backend_tokenizer.save(str(output / TOKENIZER_FILE))
    # Rows of unequal length, so that the trace keeps the masking.
    example = tokenizer(["one", "one two three four"], padding=True, return_tensors="pt")
    names = ["input_ids", "attention_mask"]
    traced, folded = output / "traced.onnx", output / "folded.onnx"
    torch.onnx.export(
        module.eval(),
        tuple(example[name] for name in names),
        traced,
        input_names=names,
        dynamic_axes={name: {0: "batch", 1: "length"} for name in names},
        opset_version=18,
        dynamo=False,
    )
    # Constants are folded first: once quantised, they would be computed again on every run.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(traced, options)
    kept = (
        [node.name for node in onnx.load(folded).graph.node if re.search(exact, node.name)] if exact else []
    )
    # Seven-bit weights, because eight-bit products overflow on x86 processors without VNNI.
    quantize_dynamic(
        folded,
        output / GRAPH_FILE,
        nodes_to_exclude=kept,
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    traced.unlink()
    folded.unlink()
