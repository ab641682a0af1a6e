"""Runs the exported Korean network: encodes a source, and gives the next morpheme's probabilities."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from services.question_generator.korean.source import Source, Vocabulary
from shared.models.model import Model, load_session
from shared.models.tensors import Floats

ENCODER_FILE, DECODER_FILE, VOCABULARY_FILE = "encoder.onnx", "decoder.onnx", "vocabulary.json"

Ids = NDArray[np.int64]


class Graphs:
    def __init__(self, folder: Path) -> None:
        self.bert = Model(folder, threads=1)
        self.vocabulary = Vocabulary(json.loads((folder / VOCABULARY_FILE).read_bytes()))
        self.encoder, self.decoder = load_session(folder / ENCODER_FILE), load_session(folder / DECODER_FILE)


class Decoder:
    """The decoder, looking at one source."""

    def __init__(self, graphs: Graphs, source: Source) -> None:
        self._session = graphs.decoder
        self.source = np.array([graphs.vocabulary.ids(source.keys, source.keys)], np.int64)
        columns = {
            "first": source.first_pieces,
            "last": source.last_pieces,
            "tags": source.tags,
            "places": source.places,
        }
        inputs = {name: np.array([column], np.int64) for name, column in columns.items()}
        bert = graphs.bert.run_now([source.pieces])[0][None]
        self._memory, self._cross = graphs.encoder.run(None, {"bert": bert, "source": self.source, **inputs})
        # A decoder that does not copy has no use for the memory itself.
        self._inputs = {given.name for given in self._session.get_inputs()}

    def step(self, written: Ids, past: Floats | None = None) -> tuple[Floats, Floats]:
        """Log probabilities after each step that `past` does not cover, and the past for the next call."""
        if past is None:
            past = np.zeros((len(self._cross), len(written), 0, self._cross.shape[-1]), np.float32)
        source = self.source.repeat(len(written), 0)
        inputs = {
            "written": written,
            "past": past,
            "source": source,
            "memory": self._memory,
            "cross": self._cross,
        }
        probabilities, past = self._session.run(None, {name: inputs[name] for name in self._inputs})
        return np.log(probabilities + 1e-9), past
