"""Runs an exported model on token ids."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from shared.models.batching import Batcher
from shared.models.tensors import Floats

GRAPH_FILE, TOKENIZER_FILE = "model.onnx", "tokenizer.json"

# On a CPU, batching pays only for short inputs: past this size it adds padding and no speed.
_BATCH_TOKENS = 128


class Model:
    """Each thread runs its own batch on one core, which serves more than sharing a batch among cores."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.id = folder.name
        self.tokenizer = load_tokenizer(folder / TOKENIZER_FILE)
        self._session = load_session(folder / GRAPH_FILE)
        name = self.id.rpartition("-")[0]
        self._batcher = Batcher(name, self.run_now, tokens=len, max_tokens=_BATCH_TOKENS, threads=threads)

    async def run(self, sequences: Sequence[Sequence[int]], *, background: bool = False) -> list[Floats]:
        """One output for each sequence. An output with a row per token may end in padding."""
        return await self._batcher.run(sequences, background=background)

    def run_now(self, sequences: Sequence[Sequence[int]]) -> list[Floats]:
        """Run one batch on the calling thread."""
        ids = np.zeros((len(sequences), max(map(len, sequences))), np.int64)
        mask = np.zeros_like(ids)
        for row, sequence in enumerate(sequences):
            ids[row, : len(sequence)], mask[row, : len(sequence)] = sequence, 1
        return list(self._session.run(None, {"input_ids": ids, "attention_mask": mask})[0])


def load_session(graph: Path) -> onnxruntime.InferenceSession:
    """A session that runs on the calling thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # It would keep a plan for every length of input that it has met.
    options.enable_mem_pattern = False
    # That fused kernel takes several times as long as the two that it replaces.
    return onnxruntime.InferenceSession(graph, options, disabled_optimizers=["SkipLayerNormFusion"])


def load_tokenizer(path: Path) -> Tokenizer:
    """A tokenizer that neither cuts nor pads, and reads `[SEP]` in a user's text as plain text."""
    tokenizer: Tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
